package derive

import (
	"cmp"
	"slices"
)

// Place is where in a change an id stands. Its numbers are stored, and never change.
type Place uint8

// The places of an id.
const (
	InTitle  Place = 0
	InBranch Place = 1
	InCommit Place = 2
)

func (p Place) String() string {
	switch p {
	case InTitle:
		return "title"
	case InBranch:
		return "branch"
	}
	return "commit"
}

// Evidence is the reason for a link. Its numbers are stored, and never change:
// a new kind takes the next free one, and a row of [kinds].
type Evidence uint8

// The kinds of evidence.
const (
	PickBranch    Evidence = 0
	PickTrailer   Evidence = 1
	SameCommit    Evidence = 2
	PickNamed     Evidence = 3
	SameTitle     Evidence = 4
	SameIssue     Evidence = 5
	RevertTrailer Evidence = 6
	RevertBranch  Evidence = 7
	RevertTitle   Evidence = 8
	SameSubjects  Evidence = 9
	SimilarTitle  Evidence = 10
)

type evidenceKind struct {
	evidence Evidence
	name     string
	revert   bool
}

// kinds describes each kind of evidence, the surest first.
var kinds = [...]evidenceKind{
	{PickBranch, "cherry-pick branch", false},
	{PickTrailer, "cherry-pick trailer", false},
	{SameCommit, "same commit", false},
	{PickNamed, "named pull request", false},
	{SameTitle, "same title", false},
	{SameIssue, "same issue", false},
	{SameSubjects, "same subjects", false},
	{SimilarTitle, "similar title", false},
	{RevertTrailer, "revert trailer", true},
	{RevertBranch, "revert branch", true},
	{RevertTitle, "revert title", true},
}

// row returns the evidence's row of [kinds], or -1 for one that a later version added.
func (e Evidence) row() int {
	return slices.IndexFunc(kinds[:], func(k evidenceKind) bool { return k.evidence == e })
}

// Known reports whether this version can tell what the evidence means.
func (e Evidence) Known() bool { return e.row() >= 0 }

// IsRevert reports whether the evidence is of a revert, not of a backport.
func (e Evidence) IsRevert() bool { return e.Known() && kinds[e.row()].revert }

// IsWords reports whether the evidence of a backport is only that two changes say the same.
func (e Evidence) IsWords() bool { return e == SameTitle || e == SameSubjects || e == SimilarTitle }

func (e Evidence) String() string {
	if !e.Known() {
		return "unknown evidence"
	}
	return kinds[e.row()].name
}

// compareEvidence puts the surer evidence first.
func compareEvidence(a, b Evidence) int { return cmp.Compare(a.row(), b.row()) }
