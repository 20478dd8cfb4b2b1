package web

import (
	"cmp"
	"slices"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/report"
)

// A timeline is the picture of a fix: a lane for each row of its verdict, and
// one above them for each other branch that it was merged into. Places are
// percentages of the width, so the picture fits any screen and its text keeps
// its size.
type timeline struct {
	Lanes []lane
	Dates []label
}

type lane struct {
	Name   string
	Status document.Span
	Row    *row // nil for a branch
	Ticks  []tick
	Bands  []band
	Merges []mark
	Steps  []mark
}

// A tick is a release.
type tick struct {
	X       percent
	Release string
}

// A band is a time in which a stream's releases had one standing.
type band struct {
	From, To percent
	Kind     string // as a step's
}

// A mark is a merge, or a release at which the standing changed.
type mark struct {
	label
	Kind string // for a merge: merge, backport or revert; else the standing, or disputed
	Hint string
}

// timelineOf draws a fix, or returns nil if nothing about it has a date.
func timelineOf(ix *index.Index, rows []row, matches []query.Match) *timeline {
	matches = slices.DeleteFunc(slices.Clone(matches), func(m query.Match) bool { return m.Merged.IsZero() })
	var moments []time.Time
	for _, m := range matches {
		moments = append(moments, m.Merged)
	}
	for _, r := range rows {
		for _, step := range r.History {
			if at := createdOf(ix, r, step.Release); !at.IsZero() {
				moments = append(moments, at)
			}
		}
	}
	if len(moments) == 0 {
		return nil
	}
	axis := axisAround(moments)

	var branches, streams []lane
	for i := range rows {
		if rows[i].Indexed {
			streams = append(streams, streamLane(ix, &rows[i], axis))
		}
	}
	for _, m := range matches {
		merge, served := mergeMark(m, matches, axis), false
		for i, l := range streams {
			if releases := releasesOf(ix, l.Row.Stream); (git.Branch{Name: m.Branch}).Serves(release.StreamOf(releases[0].Version)) {
				streams[i].Merges, served = append(streams[i].Merges, merge), true
			}
		}
		if served {
			continue
		}
		name := cmp.Or(m.Branch, "no branch")
		at := slices.IndexFunc(branches, func(l lane) bool { return l.Name == name })
		if at < 0 {
			at, branches = len(branches), append(branches, lane{Name: name})
		}
		branches[at].Merges = append(branches[at].Merges, merge)
	}

	t := &timeline{Lanes: slices.Concat(branches, streams), Dates: axis.dates()}
	for _, l := range t.Lanes {
		space(l.Merges)
		space(l.Steps)
	}
	return t
}

func streamLane(ix *index.Index, r *row, axis axis) lane {
	l := lane{Name: r.Name, Row: r, Status: report.StreamBadge(r.Verdict, query.Issue)}
	var newest time.Time
	for _, s := range releasesOfRow(ix, *r) {
		if s.Created.After(newest) {
			newest = s.Created
		}
		if axis.holds(s.Created) {
			l.Ticks = append(l.Ticks, tick{axis.place(s.Created), s.Version})
		}
	}
	for i, step := range r.History {
		from, to := createdOf(ix, *r, step.Release), newest
		if i+1 < len(r.History) {
			to = createdOf(ix, *r, r.History[i+1].Release)
		}
		if from.IsZero() {
			continue
		}
		kind := string(step.Status)
		if step.Disputed {
			kind = string(document.Disputed)
		}
		if to.After(from) {
			l.Bands = append(l.Bands, band{axis.place(from), axis.place(to), kind})
		}
		l.Steps = append(l.Steps, mark{
			label: label{X: axis.place(from), Text: step.Release}, Kind: kind,
			Hint: step.Release + ", " + date(from) + ": " + kind,
		})
	}
	return l
}

func mergeMark(m query.Match, all []query.Match, axis axis) mark {
	// The change that was asked about is a backport too, if it has an original.
	hasOriginal := slices.ContainsFunc(all, func(other query.Match) bool {
		return other.Via == "original" && other.Repo == m.Repo && other.Branch != m.Branch && other.Merged.Before(m.Merged)
	})
	kind := "merge"
	switch {
	case m.Undoes:
		kind = "revert"
	case m.Via == "backport", hasOriginal && m.Via != "restores":
		kind = "backport"
	}
	return mark{label{X: axis.place(m.Merged), Text: m.Label()}, kind, date(m.Merged) + ", " + shortRepo(m.Repo) + " " + m.Label() + ": " + m.Title}
}

// releasesOfRow returns the releases that a row speaks of, each version once.
func releasesOfRow(ix *index.Index, r row) (kept []index.Summary) {
	verdicts := r.Folded
	if verdicts == nil {
		verdicts = []query.Verdict{r.Verdict}
	}
	for _, v := range verdicts {
		releases := releasesOf(ix, v.Stream)
		for _, s := range releases {
			if r.holdsFor(s) {
				kept = append(kept, s)
			}
		}
	}
	return kept
}

func createdOf(ix *index.Index, r row, version string) time.Time {
	releases := releasesOf(ix, r.Stream)
	for _, s := range releases {
		if s.Version == version && r.holdsFor(s) {
			return s.Created
		}
	}
	return time.Time{}
}
