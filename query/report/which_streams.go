package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
)

// recentStreams is how many of the newest streams lead an answer about a vulnerability, if it is not known
// which are supported. Red Hat supports about so many at a time, with the extended ones.
const recentStreams = 8

// streams gives each stream's verdict.
func (o WhichOptions) streams(a *query.Answer) doc.Block {
	section := doc.Section{Heading: doc.Line{doc.Text("By stream")}, ID: StreamsID}
	runs, older := Runs(o.Streams, a.Streams), []Run(nil)
	ended, supported := split(runs, func(run Run) bool { return run.SupportEnded })
	var heading doc.Span
	switch cut := len(runs) - recentStreams; {
	case len(ended) > 0 && len(supported) > 0:
		older, runs = ended, supported
		heading = doc.Text(counted(len(older), "stream"), " whose support has ended")
	case a.ByImage() && cut > 1:
		older, runs = runs[:cut], runs[cut:]
		heading = doc.Textf("%s, %s to %s", counted(len(older), "older stream"), older[0].Stream, older[len(older)-1].Stream)
	}
	recent := streamTable(a, runs)
	recent.ID = "verdicts"
	section.Blocks = []doc.Block{recent}
	if a.Kind == query.Image && len(runs) > 0 {
		section.Blocks = append(section.Blocks, doc.P(doc.Quiet.Of("A rebuild is another image, so a stream has this one only up to the last release named.")))
	}
	if older != nil {
		section.Blocks = append(section.Blocks, doc.Section{Heading: doc.Line{heading}, Folded: true, Blocks: []doc.Block{streamTable(a, older)}})
	}
	return section
}

func streamTable(a *query.Answer, runs []Run) doc.Table {
	table := doc.Table{Columns: []string{"Stream", "Status", "History and evidence"}, Headless: true}
	differInArch := slices.ContainsFunc(a.Streams, func(v query.Verdict) bool { return len(v.Arches) > 0 && !slices.Equal(v.Arches, a.Streams[0].Arches) })
	for _, run := range runs {
		name := doc.Line{doc.Strong(run.Name)}
		if run.Folded == nil && len(run.Arches)+len(run.History) > 0 { // else it may be a branch, which has no page
			name[0].Topic.Stream = run.Stream
		}
		if differInArch && len(run.Arches) > 0 {
			name = append(name, doc.Text(" (", strings.Join(run.Arches, ", "), ")"))
		}
		row := doc.Row{Cells: []doc.Line{name, {StreamBadge(run.Verdict, a.Kind)}, story(run.Verdict, a.Kind)}}
		table.Add(row.WithNotes(imagesOfStream(run.Verdict, a.Kind)...).WithNotes(evidenceOfStream(run.Verdict, a.Query)...))
	}
	return table
}

// StreamBadge words how a stream stands to a subject.
func StreamBadge(v query.Verdict, kind query.Kind) doc.Span {
	switch {
	case v.Disputed:
		return doc.Badge(doc.Disputed, "disputed")
	case v.Latest != "" && kind != query.Package:
		return vulnerabilityBadge(v.Status)
	}
	return standingBadge(v.Status)
}

// standingBadge words how a release or a stream stands to a fix.
func standingBadge(status query.Standing) doc.Span {
	tones := map[query.Standing]doc.Tone{query.Present: doc.Good, query.Partial: doc.Doubt, query.Reverted: doc.Bad, query.Unknown: doc.Unknown}
	return doc.Badge(tones[status], string(status))
}

// vulnerabilityBadge is [standingBadge] for a vulnerability, of which "present" would say the opposite.
func vulnerabilityBadge(status query.Standing) doc.Span {
	switch status {
	case query.Present:
		return doc.Badge(doc.Good, "fixed")
	case query.Partial:
		return doc.Badge(doc.Doubt, "partly fixed")
	case query.Absent:
		return doc.Badge(doc.Bad, "affected")
	case "":
		return doc.Badge(doc.Unknown, "no evidence")
	}
	return standingBadge(status)
}

// streamsInBrief sums up a vulnerability's verdicts, as in "affected in 4.14, 4.15; fixed in 4.16".
func streamsInBrief(verdicts []query.Verdict) string {
	var parts []string
	for _, alike := range groupBy(verdicts, func(v query.Verdict) query.Standing { return v.Status }) {
		var streams []string
		for _, v := range alike {
			streams = append(streams, v.Stream)
		}
		parts = append(parts, vulnerabilityBadge(alike[0].Status).Text+" in "+strings.Join(slices.Compact(streams), ", "))
	}
	return cmp.Or(strings.Join(parts, "; "), "no evidence in any stream")
}

func evidenceOfStream(v query.Verdict, asked string) (lines []doc.Line) {
	if v.Inherited {
		return nil
	}
	if v.Vendor != nil && v.Vendor.Source != asked {
		lines = append(lines, doc.Line{vendorsWord(*v.Vendor)})
	}
	for _, c := range v.Changes {
		lines = append(lines, landing(c))
	}
	for _, ref := range v.Lacks {
		lines = append(lines, lacking(ref))
	}
	if v.NeedsFiles {
		lines = append(lines, doc.Line{needsFiles})
	}
	if v.Latest == "" {
		lines = append(lines, doc.Line{doc.Quiet.Of(v.Errata).To(v.Errata)})
	}
	return lines
}

// imagesOfStream says when a stream's images became clear, and which are not. Those that always were are left out.
func imagesOfStream(v query.Verdict, kind query.Kind) (lines []doc.Line) {
	var bare []query.Component
	for _, c := range v.Components {
		isInStory := v.Status != query.Present && len(v.Components) == 1
		if c.First != v.Oldest && !isInStory {
			bare = append(bare, query.Component{Image: ImageName(c), Claim: query.Claim{Status: c.Status}, First: c.First})
		}
	}
	words := func(c query.Component) string { return ImageBadge(c.Claim, kind).Text + " " + Since(c, v) + ": " }
	for _, alike := range groupBy(sortedForReading(bare), words) {
		lines = append(lines, doc.Line{doc.Quiet.Of(words(alike[0])), doc.Some(imageNames(alike), briefNames).In(doc.Quiet)})
	}
	return lines
}

// Since says since when an image of a stream's verdict has stood as it does.
func Since(c query.Component, v query.Verdict) string {
	switch c.First {
	case "":
		return "in " + v.Latest
	case v.Oldest:
		return "from the start"
	}
	return "from " + c.First
}

// A Run is the verdict on one stream, or on several in a row of which there is the same to say.
// Its Verdict is that of the first.
type Run struct {
	query.Verdict
	Name   string          // such as "4.2", or "4.2 to 4.5"
	Folded []query.Verdict // all of them, if they are several
}

// Runs folds verdicts, given the index's streams. A run never passes over
// a stream, so its name claims nothing that the verdicts do not.
func Runs(streams []index.StreamSize, verdicts []query.Verdict) (runs []Run) {
	for i, v := range verdicts {
		if i == 0 || !comesNext(streams, verdicts[i-1].Stream, v.Stream) || !saySame(verdicts[i-1], v) {
			runs = append(runs, Run{Verdict: v, Name: v.Stream})
			continue
		}
		run := &runs[len(runs)-1]
		if run.Folded == nil {
			run.Folded = []query.Verdict{run.Verdict}
		}
		run.Name, run.Folded = run.Stream+" to "+v.Stream, append(run.Folded, v)
	}
	return runs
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
