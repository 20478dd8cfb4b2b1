package ingest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/reldex/reldex/ingest/internal/feed"
)

// A notesCursor is what the last update of the notes found, in a repository or as text files.
type notesCursor struct {
	Tips map[string]string `json:"tips,omitempty"` // by branch

	Layout     int               `json:"textLayout,omitempty"` // a place in notesLayouts
	Validators map[string]string `json:"texts,omitempty"`      // by file
}

// updateNotes follows a git repository. A site's own URL may also be that of
// one file or archive, or of a directory with a text file for each stream.
func updateNotes(ctx context.Context, r *run, f *format, address string) error {
	from := feedOrigin(address)
	if slices.Contains([]string{".txt", ".adoc", ".zip", ".tar", ".gz", ".tgz", ".zst", ".xz", ".bz2"}, path.Ext(from.source)) {
		return updateWhole(ctx, r, f, address)
	}
	var last notesCursor
	if err := loadCursor(r, f, from, &last); err != nil {
		return err
	}
	var gitErr error
	if len(last.Validators) == 0 {
		gitErr = updateNotesFromGit(ctx, r, f, address, from, last)
		isRepository := address == f.url || path.Ext(from.source) == ".git" || len(last.Tips) > 0
		if isRepository || !errors.Is(gitErr, errNoRepository) {
			return gitErr
		}
	}
	err := updateNotesFromTexts(ctx, r, f, address, from, last)
	if err != nil && gitErr != nil {
		return fmt.Errorf("%w; and %w", gitErr, err)
	}
	return err
}

// notesLayouts are where a stream's text may be below a URL, given its major and minor: as
// in openshift/lightspeed-rag-content, in a copy of its one folder, or side by side.
var notesLayouts = [...]string{
	"ocp-product-docs-plaintext/%[1]d.%[2]d/release_notes/ocp-%[1]d-%[2]d-release-notes.txt",
	"%[1]d.%[2]d/release_notes/ocp-%[1]d-%[2]d-release-notes.txt",
	"ocp-%[1]d-%[2]d-release-notes.txt",
}

// A server lists no files, so each stream is asked for: all those of the majors from
// firstMajor to lastMajor up to lastMinorOf4, and then for as long as there is a next.
const firstMajor, lastMajor, lastMinorOf4 = 4, 6, 22

type notesDownload struct {
	*intake
	address, source string
	last, next      notesCursor
}

// updateNotesFromTexts downloads the one file of each stream, if it has changed.
func updateNotesFromTexts(ctx context.Context, r *run, f *format, address string, from origin, last notesCursor) (err error) {
	d := &notesDownload{intake: r.newIntake(f), address: address, source: strings.TrimSuffix(from.source, "/"), last: last}
	for tried := 0; tried < len(notesLayouts) && len(d.next.Validators) == 0 && err == nil; tried++ {
		d.next = notesCursor{Layout: (max(last.Layout, 0) + tried) % len(notesLayouts), Validators: map[string]string{}}
		err = d.eachStream(ctx)
	}
	if err == nil && len(d.next.Validators) == 0 {
		err = fmt.Errorf("%s has no release notes as text, such as %s", d.source, fmt.Sprintf(notesLayouts[2], firstMajor, lastMinorOf4))
	}
	r.count(f, factCounts{})
	d.finish(from)
	if err != nil || d.readers[0].hasBadFiles {
		return err
	}
	return saveCursor(r, f, from, d.next)
}

func (d *notesDownload) eachStream(ctx context.Context) error {
	const lastMinor = 99 // for a server that has a file by any name
	for major := firstMajor; major <= lastMajor; major++ {
		expected := 0
		if major == firstMajor {
			expected = lastMinorOf4
		}
		for minor := 0; minor <= min(expected, lastMinor); minor++ {
			err := d.download(ctx, fmt.Sprintf(notesLayouts[d.next.Layout], major, minor))
			if errors.Is(err, feed.ErrNotFound) {
				continue
			} else if err != nil {
				return err
			}
			expected = max(expected, minor+1)
		}
	}
	return nil
}

func (d *notesDownload) download(ctx context.Context, file string) error {
	name := d.source + "/" + file
	address, err := url.JoinPath(d.address, file)
	if err != nil {
		return err
	}
	validator, err := d.walkURL(ctx, address, name, d.last.Validators[file], d.offer)
	switch {
	case errors.Is(err, feed.ErrUnchanged):
		validator = d.last.Validators[file]
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	case !d.taken[name]:
		return fmt.Errorf("%s holds no release notes", name)
	}
	d.next.Validators[file] = validator
	return nil
}
