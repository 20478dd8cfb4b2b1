package term

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

func count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

func header(names ...string) (row []span) {
	for _, name := range names {
		row = append(row, bold.of(name))
	}
	return row
}

// Listing prints a list of releases.
func (p *Printer) Listing(l *query.Listing) {
	rows := [][]span{header("VERSION", "STREAM", "ARCH", "CREATED", "DIGEST", "FROM", "GAPS")}
	if slices.ContainsFunc(l.Releases, func(r query.Listed) bool { return r.Updates != nil }) {
		rows[0] = append(rows[0], header("CHANNELS", "RISKS")...)
	}
	for _, r := range l.Releases {
		gaps := plain.of("0")
		if r.Gaps > 0 {
			gaps = yellow.of(strconv.Itoa(r.Gaps))
		}
		digest := cmp.Or(r.Digest[:min(len(r.Digest), len("sha256:")+12)], "unknown")
		row := []span{
			plain.of(r.Version), plain.of(r.Stream), plain.of(cmp.Or(r.Arch, "unknown")), plain.of(cmp.Or(date(r.Created), "unknown")),
			faint.of(digest), faint.of(r.Source), gaps,
		}
		if r.Updates != nil {
			row = append(row, plain.of(render.FirstChannels(r.Updates)), plain.of(render.RiskNames(r.Updates)))
		} else if len(row) < len(rows[0]) {
			row = append(row, faint.of("not known"), faint.of("not known"))
		}
		rows = append(rows, row)
	}
	p.table("", rows)
}

// State prints the status of the index in a directory.
func (p *Printer) State(dir string, s *query.State) {
	rows := [][]span{
		{bold.of("Index"), plain.of(dir, " (format ", strconv.Itoa(s.Format), ", ", humanize.Bytes(uint64(s.Bytes)), ", written ", humanize.Time(s.Updated), ")")},
		{bold.of("Holds"), plain.of(count(s.Releases, "release"), ", and ", count(s.Commits, "commit"), " of ", count(s.Repositories, "repository"))},
	}
	if s.Newest != nil && !s.Newest.Created.IsZero() {
		rows = append(rows, []span{bold.of("Newest release"), plain.of(s.Newest.Name, ", of ", date(s.Newest.Created), " (", humanize.Time(s.Newest.Created), ")")})
	}
	if !s.NewestCommit.IsZero() {
		rows = append(rows, []span{bold.of("Newest commit"), plain.of(date(s.NewestCommit), " (", humanize.Time(s.NewestCommit), ")")})
	}
	var facts []string
	for _, set := range s.Facts {
		facts = append(facts, set.Name+" ("+humanize.Comma(int64(set.Records))+")")
	}
	if len(facts) > 0 {
		rows = append(rows, []span{bold.of("Other records"), plain.of(strings.Join(facts, ", "))})
	}
	p.table("", rows)
	p.unknownFacts(s.Facts)
	if s.Outdated {
		p.Note("Another version's rules made the derived data: run `reldex reindex`.")
	}
	rows = [][]span{header("STREAM", "RELEASES", "OLDEST", "LATEST")}
	for _, stream := range s.Streams {
		rows = append(rows, []span{plain.of(stream.Name), plain.of(strconv.Itoa(stream.Releases)), plain.of(stream.Oldest.Version), plain.of(stream.Latest.Version)})
	}
	if len(s.Streams) > 0 {
		p.line()
		p.table("", rows)
	}
	p.feeds(s.Feeds)
	for _, end := range s.NotesEnd {
		p.Note("The release notes of " + end.Stream + " end at " + end.Last + ", before its newest release, " + end.Newest + ".")
	}
	p.Gaps(s.Gaps)
}

func (p *Printer) feeds(feeds []index.Feed) {
	if len(feeds) == 0 {
		return
	}
	rows := [][]span{header("FEED", "PUBLISHED", "FROM")}
	for _, f := range feeds {
		published := "no date given"
		if !f.Date.IsZero() {
			published = date(f.Date) + " (" + humanize.Time(f.Date) + ")"
		}
		rows = append(rows, []span{plain.of(f.Name), plain.of(published), plain.of(f.Source)})
	}
	p.line()
	p.table("", rows)
	for _, f := range feeds {
		p.line(faint.of(f.Name, ": ", f.Credit, "."))
	}
}

// Faults prints what a check found.
func (p *Printer) Faults(faults []index.Fault, outdated bool, unread []index.FactSet) {
	for _, fault := range faults {
		p.line(red.of(fault.Subject, ": "), plain.of(fault.Problem))
		p.Lines("  Remedy: " + fault.Remedy + ".")
	}
	if len(faults) == 0 {
		p.line(green.of("The index is sound."))
	}
	if outdated {
		p.Note("Another version's rules made the derived data, so only its bytes were verified: run `reldex reindex`.")
	}
	p.unknownFacts(unread)
}

func (p *Printer) unknownFacts(sets []index.FactSet) {
	for _, set := range sets {
		if set.Unknown {
			p.Note("A later reldex wrote " + count(set.Records, "record") + " of " + set.Name + ". This one keeps and exports them, but cannot read them.")
		}
	}
}

// Bundle prints what was exported or imported.
func (p *Printer) Bundle(verb string, b index.Bundle, image string) {
	summary := verb + " " + count(b.Releases, "release") + " and " + count(b.Commits, "commit")
	if b.Facts > 0 {
		summary += ", with " + count(b.Facts, "other record")
	}
	p.Lines(summary+".", "SHA-256: "+b.SHA256)
	if b.Base != "" {
		p.Lines("It is a delta to the bundle whose SHA-256 starts " + b.Base[:min(len(b.Base), 12)] + ".")
	}
	if image != "" {
		p.Lines("Image digest: " + image)
	}
}

// Candidates prints the releases that a backfill would take.
func (p *Printer) Candidates(candidates []ingest.Candidate) {
	var rows [][]span
	for _, c := range candidates {
		rows = append(rows, []span{plain.of(c.Version), plain.of(index.StreamOf(c.Version).String()), plain.of(c.Arch), faint.of(c.Reference)})
	}
	p.table("", rows)
}

// Problems prints the failures and gaps of an ingest or a backfill.
func (p *Printer) Problems(r *ingest.Report) {
	for _, failure := range r.Failures {
		p.line(red.of("error: "), plain.of(failure.Name, ": ", failure.Cause))
	}
	for _, warning := range r.Warnings {
		p.line(yellow.of("warning: "), plain.of(warning))
	}
	for _, gap := range r.Gaps {
		lacking := count(len(gap.Commits), "pinned commit")
		if len(gap.Commits) <= 2 {
			lacking = strings.Join(gap.Commits, " and ")
		}
		p.line(yellow.of("gap: "), plain.of(gap.Repo, " lacks ", lacking, ": ", gap.Cause))
	}
	if len(r.Gaps) > 0 {
		p.Lines("The releases are stored. To fill the gaps, run this again where the repositories can be reached (see --git-dir and --git-rewrite).")
	}
	p.imageGaps(r.ImageGaps)
	if len(r.Stale) > 0 {
		p.Note("The branches of " + some(r.Stale, "repository") + " were not refreshed, so changes that are in no release yet may be unknown.")
	}
	if len(r.NoDigest) > 0 {
		p.Note("The source has lost the digest of " + some(r.NoDigest, "release") + ". A source that has it will complete the record.")
	}
}

// Report prints the summary of an ingest or a backfill.
func (p *Printer) Report(r *ingest.Report) {
	p.imageCount(r)
	for _, c := range r.Facts {
		line := fmt.Sprintf("%s: %s read, %s new or changed", c.Kind, humanize.Comma(int64(c.Read)), humanize.Comma(int64(c.Changed)))
		if c.PassedOver > 0 {
			line += ", " + humanize.Comma(int64(c.PassedOver)) + " passed over as concerning something else"
		}
		p.Lines(line + ".")
	}
	if len(r.Facts) > 0 && len(r.Added)+len(r.Completed)+len(r.Known)+len(r.Failures) == 0 {
		return
	}
	parts := []string{humanize.Comma(int64(len(r.Added))) + " added"}
	if n := len(r.Added); n > 0 && n <= 3 {
		parts[0] += " (" + some(r.Added, "release") + ")"
	}
	if len(r.Completed) > 0 {
		parts = append(parts, humanize.Comma(int64(len(r.Completed)))+" completed")
	}
	parts = append(parts, humanize.Comma(int64(len(r.Known)))+" already known", humanize.Comma(int64(len(r.Failures)))+" failed")
	p.Lines("Releases: " + strings.Join(parts, ", ") + ". History: " + count(r.Commits, "commit") + " read, " + count(len(r.Gaps), "gap") +
		". Downloaded " + humanize.Bytes(uint64(r.Bytes)) + ".")
}

func some(names []string, noun string) string {
	if len(names) > 3 {
		return count(len(names), noun)
	}
	return strings.Join(names, ", ")
}
