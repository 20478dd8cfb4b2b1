package query

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/fix"
)

// Note is what Red Hat's release notes say of one fixed bug or one known issue.
type Note struct {
	Release    string   `json:"release"`              // whose notes have it
	KnownIssue bool     `json:"knownIssue,omitempty"` // that release has the problem, and not its fix
	Bugs       []string `json:"bugs,omitempty"`
	Summary    string   `json:"summary"` // its first sentence
	Text       string   `json:"text"`
	Workaround string   `json:"workaround,omitempty"` // of a known issue: the end of Text
	Source     string   `json:"source"`               // the address of the notes
}

func noteOf(n fact.Note) Note {
	return Note{
		Release: n.Release, KnownIssue: n.Known, Bugs: n.Bugs,
		Summary: n.Summary(), Text: n.Text, Workaround: n.Workaround(), Source: n.URL(),
	}
}

// NotesOfRelease returns the fixed bugs and the known issues that the release notes
// list for a version, in their order. It is empty if the index has no notes of it.
func NotesOfRelease(ix *index.Index, version string) (notes []Note, err error) {
	found, err := ix.ReleaseNotes(version)
	if found == nil {
		return nil, err
	}
	for _, note := range found.Notes {
		notes = append(notes, noteOf(note))
	}
	return notes, nil
}

// notesOfBugs returns what the release notes say of some bugs, in their order.
func notesOfBugs(ix *index.Index, bugs []string) (notes []Note, err error) {
	if !ix.HasNotes() {
		return nil, nil
	}
	for _, bug := range bugs {
		found, err := ix.Notes(bug)
		if err != nil {
			return nil, err
		}
		for _, n := range found {
			isListed := slices.ContainsFunc(notes, func(old Note) bool { return old.Release == n.Release && old.Text == n.Text })
			if !isListed {
				notes = append(notes, noteOf(n))
			}
		}
	}
	return notes, nil
}

// erratumOrNotes returns the address of a version's erratum: the one that is stated elsewhere,
// or else the one that heads its release notes, or "".
func erratumOrNotes(ix *index.Index, version, stated string) (string, error) {
	if stated != "" || version == "" {
		return stated, nil
	}
	id, err := ix.NotedErratum(version)
	if id == "" {
		return "", err
	}
	return fact.ErratumURL(id), nil
}

// addNotes describes the subject by the release notes. They give it its title if no change does.
func (w *which) addNotes(f *fix.Fix) (err error) {
	switch w.Kind {
	case Issue:
		w.Notes, err = notesOfBugs(w.ix, f.Bugs(w.Query))
	case PullRequest:
		w.Notes, err = notesOfBugs(w.ix, f.Bugs(""))
	}
	if len(w.Notes) > 0 && w.Title == "" {
		w.Title = w.Notes[0].Summary
	}
	return err
}

// firstNoteOf returns the note to describe a fix by, given its bugs, or nil.
func firstNoteOf(ix *index.Index, bugs []string) (*Note, error) {
	notes, err := notesOfBugs(ix, bugs)
	if len(notes) == 0 {
		return nil, err
	}
	return &notes[0], nil
}

// NotesEnd says that a stream's release notes end before its newest release.
type NotesEnd struct {
	Stream string `json:"stream"`
	Last   string `json:"last"`   // the last release that the notes tell of
	Newest string `json:"newest"` // in the index
}

// notesEnds lists the streams whose notes end early. One with no notes at all is not among them.
func notesEnds(ix *index.Index) (ends []NotesEnd, err error) {
	last, err := ix.LastNoted()
	newest := map[release.Stream]string{}
	for _, summary := range ix.Releases() { // oldest first
		if !strings.Contains(summary.Version, "-") { // pre-releases and hotfixes have no notes
			newest[release.StreamOf(summary.Version)] = summary.Version
		}
	}
	for _, version := range last {
		stream := release.StreamOf(version)
		if newest[stream] != "" && release.CompareVersions(version, newest[stream]) < 0 {
			ends = append(ends, NotesEnd{stream.String(), version, newest[stream]})
		}
	}
	return ends, err
}

// whereNotesEnd returns a sentence, after a space, that names the notes which end early, or "".
func whereNotesEnd(ix *index.Index) string {
	ends, _ := notesEnds(ix) // the notes were just searched, which would have met any damage
	var last []string
	for _, end := range ends {
		last = append(last, end.Last)
	}
	if len(last) == 0 {
		return ""
	}
	return " The release notes end at " + strings.Join(last, ", ") + ", and say nothing of later releases."
}
