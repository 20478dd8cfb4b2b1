package ingest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/feed"
	"github.com/reldex/reldex/ingest/internal/notes"
)

// maxNotesFile is the limit on one file of release notes, in MiB. The largest has 0.5.
const maxNotesFile = 8

func releaseNotes() *format {
	return &format{
		kind: "releases' notes", feed: "notes", update: updateNotes,
		url:       "https://raw.githubusercontent.com/openshift/lightspeed-rag-content/main",
		credit:    "OpenShift's release notes, by Red Hat's writers, from openshift/openshift-docs: Apache License 2.0",
		newReader: func(r *run) formatReader { return &notesReader{run: r, included: map[string]string{}} },
	}
}

type notesReader struct {
	*run
	tally
	files    []notesFile
	included map[string]string // the texts that an assembly may include, by checkout and name
}

// A notesFile has the notes of a stream, or of one release.
type notesFile struct {
	name, checkout, stream, text string
	role                         notes.Role
}

func (r *notesReader) wants(f *feed.File) bool {
	role, _ := notes.Identify(f.Path, f.Head)
	return role != notes.Unrelated
}

func (r *notesReader) read(f *feed.File) error {
	text, err := f.ReadAll(maxNotesFile)
	if err != nil {
		return err
	}
	role, stream := notes.Identify(f.Path, f.Head)
	checkout, name := notes.InCheckout(f.Path)
	if role == notes.Release || role == notes.Included {
		r.included[checkout+name] = string(text)
	}
	if role != notes.Included {
		r.files = append(r.files, notesFile{f.Name, checkout, stream, string(text), role})
	}
	return nil
}

func (r *notesReader) finish(from origin) (tally, error) {
	if len(r.files) == 0 && from.intact {
		r.failFile(from.source, errors.New("it has only a part of some release notes: name the whole checkout"))
	}
	for _, f := range r.files {
		// A release that its stream's assembly does not include is a draft.
		isAssembly := func(other notesFile) bool {
			return other.role == notes.Assembly && other.checkout == f.checkout && other.stream == f.stream
		}
		if f.role == notes.Release && slices.ContainsFunc(r.files, isAssembly) {
			continue
		}
		releases, err := r.parse(f)
		if err != nil {
			r.failFile(f.name, err)
		} else if err := r.stage(f, releases); err != nil {
			return r.tally, err
		}
	}
	return r.tally, nil
}

func (r *notesReader) parse(f notesFile) (releases []index.ReleaseNotes, err error) {
	var missing []string
	if f.role != notes.Text {
		f.text, missing, err = notes.PlainText(f.text, f.stream, func(name string) (string, bool) {
			text, found := r.included[f.checkout+name]
			return text, found
		})
		if err != nil {
			return nil, err
		}
	}
	missing = slices.DeleteFunc(missing, func(name string) bool { return !strings.HasPrefix(name, "modules/") })
	if len(missing) > 0 {
		r.warn(fmt.Sprintf("%s includes files that were not read, such as %s: name the whole checkout.", f.name, missing[0]))
	}
	releases, skipped := notes.Parse(f.text, f.stream, r.releaseOfErratum)
	for _, heading := range skipped {
		r.passedOver++
		r.warn(fmt.Sprintf("%s: the notes under %.120q were passed over, as nothing settles which release of %s they are of.", f.name, heading, f.stream))
	}
	if len(releases)+len(skipped) == 0 {
		return nil, errors.New("it has no heading of a release, no fixed bug and no known issue")
	}
	return releases, nil
}

// releaseOfErratum returns the version of an indexed release that names an erratum, or "".
func (r *run) releaseOfErratum(id string) string {
	for _, release := range r.base.Releases() {
		if strings.HasSuffix(release.Errata, "/"+id) && id != "" {
			return release.Version
		}
	}
	return ""
}

// stage stages what a file says, which replaces what an earlier copy said and yields to a
// later one. Files have no date of their own, so the later is the one with the newer release.
func (r *notesReader) stage(f notesFile, releases []index.ReleaseNotes) error {
	held, err := r.w.StagedReleaseNotes(index.StreamOf(f.stream + ".0"))
	if err != nil {
		return err
	}
	edition, heldEdition := newestIssue(releases), newestIssue(held)
	r.tally.read += len(releases)
	if edition.After(r.date) {
		r.date = edition
	}
	if edition.Before(heldEdition) {
		if f.role != notes.Release {
			r.warn(fmt.Sprintf("%s adds only the releases that have no notes yet: the index has a later copy of those of %s.", f.name, f.stream))
		}
		releases = slices.DeleteFunc(releases, func(release index.ReleaseNotes) bool { return hasVersion(held, release) || hasErratum(held, release) })
	}
	for _, old := range held {
		wasMisnamed := hasErratum(releases, old) && !hasVersion(releases, old)
		if wasMisnamed {
			releases = append(releases, index.ReleaseNotes{Version: old.Version})
		}
	}
	for i := range releases {
		releases[i].Edition = edition
	}
	changed, err := r.w.AddReleaseNotes(releases...)
	r.changed += changed
	return err
}

func newestIssue(releases []index.ReleaseNotes) (newest time.Time) {
	for _, r := range releases {
		if r.Issued.After(newest) {
			newest = r.Issued
		}
	}
	return newest
}

func hasVersion(all []index.ReleaseNotes, of index.ReleaseNotes) bool {
	return slices.ContainsFunc(all, func(r index.ReleaseNotes) bool { return r.Version == of.Version })
}

func hasErratum(all []index.ReleaseNotes, of index.ReleaseNotes) bool {
	return of.Erratum != "" && slices.ContainsFunc(all, func(r index.ReleaseNotes) bool { return r.Erratum == of.Erratum })
}
