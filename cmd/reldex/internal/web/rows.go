package web

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

// A row is the verdict on one stream, or on a run of streams that all inherited
// the fix. Its Verdict is that of the first.
type row struct {
	query.Verdict
	Name     string
	Indexed  bool            // it is a stream, not a branch that no stream is built from
	Folded   []query.Verdict // all of the run, if it is one of several
	ShowArch bool            // the index has several architectures
}

// rowsOf folds verdicts into rows. A run never passes over a stream, so its name
// claims nothing that the verdicts do not.
func rowsOf(ix *index.Index, verdicts []query.Verdict) (rows []row) {
	showArch := len(archesOf(ix.Releases())) > 1
	for i, v := range verdicts {
		if i == 0 || !continues(ix, verdicts[i-1], v) {
			rows = append(rows, row{Verdict: v, Name: v.Stream, Indexed: streamRank(ix, v.Stream) >= 0, ShowArch: showArch})
			continue
		}
		run := &rows[len(rows)-1]
		if run.Folded == nil {
			run.Folded = []query.Verdict{run.Verdict}
		}
		run.Name, run.Folded = run.Stream+" – "+v.Stream, append(run.Folded, v)
	}
	return rows
}

func continues(ix *index.Index, before, v query.Verdict) bool {
	s, t := index.StreamOf(before.First), index.StreamOf(v.First)
	adjacent := t.Major == s.Major && t.Minor == s.Minor+1 || t.Major == s.Major+1 && t.Minor == 0
	return before.Inherited && v.Inherited && slices.Equal(before.Arches, v.Arches) &&
		sameLine(s, t) && adjacent && streamRank(ix, v.Stream) == streamRank(ix, before.Stream)+1
}

// Arch returns an architecture that the row holds for, or "".
func (r row) Arch() string {
	if len(r.Arches) == 0 {
		return ""
	}
	return r.Arches[0]
}

// Since returns the release at which the row came to its status, or "".
func (r row) Since() string {
	if n := len(r.History); n > 0 && r.Status != query.Unknown && r.Status != query.Unreleased {
		return r.History[n-1].Release
	}
	return r.First
}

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

// releasesOf returns the releases of a stream, oldest first, and the position of
// the first of them.
func releasesOf(ix *index.Index, stream string) (releases []index.Summary, first int) {
	for _, s := range ix.Streams() {
		if s.String() == stream {
			return ix.Releases()[first : first+s.Releases], first
		}
		first += s.Releases
	}
	return nil, 0
}

// unjudged names the streams that have no verdict, run by run.
func unjudged(ix *index.Index, verdicts []query.Verdict) (runs []string) {
	var first index.Stream
	inRun := false
	for _, s := range ix.Streams() {
		switch judged := slices.ContainsFunc(verdicts, func(v query.Verdict) bool { return v.Stream == s.String() }); {
		case judged:
			inRun = false
		case inRun && sameLine(first, s.Stream):
			runs[len(runs)-1] = first.String() + " – " + s.String()
		default:
			first, inRun, runs = s.Stream, true, append(runs, s.String())
		}
	}
	return runs
}
