package render

import "github.com/reldex/reldex/query"

// NoteSource words where a note stands, and whether it tells of a known issue.
func NoteSource(n query.Note) string {
	if n.KnownIssue {
		return "Known issue in the release notes of " + n.Release
	}
	return "Release notes of " + n.Release
}
