package ingest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/ingest/internal/feed"
	"github.com/reldex/reldex/ingest/internal/notes"
)

// maxNotesFile is the limit on one file of release notes, in MiB. The largest has 0.5.
const maxNotesFile = 8

func releaseNotes() *format {
	return &format{
		kind: "releases' notes", feed: fact.FeedNotes, url: "https://github.com/openshift/openshift-docs", update: updateNotes,
		credit:    "OpenShift's release notes, by Red Hat's writers, from openshift/openshift-docs: Apache License 2.0",
		newReader: func(r *run) formatReader { return newNotesReader(r) },
	}
}

type notesReader struct {
	*run
	counts    factCounts
	files     []notesFile
	checkouts map[string]map[string]string // the texts that an assembly may include, by checkout and path
}

func newNotesReader(r *run) *notesReader {
	return &notesReader{run: r, checkouts: map[string]map[string]string{}}
}

// A notesFile has the notes of a stream, or of one release.
type notesFile struct {
	name, checkout, stream, text string
	role                         notes.Role
	isFromGit                    bool // so it is as its writers left it, and cannot be cut off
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
		if r.checkouts[checkout] == nil {
			r.checkouts[checkout] = map[string]string{}
		}
		r.checkouts[checkout][name] = string(text)
	}
	if role != notes.Included {
		r.files = append(r.files, notesFile{name: f.Name, checkout: checkout, stream: stream, text: string(text), role: role})
	}
	return nil
}

func (r *notesReader) finish(from origin) (factCounts, error) {
	if len(r.files) == 0 && !from.isCutOff && !from.hasBadFile {
		r.failFile(from.source, errors.New("it has only a part of some release notes: name the whole checkout"))
	}
	return r.stageAll(from)
}

func (r *notesReader) stageAll(from origin) (factCounts, error) {
	for _, f := range r.files {
		// A release that its stream's assembly does not include is a draft.
		isAssembly := func(other notesFile) bool {
			return other.role == notes.Assembly && other.checkout == f.checkout && other.stream == f.stream
		}
		if f.role == notes.Release && slices.ContainsFunc(r.files, isAssembly) {
			continue
		}
		releases, lacks, err := r.parse(f)
		if err != nil {
			r.failFile(f.name, err)
		} else if len(releases) == 0 {
			continue
		} else if err := r.stage(f, releases, lacks, from); err != nil {
			return r.counts, err
		}
	}
	return r.counts, nil
}

// parse returns a file's releases, and what it lacks if it includes notes that are not there.
func (r *notesReader) parse(f notesFile) (releases []fact.ReleaseNotes, lacks string, err error) {
	var missing []string
	if f.role != notes.Text {
		f.text, missing, err = notes.PlainText(f.text, f.stream, func(name string) (string, bool) {
			text, found := r.checkouts[f.checkout][name]
			return text, found
		})
		if err != nil {
			return nil, "", err
		}
	}
	if i := slices.IndexFunc(missing, notes.IsOfNotes); i >= 0 {
		lacks = fmt.Sprintf("it includes files that are not there, such as %s", missing[i])
	}
	releases, skipped := notes.Parse(f.text, f.stream, r.releaseOfErratum)
	for _, heading := range skipped {
		r.counts.passedOver++
		r.warn(fmt.Sprintf("%s: the notes under %.120q were passed over, as nothing settles which release of %s they are of.", f.name, heading, f.stream))
	}
	if name := notes.UnfilledAttribute(releases); name != "" && slices.Contains(missing, notes.AttributesFile) {
		r.warn(fmt.Sprintf("%s uses attributes such as %s, which stay as they are: name the whole checkout, with %s.", f.name, name, notes.AttributesFile))
	}
	switch isEmpty := len(releases)+len(skipped) == 0; {
	case isEmpty && lacks != "":
		return nil, "", errors.New(lacks + ": name the whole checkout")
	case isEmpty && !f.isFromGit: // a new stream's branch starts with an empty outline
		return nil, "", errors.New("it has no heading of a release, no fixed bug and no known issue")
	}
	return releases, lacks, nil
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
