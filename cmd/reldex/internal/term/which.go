package term

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/query"
)

func styleOf(status query.Standing) style {
	switch status {
	case query.Present:
		return green
	case query.Reverted, query.Absent:
		return red
	}
	return yellow
}

// Answer prints the answer for one subject.
func (p *Printer) Answer(a *query.Answer) { p.Answers([]*query.Answer{a}) }

// Answers prints the answers for several subjects. What they have in common,
// their gaps and what was not searched, comes once, at the end.
func (p *Printer) Answers(answers []*query.Answer) {
	var gaps []query.Gap
	notSearched := ""
	for i, a := range answers {
		if i > 0 {
			p.line()
		}
		if p.answer(a); a.NotSearched != "" {
			notSearched = a.NotSearched
		}
		for _, gap := range a.Gaps {
			if !slices.ContainsFunc(gaps, func(g query.Gap) bool { return g.Repo == gap.Repo && slices.Equal(g.Releases, gap.Releases) }) {
				gaps = append(gaps, gap)
			}
		}
	}
	if notSearched != "" {
		p.line()
		p.line(faint.of(notSearched))
	}
	p.Gaps(gaps)
}

func (p *Printer) answer(a *query.Answer) {
	switch first := slices.IndexFunc(a.Matches, func(m query.Match) bool { return !m.Undoes && m.Via != "original" }); {
	case first >= 0:
		p.line(bold.of(a.Query), plain.of("  ", a.Matches[first].Title))
	case a.NotSearched != "":
		p.line(bold.of(a.Query), yellow.of("  no evidence"))
	default:
		p.line(bold.of(a.Query))
	}
	if a.In != nil {
		p.in(a.In)
	}
	var rows [][]span
	for _, group := range fold(a.Streams) {
		rows = append(rows, verdictRows(group, severalArches(a.Streams))...)
	}
	if len(rows) > 0 {
		p.line()
		p.table("  ", rows)
	}
	p.matches("Changes", a.Matches)
	p.matches("Mentioned in passing", a.Mentions)
	if len(a.Unsearched) > 0 {
		p.line()
		p.line(faint.of("Not searched for more changes of this fix, as they have gaps: ", some(a.Unsearched, "repository"), "."))
	}
}

func (p *Printer) in(in *query.In) {
	text := map[query.Standing]string{
		query.Present:  "yes, it has the fix",
		query.Partial:  "no, it has only part of the fix",
		query.Reverted: "no, the fix is reverted there",
		query.Absent:   "no, there is no evidence of the fix there",
		query.Unknown:  "unknown, for a gap hides the answer",
	}[in.Status]
	spans := []span{plain.of("In ", in.Release, ": "), styleOf(in.Status).of(text, ".")}
	if in.Take != "" {
		spans = append(spans, plain.of(" Take ", in.Take, " or later."))
	}
	p.line(spans...)
}

// fold groups the streams that follow one another in inheriting a fix, or its revert.
func fold(verdicts []query.Verdict) (groups [][]query.Verdict) {
	for i, v := range verdicts {
		if i > 0 && (v.Inherited && verdicts[i-1].Inherited || alike(v, verdicts[i-1])) {
			groups[len(groups)-1] = append(groups[len(groups)-1], v)
		} else {
			groups = append(groups, []query.Verdict{v})
		}
	}
	return groups
}

// alike reports whether two streams have always lacked a fix, by the same changes.
func alike(a, b query.Verdict) bool {
	return a.Status != query.Present && a.Status == b.Status && len(a.History) == 1 && len(b.History) == 1 &&
		slices.Equal(a.Lacks, b.Lacks) && slices.Equal(a.Arches, b.Arches) &&
		slices.EqualFunc(a.Changes, b.Changes, func(a, b query.Landing) bool { return a.Ref == b.Ref })
}

// severalArches reports whether verdicts must say which architectures they hold for.
func severalArches(verdicts []query.Verdict) bool {
	return slices.ContainsFunc(verdicts, func(v query.Verdict) bool { return len(v.Arches) > 0 && !slices.Equal(v.Arches, verdicts[0].Arches) })
}

func streamNames(group []query.Verdict) string {
	var names []string
	for _, v := range group {
		names = append(names, v.Stream)
	}
	if names = slices.Compact(names); len(names) > 2 {
		return names[0] + " to " + names[len(names)-1]
	}
	return strings.Join(names, ", ")
}

func verdictRows(group []query.Verdict, withArches bool) (rows [][]span) {
	v, stream := group[0], streamNames(group)
	if v.Inherited {
		return [][]span{{bold.of(stream), green.of("present"), plain.of("from the start, inherited from the default branch")}}
	}
	if withArches && len(v.Arches) > 0 {
		stream += " (" + strings.Join(v.Arches, ", ") + ")"
	}
	rows = [][]span{{bold.of(stream), styleOf(v.Status).of(string(v.Status)), plain.of(story(v))}}
	detail := func(s span) { rows = append(rows, []span{{}, {}, s}) }
	for _, c := range v.Changes {
		images := ""
		if n := len(c.Images); n > 3 {
			images = " in " + strings.Join(c.Images[:2], ", ") + " and " + count(n-2, "other image")
		} else if n > 0 {
			images = " in " + strings.Join(c.Images, ", ")
		}
		detail(faint.of(name(c.Ref), images, ": ", c.Evidence))
	}
	for _, ref := range v.Lacks {
		detail(yellow.of("lacks ", name(ref), ": ", ref.Title))
	}
	if v.Errata != "" {
		detail(faint.of(v.Errata))
	}
	return rows
}

// story tells how a stream came to stand as it does.
func story(v query.Verdict) string {
	var steps []string
	for i, step := range v.History {
		words := map[query.Standing]string{
			query.Present: "first in ", query.Partial: "in part in ", query.Reverted: "reverted in ", query.Absent: "gone from ",
		}[step.Status]
		if step.Status == query.Present && i > 0 {
			words = map[bool]string{true: "whole in ", false: "back in "}[v.History[i-1].Status == query.Partial]
		}
		steps = append(steps, words+step.Release)
	}
	text := strings.Join(steps, ", ")
	switch {
	case v.Status == query.Unreleased:
		return "merged, but in no indexed release yet"
	case v.Status == query.Reverted && text == "":
		return "merged and reverted, in no indexed release"
	case v.Status == query.Unknown && text == "":
		return "a gap hides the answer"
	case v.OldestIndexed:
		text += " (the oldest indexed)"
	case v.GapBefore:
		text += " (or earlier: a release before it has a gap)"
	}
	if v.Status == query.Present && v.FirstStable == "" {
		return text + "; in no stable release yet"
	} else if v.FirstStable != v.First {
		return text + "; first stable " + v.FirstStable
	}
	return text
}

func (p *Printer) matches(heading string, matches []query.Match) {
	var rows [][]span
	for _, m := range matches {
		evidence := plain.of(m.Evidence)
		if m.Undoes {
			evidence.style = red
		}
		issues := m.Issues[:min(len(m.Issues), 3)]
		rows = append(rows, []span{faint.of(date(m.Merged)), cyan.of(name(m.Ref)), plain.of(m.Branch), yellow.of(strings.Join(issues, ", ")), evidence})
	}
	p.block(heading, rows)
}
