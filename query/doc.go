// Package query answers questions from an open index, with no network: what
// changed between two releases ([Changelog], [Bugs], [CVEs]), which release has a fix
// ([Which]), which fixes match some words ([Search]), which of a scanner's findings are
// real ([Triage]), and how to update a cluster ([Plan], [Missing]) or all of them ([Fleet]).
//
// Answers are plain structs. Those with JSON tags are what the commands print,
// and only ever gain fields. An answer that something missing from the index
// could change lists it under Gaps; that is not an error.
//
// Releases are named as people name them: see [Resolve]. Every function is safe for
// concurrent use. docs/answers.md says how answers are derived, and what they
// cannot know.
package query

import (
	"github.com/reldex/reldex/query/internal/naming"
	"github.com/reldex/reldex/query/internal/subject"
)

// Errors to match with [errors.Is].
var (
	// ErrNotIndexed reports a release, stream, image or repository that the index lacks.
	ErrNotIndexed = naming.ErrNotIndexed
	// ErrAmbiguous reports a name that fits several things. The message lists them.
	ErrAmbiguous = naming.ErrAmbiguous
	// ErrInvalid reports a question that cannot be asked, whatever the index holds.
	ErrInvalid = subject.ErrInvalid
)
