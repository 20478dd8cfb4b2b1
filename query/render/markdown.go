package render

import (
	"bufio"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
)

// Markdown writes a changelog as oc does.
func Markdown(w io.Writer, log *query.Log, links Links) error {
	m := markdown{bufio.NewWriterSize(w, 64<<10), log, links}
	m.header()
	if log.Reversed && log.Complete { // oc's own format has no place for it
		m.put(escape(query.Reversal(log.From.Version, log.To.Version)), "\n\n")
	}
	list(m, "Components", log.Components, func(c release.Component) {
		m.put(c.Name, " ")
		if c.From != "" {
			m.put("upgraded from ", c.From, " to ")
		}
		m.put(c.Version)
	})
	m.gates(log.Gates)
	list(m, "New images", log.New, m.image)
	list(m, "Removed images", log.Removed, func(name string) { m.put(name) })
	list(m, "Rebuilt images without code change", log.Rebuilt, func(im index.Image) {
		m.image(im)
		if why := WhyRebuilt(log, im.Name); why != "" {
			m.put(": ", escape(why))
		}
	})
	for _, s := range log.Sections {
		m.section(s)
	}
	list(m, "Packages of the operating system", log.Packages, func(c query.PackageChange) { m.put(escape(c.Name + " " + PackageChange(c))) })
	list(m, "Changes inside the images", log.Contents, func(c query.ContentChange) { m.put(escape(c.Name + " " + ContentChange(c))) })
	m.closed()
	if len(log.Gaps) > 0 {
		m.put("### Gaps\n\n")
		for _, gap := range log.Gaps {
			m.put("* ", escape(Gap(gap)), "\n")
		}
		m.put("\nThis changelog is incomplete. ", strings.Join(Remedies(log.Gaps), " "), "\n")
	}
	return m.Flush()
}

type markdown struct {
	*bufio.Writer
	log   *query.Log
	links Links
}

// put writes text. The writer keeps its first error for Flush.
func (m markdown) put(parts ...string) {
	for _, part := range parts {
		_, _ = m.WriteString(part)
	}
}

func (m markdown) header() {
	to, created, digest := m.log.To, "unknown", "unknown"
	if !to.Created.IsZero() {
		created = to.Created.UTC().String()
	}
	if to.Digest != "" {
		digest = "`" + to.Digest + "`"
	}
	m.put("# ", to.Version, "\n\nCreated: ", created, "\n\nImage Digest: ", digest, "\n\n")
	if to.PromotedFrom != "" {
		m.put("Promoted from ", to.PromotedFrom, "\n\n")
	}
	m.put("\n## Changes from ", m.log.From.Version, "\n\n")
}

func list[T any](m markdown, heading string, items []T, item func(T)) {
	if len(items) == 0 {
		return
	}
	m.put("### ", heading, "\n\n")
	for _, v := range items {
		m.put("* ")
		item(v)
		m.put("\n")
	}
	m.put("\n\n")
}

// closed lists the vulnerabilities that a complete log closes, worst first.
func (m markdown) closed() {
	rank := func(cve query.CVE) int {
		return slices.Index([]string{"low", "moderate", "important", "critical"}, cve.Severity)
	}
	var whole, inPart []query.CVE
	for _, cve := range slices.SortedStableFunc(slices.Values(m.log.Closed), func(a, b query.CVE) int { return rank(b) - rank(a) }) {
		if len(cve.Remaining) == 0 {
			whole = append(whole, cve)
		} else {
			inPart = append(inPart, cve)
		}
	}
	item := func(cve query.CVE) { m.put("[", cve.ID, "](", m.links.URL(cve.ID), "): ", escape(closedLine(cve))) }
	list(m, "Vulnerabilities closed", whole, item)
	list(m, "Vulnerabilities closed in some images only", inPart, item)
}

func (m markdown) gates(table release.GateTable) {
	if len(table.Rows) == 0 {
		return
	}
	m.put("\n### FeatureGate Changes\n| FeatureGate ")
	for _, column := range table.Columns {
		m.put("| ", column.FeatureSet, "<br/>", column.Profile, " ")
	}
	m.put(" |\n| :------ ", strings.Repeat("| :---: ", len(table.Columns)), " |\n")
	for _, row := range table.Rows {
		m.put("| ", row.Gate, " <br/> (", strconv.Itoa(row.Tests), " tests)")
		for _, status := range row.Status {
			if status == "Disabled (New)" {
				status = " "
			}
			m.put("| ", strings.ReplaceAll(status, " (", "<br/>("))
		}
		m.put(" |\n")
	}
	m.put("\n\n")
}

func (m markdown) image(im index.Image) {
	repo := repoPageOf(im.Source)
	if repo.onGitHub {
		m.put("[", im.Name, "](", repo.url, ")")
	} else {
		m.put(im.Name)
	}
	if repo.onGitHub && statesCommit(im) {
		m.put(" git [", short(im.Commit), "](", repo.url, "/commit/", im.Commit, ")")
	}
	if ref, isTag := imageRef(im); isTag {
		m.put(" `:", ref, "`")
	} else if ref != "" {
		m.put(" `", ref, "`")
	}
}

func (m markdown) section(s query.Section) {
	repo, images := repoPageOf(s.Source), strings.Join(s.Images, ", ")
	if repo.onGitHub {
		m.put("### [", images, "](", repo.url, "/tree/", s.To, ")\n\n")
	} else {
		m.put("### ", images, "\n\n")
	}
	if remark := Remark(s); remark != "" {
		m.put("* **", remark, "**\n")
	}
	for _, e := range s.Entries {
		m.entry(e, repo)
	}
	if s.Elided > 0 {
		m.put("* And ", strconv.Itoa(s.Elided), " elided commits (e.g. from squash or rebase merges)\n")
	}
	if repo.onGitHub {
		m.put("* [Full changelog](", repo.url, "/compare/", s.From, "...", s.To, ")\n\n\n")
	} else {
		m.put("* ", s.Source, " from ", short(s.From), " to ", short(s.To), "\n\n\n")
	}
}

func (m markdown) entry(e query.Entry, repo repoPage) {
	m.put("* ")
	for i, id := range e.Issues {
		label, then := id, ", "
		if i == 0 && isBugzilla(id) {
			label = "Bug " + id
		}
		if i == len(e.Issues)-1 {
			then = ": "
		}
		m.put("[", label, "](", m.links.URL(id), ")", then)
	}
	if !m.log.Complete {
		m.put(escape(e.Title))
	} else {
		for _, piece := range m.links.Title(e.Title) {
			if piece.URL == "" {
				m.put(escape(piece.Text))
			} else {
				m.put("[", piece.Text, "](", piece.URL, ")")
			}
		}
	}
	switch pr := strconv.Itoa(e.PR); {
	case e.PR > 0:
		m.put(" [#", pr, "](", repo.url, "/pull/", pr, ")")
	case repo.onGitHub:
		m.put(" [", short(e.Commit), "](", repo.url, "/commit/", short(e.Commit), ")")
	default:
		m.put(" ", short(e.Commit))
	}
	if e.Reverted != nil {
		m.put(" **(reverted by [", e.Reverted.Label(), "](", e.Reverted.URL(), "))**")
	}
	m.put("\n")
}
