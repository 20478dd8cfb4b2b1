package main

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/reldex/reldex/cmd/reldex/internal/term"
	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/ingest"
	doc "github.com/reldex/reldex/query/document"
)

// The commands that write the index end with a few lines for a terminal or a log. They are no reports.

func number(n int) string { return humanize.Comma(int64(n)) }

func count(n int, noun string) string { return number(n) + " " + english.PluralWord(n, noun, "") }

// some names a few things, or counts many.
func some(names []string, noun string) string {
	if len(names) > 3 {
		return count(len(names), noun)
	}
	return strings.Join(names, ", ")
}

// printBundle prints what was exported or imported.
func printBundle(p *term.Printer, verb string, b index.Bundle, image string) {
	summary := verb + " " + count(b.Releases, "release") + " and " + count(b.Commits, "commit")
	if b.Facts > 0 {
		summary += ", with " + count(b.Facts, "other record")
	}
	p.Lines(summary+".", "SHA-256: "+b.SHA256)
	if b.Base != "" {
		p.Lines(fmt.Sprintf("It is a delta to the bundle whose SHA-256 starts %.12s.", b.Base))
	}
	if image != "" {
		p.Lines("Image digest: " + image)
	}
}

// printCandidates prints the releases that a backfill would take.
func (a *app) printCandidates(candidates []ingest.Candidate) {
	table := doc.Table{Headless: true}
	for _, c := range candidates {
		table.Add(doc.Cells(doc.Text(c.Version), doc.Text(release.StreamOf(c.Version).String()), doc.Text(c.Arch), doc.Quiet.Of(c.Reference)))
	}
	unindented := doc.Section{Blocks: []doc.Block{table}}
	_ = a.out.Document(&doc.Document{Blocks: []doc.Block{unindented}}, unfolded) // Flush has the error
}

// printDownload prints what reading some releases' images would take.
func (a *app) printDownload(d *ingest.Download) {
	if len(d.Releases) == 0 {
		a.out.Lines("No release there has images to read.")
		return
	}
	a.out.Lines(fmt.Sprintf("Reading %s of %s would download %s, in %s.",
		count(d.Images, "image"), some(d.Releases, "release"), humanize.Bytes(uint64(d.Bytes)), count(d.Layers, "layer")))
	if d.KnownImages > 0 {
		a.out.Lines("The index already has " + count(d.KnownImages, "other image") + ".")
	}
}

// printProblems prints the failures and gaps of an ingest or a backfill.
func printProblems(p *term.Printer, r *ingest.Report) {
	for _, failure := range r.Failures {
		p.Labelled(doc.Bad, "error: ", failure.Name+": "+failure.Cause)
	}
	for _, warning := range r.Warnings {
		p.Labelled(doc.Doubt, "warning: ", warning)
	}
	for _, gap := range r.Gaps {
		lacking := count(len(gap.Commits), "pinned commit")
		if len(gap.Commits) <= 2 {
			lacking = strings.Join(gap.Commits, " and ")
		}
		p.Labelled(doc.Doubt, "gap: ", gap.Repo+" lacks "+lacking+": "+gap.Cause)
	}
	if len(r.Gaps) > 0 {
		p.Lines("The releases are stored. To fill the gaps, run this again where the repositories can be reached (see --git-dir and --git-rewrite).")
	}
	printImageGaps(p, r.ImageGaps)
	if len(r.Stale) > 0 {
		p.Note("The branches of " + some(r.Stale, "repository") + " were not refreshed, so changes that are in no release yet may be unknown.")
	}
	if len(r.NoDigest) > 0 {
		p.Note("The source has lost the digest of " + some(r.NoDigest, "release") + ". A source that has it will complete the record.")
	}
}

// printImageGaps tells a cause once, for a refused login is the same for all of a release's images.
func printImageGaps(p *term.Printer, gaps []ingest.ImageGap) {
	var causes []string
	images := map[string][]string{}
	for _, gap := range gaps {
		cause := "of " + some(gap.Releases, "release") + ": " + strings.ReplaceAll(gap.Cause, gap.Digest, "its digest")
		if images[cause] == nil {
			causes = append(causes, cause)
		}
		images[cause] = append(images[cause], gap.Image)
	}
	for _, cause := range causes {
		p.Labelled(doc.Doubt, "gap: ", "could not read "+strings.Join(images[cause], ", ")+" "+cause)
	}
	if len(gaps) > 0 {
		p.Lines("To fill these gaps, run this again where the images can be reached (see --registry-config and --idms-file).")
	}
}

// printSummary prints what an ingest or a backfill took.
func (a *app) printSummary(r *ingest.Report) {
	if c := r.Images; c != nil {
		a.out.Lines(fmt.Sprintf("Images: %s read (%s), %s already known, %s.", number(c.Read), count(c.Layers, "new layer"), number(c.Known), count(len(r.ImageGaps), "gap")))
	}
	for _, c := range r.Facts {
		line := fmt.Sprintf("%s: %s read, %s new or changed", c.Kind, number(c.Read), number(c.Changed))
		if c.PassedOver > 0 {
			line += ", " + number(c.PassedOver) + " passed over as concerning something else"
		}
		a.out.Lines(line + ".")
	}
	if len(r.Facts) > 0 && len(r.Added)+len(r.Completed)+len(r.Known)+len(r.Failures) == 0 {
		return
	}
	releases := number(len(r.Added)) + " added"
	if n := len(r.Added); n > 0 && n <= 3 {
		releases += " (" + some(r.Added, "release") + ")"
	}
	if len(r.Completed) > 0 {
		releases += ", " + number(len(r.Completed)) + " completed"
	}
	a.out.Lines(fmt.Sprintf("Releases: %s, %s already known, %s failed. History: %s read, %s. Downloaded %s.",
		releases, number(len(r.Known)), number(len(r.Failures)), count(r.Commits, "commit"), count(len(r.Gaps), "gap"), humanize.Bytes(uint64(r.Bytes))))
}
