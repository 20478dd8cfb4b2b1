package render

import (
	"bufio"
	"io"
	"strconv"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

// Markdown writes a changelog as oc does.
func Markdown(w io.Writer, log *query.Log, links Links) error {
	m := markdown{bufio.NewWriterSize(w, 64<<10), log, links}
	m.header()
	if log.Reversed && log.Complete { // oc's own format has no place for it
		m.put(escape(query.Reversal(log.From.Version, log.To.Version)), "\n\n")
	}
	list(m, "Components", log.Components, func(c index.Component) {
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
	for _, s := range closedIn(log) {
		list(m, s.Heading, s.Rows, func(r CVERow) { m.put("[", r.ID, "](", links.URL(r.ID), "): ", escape(r.Line())) })
	}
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

func (m markdown) gates(table index.GateTable) {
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
	site := siteOf(im.Source)
	if site.github {
		m.put("[", im.Name, "](", site.url, ")")
	} else {
		m.put(im.Name)
	}
	if site.github && statesCommit(im) {
		m.put(" git [", short(im.Commit), "](", site.url, "/commit/", im.Commit, ")")
	}
	if ref, isTag := imageRef(im); isTag {
		m.put(" `:", ref, "`")
	} else if ref != "" {
		m.put(" `", ref, "`")
	}
}

func (m markdown) section(s query.Section) {
	site, images := siteOf(s.Source), strings.Join(s.Images, ", ")
	if site.github {
		m.put("### [", images, "](", site.url, "/tree/", s.To, ")\n\n")
	} else {
		m.put("### ", images, "\n\n")
	}
	if remark := Remark(s); remark != "" {
		m.put("* **", remark, "**\n")
	}
	for _, e := range s.Entries {
		m.entry(e, site)
	}
	if s.Elided > 0 {
		m.put("* And ", strconv.Itoa(s.Elided), " elided commits (e.g. from squash or rebase merges)\n")
	}
	if site.github {
		m.put("* [Full changelog](", site.url, "/compare/", s.From, "...", s.To, ")\n\n\n")
	} else {
		m.put("* ", s.Source, " from ", short(s.From), " to ", short(s.To), "\n\n\n")
	}
}

func (m markdown) entry(e query.Entry, site site) {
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
		m.put(" [#", pr, "](", site.url, "/pull/", pr, ")")
	case site.github:
		m.put(" [", short(e.Commit), "](", site.url, "/commit/", short(e.Commit), ")")
	default:
		m.put(" ", short(e.Commit))
	}
	if e.Reverted != nil {
		m.put(" **(reverted by [", e.Reverted.Label(), "](", e.Reverted.URL(), "))**")
	}
	m.put("\n")
}
