package query

import (
	"io"
	"iter"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/subject"
)

// Kind is the kind of thing that [Which] is asked about.
type Kind string

// The kinds of subject.
const (
	Issue       = Kind(subject.Issue) // a Jira key, a Bugzilla number or the id of a vulnerability
	PullRequest = Kind(subject.PullRequest)
	Commit      = Kind(subject.Commit)
	Image       = Kind(subject.Image)   // a component image's digest
	Erratum     = Kind(subject.Erratum) // one of Red Hat's
	Package     = Kind(subject.Package) // a package at some version or a later one
)

// KindOf says what [Which] would take a text for. It is not ok for mere words,
// such as "utf-8", though that has the shape of a key.
func KindOf(text string) (kind Kind, ok bool) {
	s, err := subject.Parse(text)
	kind = Kind(s.Kind)
	isWord := kind == Issue && !isBug(s.ID) && !isCVE(s.ID) && len(index.FindIssues(s.ID)) == 0
	return kind, err == nil && !isWord
}

// Subjects reads a list or a table in UTF-8 as it arrives, and yields a text for
// [Which] from each entry. It leaves out empty lines and comments, and tells note
// of each other line that asks nothing, such as a table's header.
func Subjects(r io.Reader, note func(line, why string)) iter.Seq2[string, error] {
	return subject.List(r, note)
}
