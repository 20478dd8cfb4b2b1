package render

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

// A Row is the verdict on one stream, or on a run of streams of which there is
// the same to say. Its Verdict is that of the first.
type Row struct {
	query.Verdict
	Name   string          // such as "4.2", or "4.2 to 4.5"
	Folded []query.Verdict // all of the run, if it is one of several
}

// Rows folds verdicts into rows, given the index's streams. A run never passes over
// a stream, so its name claims nothing that the verdicts do not.
func Rows(streams []index.StreamSize, verdicts []query.Verdict) (rows []Row) {
	for i, v := range verdicts {
		if i == 0 || !comesNext(streams, verdicts[i-1].Stream, v.Stream) || !saySame(verdicts[i-1], v) {
			rows = append(rows, Row{Verdict: v, Name: v.Stream})
			continue
		}
		run := &rows[len(rows)-1]
		if run.Folded == nil {
			run.Folded = []query.Verdict{run.Verdict}
		}
		run.Name, run.Folded = run.Stream+" to "+v.Stream, append(run.Folded, v)
	}
	return rows
}

// comesNext reports whether one stream follows another, both in the index and by its number.
func comesNext(streams []index.StreamSize, before, name string) bool {
	i := slices.IndexFunc(streams, func(s index.StreamSize) bool { return s.String() == name })
	if i < 1 || streams[i-1].String() != before {
		return false
	}
	nextMinor, nextMajor := streams[i-1].Stream, streams[i-1].Stream
	nextMinor.Minor++
	nextMajor.Major, nextMajor.Minor = nextMajor.Major+1, 0
	return streams[i].Stream == nextMinor || streams[i].Stream == nextMajor
}

// saySame reports whether two streams both inherited a fix, or have both always
// lacked it by the same changes.
func saySame(a, b query.Verdict) bool {
	if a.Status != b.Status || a.Latest != "" || !slices.Equal(a.Arches, b.Arches) {
		return false
	}
	if a.Status == query.Present {
		return a.Inherited && b.Inherited
	}
	return len(a.History) == 1 && len(b.History) == 1 && slices.Equal(a.Lacks, b.Lacks) &&
		slices.EqualFunc(a.Changes, b.Changes, func(a, b query.Landing) bool { return a.Ref == b.Ref })
}

// Story tells how the row's stream came to stand as it does.
func (r Row) Story() string {
	switch {
	case r.Latest != "":
		return StoryByImage(r.Verdict, query.Issue)
	case r.Inherited:
		return "from the start, inherited from the default branch"
	case r.Status == query.Unreleased:
		return "merged, but in no indexed release yet"
	case r.Status == query.Reverted && r.History == nil:
		return "merged and reverted, in no indexed release"
	case r.History == nil:
		return "a gap hides the answer"
	case strings.HasSuffix(r.Stream, "-hotfix"):
		return "in " + r.History[0].Release + ", which says nothing of other hotfixes"
	}
	return r.steps() + r.remarks()
}

// remarks says how sure a first release is, and which is the first stable one.
func (r Row) remarks() (story string) {
	if r.OldestIndexed {
		story += " (the oldest indexed)"
	}
	if r.GapBefore {
		story += " (or earlier: a release before it has a gap)"
	}
	switch r.FirstStable {
	case r.First:
		return story
	case "":
		return story + "; in no stable release yet"
	}
	return story + "; first stable " + r.FirstStable
}

func (r Row) steps() string {
	var steps []string
	for i, step := range r.History {
		words := "back in "
		switch {
		case step.Disputed:
			words = "disputed from "
		case step.Status == query.Partial:
			words = "in part in "
		case step.Status == query.Reverted:
			words = "reverted in "
		case step.Status == query.Absent:
			words = "gone from "
		case i == 0:
			words = "first in "
		case r.History[i-1].Disputed:
			words = "undisputed from "
		case r.History[i-1].Status == query.Partial:
			words = "whole in "
		}
		steps = append(steps, words+step.Release)
	}
	return strings.Join(steps, ", ")
}

// NeedsFiles words a verdict's field of that name.
const NeedsFiles = "only the files could show whether the rest is there in another form"

// Reply words how the one release of an answer stands to the fix. Short is a word
// or two, to count answers by, and long completes "In 4.17.3: ".
func Reply(a *query.Answer) (short, long string) {
	switch status := a.In.Status; {
	case a.ByImage() && len(a.In.Components) > 0:
		return replyByImage(a)
	case a.Risk != nil:
		return replyOfRisk(a.In)
	case a.In.Disputed:
		return "disputed", "unknown, as the evidence is disputed: " + Dispute(a.In.Grounds)
	case a.Erratum != nil:
		return replyOfErratum(a)
	case status == query.Present && a.Kind == query.Image:
		return "yes", "yes, it has the image"
	case status == query.Present && len(a.In.Repos) > 0:
		return "yes", "yes, for the images named below; nothing is known of the others"
	case status == query.Present:
		return "yes", "yes, it has the fix"
	case status == query.Partial:
		return "in part", "no, it has only part of the fix"
	case status == query.Reverted:
		return "reverted", "no, the fix is reverted there"
	case status == query.Unknown:
		return "unknown", "unknown, for a gap hides the answer"
	case a.Kind == query.Image:
		return "no", "no, it does not have the image"
	case len(a.In.Awaited) > 0, a.In.Vendor != nil:
		return "no", "no, its stream got the fix later"
	case a.In.OpenRisk != "":
		return "no", "no, some updates to it have the risk " + a.In.OpenRisk
	case a.In.KnownIssue != nil && a.In.NoEvidence:
		return "no evidence", "there is no evidence of the fix, and " + knownIssue(*a.In.KnownIssue)
	case a.In.KnownIssue != nil:
		return "no", "no, " + knownIssue(*a.In.KnownIssue)
	case !a.In.NoEvidence && a.Kind != query.Issue && a.Kind != query.Package:
		return "no", "no, it has neither the change nor a known backport"
	}
	return "no evidence", "there is no evidence of the fix"
}
