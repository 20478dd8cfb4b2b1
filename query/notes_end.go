package query

import (
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
)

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
