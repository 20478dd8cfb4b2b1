package report

import (
	"strings"

	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
)

// story tells how a stream came to stand as it does.
func story(v query.Verdict, kind query.Kind) doc.Line {
	words := func(text string) doc.Line { return doc.Line{doc.Text(text)} }
	switch {
	case v.Latest != "":
		return storyByImage(v, kind)
	case v.Inherited:
		return words("from the start, inherited from the default branch")
	case v.Status == query.Unreleased:
		return words("merged, but in no indexed release yet")
	case v.Status == query.Reverted && v.History == nil:
		return words("merged and reverted, in no indexed release")
	case v.History == nil:
		return words("a gap hides the answer")
	case strings.HasSuffix(v.Stream, "-hotfix"):
		return words("in " + v.History[0].Release + ", which says nothing of other hotfixes")
	}
	var line doc.Line
	for i, step := range v.History {
		if i > 0 {
			line = append(line, doc.Text(", "))
		}
		line = append(line, doc.Text(stepWords(v.History[:i], step)), releaseLink(step.Release))
	}
	return append(line, howSure(v)...)
}

func stepWords(before []query.Step, step query.Step) string {
	switch {
	case step.Disputed:
		return "disputed from "
	case step.Status == query.Partial:
		return "in part in "
	case step.Status == query.Reverted:
		return "reverted in "
	case step.Status == query.Absent:
		return "gone from "
	case len(before) == 0:
		return "first in "
	case before[len(before)-1].Disputed:
		return "undisputed from "
	case before[len(before)-1].Status == query.Partial:
		return "whole in "
	}
	return "back in "
}

// howSure says whether an earlier release than the first may have the fix too, and which is the first stable one.
func howSure(v query.Verdict) (line doc.Line) {
	if v.OldestIndexed {
		line = append(line, doc.Doubt.Of(" (the oldest indexed)"))
	}
	if v.GapBefore {
		line = append(line, doc.Doubt.Of(" (or earlier: a release before it has a gap)"))
	}
	switch v.FirstStable {
	case v.First:
		return line
	case "":
		return append(line, doc.Text("; in no stable release yet"))
	}
	return append(line, doc.Text("; first stable "), releaseLink(v.FirstStable))
}

func storyByImage(v query.Verdict, kind query.Kind) (line doc.Line) {
	if kind == query.Package && len(v.History) > 0 && v.History[0].Release != v.First {
		line = doc.Line{doc.Text("first ships in ", v.History[0].Release, "; ")}
	}
	switch {
	case v.Status != query.Present && len(v.Components) == 1:
		only := v.Components[0]
		return append(line, doc.Text("in ", v.Latest, ": ", ImageBadge(only.Claim, kind).Text, " for ", ImageName(only)))
	case v.Status != query.Present:
		return append(line, doc.Text("in ", v.Latest, prefixed(": ", imageCounts(v.Components, kind))))
	case kind == query.Package:
		line = append(line, doc.Text("every image has it from "))
	default:
		line = append(line, doc.Text("every image is clear from "))
	}
	return append(append(line, releaseLink(v.First)), howSure(v)...)
}
