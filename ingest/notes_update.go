package ingest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/reldex/reldex/ingest/internal/feed"
)

// notesLayouts are where a stream's notes may be below a feed's URL, given its major and
// minor: as the publisher has them, in a copy of its one folder, or side by side.
var notesLayouts = [...]string{
	"ocp-product-docs-plaintext/%[1]d.%[2]d/release_notes/ocp-%[1]d-%[2]d-release-notes.txt",
	"%[1]d.%[2]d/release_notes/ocp-%[1]d-%[2]d-release-notes.txt",
	"ocp-%[1]d-%[2]d-release-notes.txt",
}

// A server lists no files, so each stream is asked for: all those of the majors from
// firstMajor to lastMajor up to lastMinorOf4, and then for as long as there is a next.
const firstMajor, lastMajor, lastMinorOf4 = 4, 6, 22

// A notesCursor is what the last update of the notes found.
type notesCursor struct {
	Layout     int               `json:"layout"`
	Oldest     int               `json:"oldest"`     // minor of firstMajor: older streams do not come back
	Validators map[string]string `json:"validators"` // by file
}

// updateNotes downloads the one file of each stream, if it has changed.
func updateNotes(ctx context.Context, r *run, f *format, address string) error {
	from, err := r.feedOrigin(f, address)
	if err != nil {
		return err
	}
	if slices.Contains([]string{".txt", ".adoc", ".zip", ".tar", ".gz", ".tgz", ".zst"}, path.Ext(from.source)) {
		return updateWhole(ctx, r, f, address)
	}
	u := &notesUpdate{intake: r.newIntake(f), address: address, source: strings.TrimSuffix(from.source, "/")}
	_ = json.Unmarshal([]byte(from.cursor), &u.last) // without a cursor, it starts over
	for tried := 0; tried < len(notesLayouts) && len(u.next.Validators) == 0 && err == nil; tried++ {
		u.next = notesCursor{Layout: (max(u.last.Layout, 0) + tried) % len(notesLayouts), Validators: map[string]string{}}
		err = u.eachStream(ctx)
	}
	if err == nil && len(u.next.Validators) == 0 {
		err = fmt.Errorf("%s has no release notes, such as %s", u.source, fmt.Sprintf(notesLayouts[0], firstMajor, lastMinorOf4))
	}
	cursor, _ := json.Marshal(u.next) // it has nothing that JSON cannot hold
	from.cursor, from.intact = string(cursor), err == nil
	r.count(f, tally{})
	u.finish(from)
	return err
}

type notesUpdate struct {
	*intake
	address, source string
	last, next      notesCursor
}

func (u *notesUpdate) eachStream(ctx context.Context) error {
	const lastMinor = 99 // for a server that has a file by any name
	for major := firstMajor; major <= lastMajor; major++ {
		first, expected := 0, 0
		if major == firstMajor {
			first, expected = u.last.Oldest, lastMinorOf4
		}
		for minor := first; minor <= min(expected, lastMinor); minor++ {
			err := u.download(ctx, fmt.Sprintf(notesLayouts[u.next.Layout], major, minor))
			if errors.Is(err, feed.ErrNotFound) {
				continue
			} else if err != nil {
				return err
			}
			if len(u.next.Validators) == 1 && major == firstMajor {
				u.next.Oldest = minor
			}
			expected = max(expected, minor+1)
		}
	}
	return nil
}

func (u *notesUpdate) download(ctx context.Context, file string) error {
	name := u.source + "/" + file
	address, err := url.JoinPath(u.address, file)
	if err != nil {
		return err
	}
	downloaded, err := u.downloader().Download(ctx, address, u.last.Validators[file])
	if errors.Is(err, feed.ErrUnchanged) {
		u.next.Validators[file] = u.last.Validators[file]
		return nil
	} else if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	defer downloaded.Remove()
	u.next.Validators[file] = downloaded.Validator
	err = feed.Walk(ctx, downloaded.Path, func(f *feed.File) {
		f.Name, f.Path = name, file
		u.offer(f)
	})
	if err == nil && !u.taken[name] {
		return fmt.Errorf("%s holds no release notes", name)
	}
	return err
}
