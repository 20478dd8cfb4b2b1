package term

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

// maxEvidence is how many lines of evidence a brief answer has.
const maxEvidence = 7

func styleOf(status query.Standing) style {
	switch status {
	case query.Present:
		return green
	case query.Reverted, query.Absent:
		return red
	}
	return yellow
}

// answer prints the answer for one subject. If it is for one release, the other
// streams are left out unless all is set.
func (p *Printer) answer(a *query.Answer, streams []index.StreamSize, all bool) {
	if a.Risk != nil {
		p.risk(a)
		return
	}
	switch {
	case a.Title != "":
		p.line(bold.of(a.Query), plain.of("  ", a.Title))
	case a.NotSearched != "":
		p.line(bold.of(a.Query), yellow.of("  no evidence"))
	default:
		p.line(bold.of(a.Query))
	}
	if v := a.Vulnerability; v != nil {
		p.line(faint.of(render.About(v)))
	}
	if a.Erratum != nil {
		p.line(faint.of(render.AboutErratum(a.Erratum)))
	}
	p.releaseNotes(a)
	for _, risk := range a.LinkedRisks {
		p.line(yellow.of("  The update risk ", risk.Name, " links to it"))
	}
	if a.In != nil {
		p.in(a, all)
	}
	for _, other := range a.SameNumber {
		p.line(faint.of("Its upstream has a pull request of that number too, ", render.Name(other), ": ", other.Title))
	}
	if a.In != nil && !all {
		return
	}
	if a.ByImage() {
		p.streamsByImage(a, all)
	} else {
		p.streams(a, streams)
	}
	if a.Erratum != nil {
		p.erratum(a.Erratum)
	}
	p.listings(a.Listings)
	p.matches("Changes", a.Matches)
	p.matches("Mentioned in passing", a.Mentions)
	if len(a.Unsearched) > 0 {
		p.line()
		p.line(faint.of("Not searched for more changes of this fix, as they have gaps: ", some(a.Unsearched, "repository"), "."))
	}
}

func (p *Printer) streams(a *query.Answer, streams []index.StreamSize) {
	var rows [][]span
	for _, row := range render.Rows(streams, a.Streams) {
		rows = append(rows, verdictRows(row, a.Query, severalArches(a.Streams))...)
	}
	if len(rows) > 0 {
		p.line()
		p.table("  ", rows)
	}
}

// reply is the yes or no of an answer for one release.
func reply(a *query.Answer) []span {
	in := a.In
	_, words := render.Reply(a)
	spans := []span{plain.of("In ", in.Release, ": "), styleOf(in.Status).of(words, ".")}
	if in.Take != "" {
		spans = append(spans, plain.of(" Take ", in.Take, " or later."))
	}
	return spans
}

// in prints the answer for one release, and its evidence.
func (p *Printer) in(a *query.Answer, all bool) {
	in := a.In
	p.line(reply(a)...)
	if a.ByImage() {
		p.components(in.Components, a.Kind, all)
	}

	var lines []span
	isInReply := in.Disputed && in.Vendor != nil && in.Vendor.History != ""
	if in.Vendor != nil && a.Erratum == nil && !isInReply {
		lines = append(lines, listing(*in.Vendor))
	}
	for _, c := range in.Awaited {
		lines = append(lines, yellow.of("not yet ", landing(c)))
	}
	if len(in.Awaited) == 0 || len(in.Lacks) > len(in.Awaited) { // else they would say the same
		lines = append(lines, lacking(in.Lacks)...)
	}
	if in.NeedsFiles {
		lines = append(lines, yellow.of(render.NeedsFiles))
	}
	var silent []string
	for _, r := range in.Repos {
		if r.Status == query.Absent && !slices.ContainsFunc(in.Awaited, func(c query.Landing) bool { return c.Repo == r.Repo }) {
			silent = append(silent, strings.TrimPrefix(r.Repo, "https://"))
		}
	}
	if len(silent) > 0 {
		lines = append(lines, yellow.of("no evidence for ", some(silent, "repository"), ", where only other branches have a fix"))
	}
	for _, c := range in.Changes {
		lines = append(lines, faint.of("has ", landing(c)))
	}
	if len(lines) > maxEvidence && !all {
		lines = append(lines[:maxEvidence-1], faint.of("and ", count(len(lines)-maxEvidence+1, "more line"), ", which --all shows"))
	}
	for _, line := range lines {
		p.line(plain.of("  "), line)
	}
}

// severalArches reports whether verdicts must say which architectures they hold for.
func severalArches(verdicts []query.Verdict) bool {
	return slices.ContainsFunc(verdicts, func(v query.Verdict) bool { return len(v.Arches) > 0 && !slices.Equal(v.Arches, verdicts[0].Arches) })
}

func rowName(row render.Row, withArches bool) string {
	if withArches && len(row.Arches) > 0 {
		return row.Name + " (" + strings.Join(row.Arches, ", ") + ")"
	}
	return row.Name
}

func verdictRows(row render.Row, asked string, withArches bool) [][]span {
	rows := [][]span{{bold.of(rowName(row, withArches)), styleOf(row.Status).of(string(row.Status)), plain.of(row.Story())}}
	if row.Inherited {
		return rows
	}
	var details []span
	if row.Vendor != nil && row.Vendor.Source != asked {
		details = append(details, listing(*row.Vendor))
	}
	for _, c := range row.Changes {
		details = append(details, faint.of(landing(c)))
	}
	details = append(details, lacking(row.Lacks)...)
	if row.NeedsFiles {
		details = append(details, yellow.of(render.NeedsFiles))
	}
	if row.Errata != "" {
		details = append(details, faint.of(row.Errata))
	}
	for _, detail := range details {
		rows = append(rows, []span{{}, {}, detail})
	}
	return rows
}

// landing names a change, the images that have it, and why it counts.
func landing(c query.Landing) string {
	images := ""
	if n := len(c.Images); n > 3 {
		images = " in " + strings.Join(c.Images[:2], ", ") + " and " + count(n-2, "other image")
	} else if n > 0 {
		images = " in " + strings.Join(c.Images, ", ")
	}
	return render.Name(c.Ref) + images + ": " + c.Evidence
}

func lacking(refs []query.Ref) (lines []span) {
	for _, ref := range refs {
		lines = append(lines, yellow.of("lacks ", render.Name(ref), ": ", ref.Title))
	}
	return lines
}

func (p *Printer) matches(heading string, matches []query.Match) {
	var rows [][]span
	for _, m := range matches {
		evidence := plain.of(m.Evidence)
		if m.Undoes {
			evidence.style = red
		}
		issues := m.Issues[:min(len(m.Issues), 3)]
		rows = append(rows, []span{faint.of(date(m.Merged)), cyan.of(render.Name(m.Ref)), plain.of(m.Branch), yellow.of(strings.Join(issues, ", ")), evidence})
	}
	p.block(heading, rows)
}
