package web

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/report"
)

// A row is a row of verdicts, with what a page needs to link it.
type row struct {
	report.Run
	Indexed  bool // it is a stream, not a branch that no stream is built from
	ShowArch bool // the index has several architectures
}

func rowsOf(ix *index.Index, verdicts []query.Verdict) (rows []row) {
	showArch := len(archesOf(ix.Releases())) > 1
	for _, r := range report.Runs(ix.Streams(), verdicts) {
		rows = append(rows, row{r, streamRank(ix, r.Stream) >= 0, showArch})
	}
	return rows
}

// Arch returns an architecture that the row holds for, or "".
func (r row) Arch() string {
	if len(r.Arches) == 0 {
		return ""
	}
	return r.Arches[0]
}

// holdsFor reports whether a release is of the row's architecture, as far as that is known.
func (r row) holdsFor(s index.Summary) bool { return s.Arch == "" || s.Arch == r.Arch() }

// archesOf returns the known architectures of some releases, in order.
func archesOf(releases []index.Summary) (arches []string) {
	for _, s := range releases {
		if s.Arch != "" && !slices.Contains(arches, s.Arch) {
			arches = append(arches, s.Arch)
		}
	}
	slices.Sort(arches)
	return arches
}

// releasesOf returns the releases of a stream, oldest first.
func releasesOf(ix *index.Index, stream string) []index.Summary {
	first := 0
	for _, s := range ix.Streams() {
		if s.String() == stream {
			return ix.Releases()[first : first+s.Releases]
		}
		first += s.Releases
	}
	return nil
}
