package report

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
)

// briefEvidence is how many lines of evidence an answer for one release shows at first.
const briefEvidence = 7

// in is the yes or no for one release, with its grounds.
func (o WhichOptions) in(a *query.Answer) doc.Notice {
	r := replyTo(a)
	line := doc.Line{doc.Text("In "), releaseLink(a.In.Release), doc.Text(": "), r.tone.Of(r.words, ".")}
	line = append(line, adviceLine(a.In, a.Kind)...)
	if len(a.Images) > 0 {
		line = append(line, doc.Text(" This is for ", strings.Join(a.Images, ", "), " alone."))
	}
	return doc.Notice{ID: "answer", Tone: r.tone, Line: line, Blocks: []doc.Block{imageTable(a.In.Components, a.Kind), grounds(a)}}
}

// adviceLine says what to do about a release that lacks a fix, after a space. It is empty if nothing is known.
func adviceLine(in *query.In, kind query.Kind) doc.Line {
	isKnownToLack := !in.NoEvidence && in.Status != query.Present && in.Status != query.Unknown
	switch {
	case in.Take != "":
		return doc.Line{doc.Text(" Take "), releaseLink(in.Take), doc.Text(" or later", prefixed(": ", cautions(in.Advice)), ".")}
	case kind == query.Image, kind == query.UpdateRisk, len(in.Repos) > 0: // the last has advice only for each image
		return nil
	case in.Advice.OutOfReach != "", isKnownToLack:
		return doc.Line{doc.Text(" The fix is ", outOfReach(in.Advice), ".")}
	}
	return nil
}

func outOfReach(a query.Advice) string {
	return "in no release that you can update to yet" + prefixed("; it is in ", a.OutOfReach)
}

// cautions words what there is to know of a release to take, or returns "".
func cautions(a query.Advice) string {
	var parts []string
	switch {
	case len(a.Gone) == 1:
		parts = append(parts, a.Gone[0]+" is not fixed there, but gone")
	case len(a.Gone) > 1:
		parts = append(parts, strings.Join(a.Gone, ", ")+" are not fixed there, but gone")
	case a.Dropped:
		parts = append(parts, "the image no longer has the package there")
	}
	if a.Channel != "" {
		parts = append(parts, "the route is in the "+a.Channel+" channels")
	}
	if len(a.Risks) > 0 {
		parts = append(parts, "the route has known risks: "+doc.Some(a.Risks, briefNames-1).Brief())
	}
	if a.RouteUnknown {
		parts = append(parts, "the index cannot tell whether a route leads there")
	}
	return strings.Join(parts, "; ")
}

// grounds lists the changes and the vendor's word that an answer for one release rests on.
func grounds(a *query.Answer) doc.List {
	in, list := a.In, doc.List{Bare: true, Brief: briefEvidence}
	isInReply := in.Disputed && in.Vendor != nil && in.Vendor.History != ""
	if in.Vendor != nil && a.Erratum == nil && !isInReply {
		list.Add(vendorsWord(*in.Vendor))
	}
	for _, c := range in.Awaited {
		list.Add(append(doc.Line{doc.Doubt.Of("not yet ")}, landing(c)...)...)
	}
	if saysMore := len(in.Awaited) == 0 || len(in.Lacks) > len(in.Awaited); saysMore {
		for _, ref := range in.Lacks {
			list.Add(lacking(ref)...)
		}
	}
	if in.NeedsFiles {
		list.Add(needsFiles)
	}
	if silent := silentRepos(in); len(silent) > 0 {
		list.Add(doc.Doubt.Of("no evidence for "), doc.Some(silent, briefNames).In(doc.Doubt), doc.Doubt.Of(", where only other branches have a fix"))
	}
	if len(in.Components) == 0 { // else the images name their changes
		for _, c := range in.Changes {
			list.Add(append(doc.Line{doc.Quiet.Of("has ")}, landing(c)...)...)
		}
	}
	return list
}

// silentRepos names the repositories that fix a vulnerability, but never in the release's stream.
func silentRepos(in *query.In) (names []string) {
	for _, r := range in.Repos {
		isAwaited := slices.ContainsFunc(in.Awaited, func(c query.Landing) bool { return c.Repo == r.Repo })
		if r.Status == query.Absent && !isAwaited {
			names = append(names, strings.TrimPrefix(r.Repo, "https://"))
		}
	}
	return names
}

var needsFiles = doc.Doubt.Of("only the files could show whether the rest is there in another form")

// landing names a change, the images that have it, and why it counts.
func landing(c query.Landing) doc.Line {
	line := doc.Line{changeLink(c.Ref)}
	if len(c.Images) > 0 {
		line = append(line, doc.Quiet.Of(" in "), doc.Some(c.Images, briefNames-1).In(doc.Quiet))
	}
	return append(line, doc.Quiet.Of(": ", c.Evidence))
}

func lacking(ref query.Ref) doc.Line {
	return doc.Line{doc.Doubt.Of("lacks "), changeLink(ref), doc.Doubt.Of(": ", ref.Title)}
}

// vendorsWord is the vendor's word on a bug, and what history has against it.
func vendorsWord(l query.VendorWord) doc.Span {
	words := l.Source + " lists it as fixed in " + l.Release
	switch l.History {
	case query.Reverted:
		return doc.Doubt.Of(words, ", but history shows a revert").To(l.URL)
	case query.Partial:
		return doc.Doubt.Of(words, ", but history shows only part of the fix").To(l.URL)
	case query.Absent:
		return doc.Doubt.Of(words, ", but history lacks the changes that fix it").To(l.URL)
	}
	return doc.Quiet.Of(words).To(l.URL)
}
