package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
)

// Release words what the index knows of a release, and how it differs from the one before.
func Release(r *query.ReleaseOverview, links render.Links) *doc.Document {
	d := doc.New(doc.Strong(r.Version))
	erratum := doc.Text(cmp.Or(r.Erratum, r.Errata)).To(r.Errata).About(doc.Topic{Fix: r.Erratum})
	facts := doc.Facts{
		{Label: "Created", Value: doc.Line{doc.Text(dayOrUnknown(r.Created), prefixed(", for ", r.Arch), prefixed(", promoted from ", r.PromotedFrom))}},
		{Label: "Digest", Value: doc.Line{doc.Name.Of(r.Digest)}},
		{Label: "Erratum", Value: doc.Line{erratum}},
		{Label: "Channels", Value: doc.Line{doc.Text(firstChannels(r.Updates))}},
		{Label: "Risks", Value: doc.Line{alarming(len(r.Risks)).Of(risksOfRelease(r.Updates))}},
	}
	var differences []doc.Block
	switch {
	case r.Comparison != nil:
		facts, differences = append(facts, comparisonFacts(r.Comparison)...), comparisonSections(r.Comparison, links)
	case r.Ambiguity == nil:
		facts = append(facts, doc.Fact{Label: "Changes", Value: doc.Line{doc.Text("No earlier release is indexed, so there is no changelog.")}})
	default:
		facts = append(facts, doc.Fact{Label: "Changes", Value: doc.Line{doc.Text("The version before it has several builds. Choose the release to compare it with.")}})
	}
	images := "Images"
	if r.Source == "changelog" {
		images += ", as far as a published changelog names them"
	}
	knownIssues, fixed := split(r.Notes, func(n query.Note) bool { return n.KnownIssue })
	d.Add(facts, Gaps(r.Gaps),
		foldedList("known-issues", "Known issues in the release notes", len(knownIssues), releaseNotes(knownIssues, links)),
		foldedList("notes", "Fixed bugs in the release notes", len(fixed), releaseNotes(fixed, links)))
	if r.RPMs != nil {
		d.Add(foldedList("rpms", "Packages in the operating system", len(r.RPMs.Packages), packageTable(r.RPMs)))
	}
	d.Add(foldedList("images", images, len(r.Images), imageList(r.Images)),
		withID("risks", doc.Titled(counted(len(r.Risks), "known risk")+" of some updates to "+r.Version, Risks(r.Risks))))
	d.Add(differences...)
	return d
}

func releaseNotes(all []query.Note, links render.Links) (list doc.List) {
	for _, n := range all {
		line := WhichOptions{Links: links}.issues(n.Bugs)
		list.Add(append(line, doc.Text(" ", oneLine(n.Text), " "), doc.Quiet.Of(noteSource(n)).To(n.Source))...)
	}
	return list
}

func imageList(images []index.Image) doc.Table {
	table := doc.Table{Columns: []string{"Image", "Source", "Commit", "Digest"}, Headless: true, NamesOnly: true}
	for _, image := range images {
		repo, commit := repoPage(image.Source), doc.Name.Of(fmt.Sprintf("%.8s", image.Commit))
		if repo != "" {
			commit.URL = repo + "/commit/" + image.Commit
		}
		source := doc.Quiet.Of(strings.TrimPrefix(image.Source, "https://")).To(repo)
		table.Add(doc.Cells(doc.Text(image.Name).About(doc.Topic{Fix: image.Digest()}), source, commit, doc.Name.Of(image.Digest())))
	}
	return table
}

// Updates words a release's channels, and the risks of the updates to it.
func Updates(u *query.Updates, risks []query.Risk) *doc.Document {
	d := doc.New()
	d.Add(doc.P(doc.Text("Channels: ", cmp.Or(strings.Join(u.Channels, ", "), "none"))))
	if len(risks) == 0 {
		d.Add(doc.P(doc.Text("Known risks: ", risksOfRelease(u))))
	} else {
		d.Add(doc.P(doc.Text("Known risks, of some updates to this release:")), Risks(risks))
	}
	return d
}

// firstChannels names a release's earliest channel of each family.
func firstChannels(u *query.Updates) string {
	if u == nil {
		return "not known"
	}
	var first []string
	for _, family := range groupBy(u.Channels, update.Family) {
		first = append(first, family[0])
	}
	return cmp.Or(strings.Join(first, ", "), "none")
}

func risksOfRelease(u *query.Updates) string {
	if u == nil || u.Risks == nil {
		return "not known"
	}
	return cmp.Or(strings.Join(u.Risks, ", "), "none")
}

// List words a list of releases.
func List(l *query.Listing) *doc.Document {
	d := doc.New(doc.Strong(counted(len(l.Releases), "release")))
	table := doc.Table{Columns: []string{"Version", "Stream", "Arch", "Created", "Digest", "From", "Gaps"}}
	knowsUpdates := slices.ContainsFunc(l.Releases, func(r query.Listed) bool { return r.Updates != nil })
	if knowsUpdates {
		table.Columns = append(table.Columns, "Channels", "Risks")
	}
	for _, r := range l.Releases {
		cells := []doc.Span{
			releaseOf(r.Release), doc.Text(r.Stream).About(doc.Topic{Stream: r.Stream}), doc.Text(cmp.Or(r.Arch, "unknown")),
			doc.Text(dayOrUnknown(r.Created)), shortDigest(r.Digest), doc.Quiet.Of(r.Source), gapCount(r.Gaps),
		}
		if knowsUpdates {
			cells = append(cells, doc.Text(firstChannels(r.Updates)), doc.Text(risksOfRelease(r.Updates)))
		}
		table.Add(doc.Cells(cells...))
	}
	d.Add(table)
	return d
}

// Stream words a stream's releases, newest first.
func Stream(s *query.StreamOverview) *doc.Document {
	d := doc.New(doc.Strong(s.Name), doc.Text(": ", counted(len(s.Releases), "release"), prefixed(" for ", s.Arch)))
	if slices.ContainsFunc(s.Releases, func(r query.StreamRelease) bool { return r.IsPartial() }) {
		warning := doc.Text("Some releases have gaps. Their counts leave out the repositories whose history is missing.")
		d.Add(doc.Notice{ID: doc.GapsID, Tone: doc.Doubt, Line: doc.Line{warning}})
	}
	table := doc.Table{Columns: []string{"Release", "Created", "Digest", "Erratum", "Gaps", "Changes"}}
	for _, r := range slices.Backward(s.Releases) {
		changes := doc.Text(CountOfChanges(r.Changes, r.AtLeast))
		if r.First {
			changes = doc.Quiet.Of("the first")
		}
		erratum := doc.Text(cmp.Or(fact.ErratumID(r.Errata), r.Errata)).To(r.Errata)
		table.Add(doc.Cells(releaseOf(r.Release), doc.Text(dayOrUnknown(r.Created)), shortDigest(r.Digest), erratum, gapCount(r.Gaps), changes))
	}
	d.Add(withID(ReleasesID, doc.Titled("Releases", table)))
	return d
}

// ReleasesID is the section of a [Stream] that lists its releases. A page puts its chart before it.
const ReleasesID = "releases"

func shortDigest(digest string) doc.Span {
	return doc.Name.Of(fmt.Sprintf("%.19s", cmp.Or(digest, "unknown"))) // twelve digits
}

func gapCount(n int) doc.Span {
	if n == 0 {
		return doc.Text("0")
	}
	return doc.Doubt.Of(fmt.Sprint(n))
}
