package published

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
)

// The sections that come before those of the repositories.
const (
	componentsTitle = "Components"
	gatesTitle      = "FeatureGate Changes"
	newTitle        = "New images"
	removedTitle    = "Removed images"
	rebuiltTitle    = "Rebuilt images without code change"
)

// parseMarkdown reads the header and the lists by their punctuation alone, which
// is safe because no commit's title comes before the repositories' sections.
func parseMarkdown(text string) (*document, error) {
	if patterns.stump.MatchString(text) {
		return nil, fmt.Errorf("%w in its header", errCutOff)
	}
	if !patterns.opening.MatchString(text) {
		return nil, ErrNotChangelog
	}
	text = tidy(text)
	header, rest := cutSection(text)
	if rest == "" {
		return nil, fmt.Errorf("%w: nothing follows its header", errCutOff)
	}
	if patterns.tagLink.MatchString(header) {
		// The controller links the older version wherever it occurs, titles included.
		header, rest = cutSection(patterns.tagLink.ReplaceAllString(text, "$1"))
	}
	if strings.Count(header, changesFrom) > 1 {
		return nil, errJoined
	}
	d := new(document)
	if err := d.readHeader(header); err != nil {
		return nil, err
	}
	for title := listTitle(rest); title != ""; title = listTitle(rest) {
		var body string
		body, rest = cutSection(strings.TrimPrefix(rest, "### "+title))
		if err := d.readList(title, body, rest == ""); err != nil {
			return nil, err
		}
	}
	if err := d.readRanges(rest); err != nil {
		return nil, err
	}
	if len(d.New)+len(d.Removed)+len(d.Rebuilt)+len(d.Ranges) == 0 && !strings.HasSuffix(text, "\n\n") {
		return nil, fmt.Errorf("%w before it names any image", errCutOff)
	}
	return d, nil
}

// cutSection splits text before its first section heading.
func cutSection(text string) (before, rest string) {
	if i := strings.Index(text, "### "); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

// listTitle returns the title of the section that text begins with, unless that
// is a repository's.
func listTitle(text string) string {
	for _, title := range []string{componentsTitle, gatesTitle, newTitle, removedTitle, rebuiltTitle} {
		if strings.HasPrefix(text, "### "+title) {
			return title
		}
	}
	return ""
}

// readHeader reads the fields of the header, which oc and the controller put in
// different orders.
func (d *document) readHeader(header string) (err error) {
	values := patterns.headerField.Split(header, -1)
	for i, field := range patterns.headerField.FindAllStringSubmatch(header, -1) {
		switch value := strings.TrimSpace(values[i+1]); field[0] {
		case "# ":
			d.to.Version = value
		case "## Changes from ":
			d.from.Version = value
		case "Created: ":
			if d.to.Created, err = time.Parse(time.DateTime+" +0000 UTC", value); err != nil {
				return unexpected(field[0]+value, false)
			}
		case "Image Digest: ":
			if value != "unknown" { // as reldex prints a digest that was lost
				d.to.Digest = strings.Trim(value, "`")
			}
		default:
			d.to.Version, d.to.PromotedFrom = cmp.Or(field[1], d.to.Version), value
		}
	}
	return nil
}

// readList reads the body of a section that is not a repository's. If it is the
// last, the document ends with it.
func (d *document) readList(title, body string, last bool) error {
	if strings.Contains(body, changesFrom) {
		return errJoined
	}
	if title == gatesTitle {
		return d.readGates(body, last)
	}
	if title == componentsTitle {
		body = strings.ReplaceAll(body, "\u00a0", " ") // as copied from a web page
		body = patterns.link.ReplaceAllString(patterns.notice.ReplaceAllString(body, ""), "$1")
	}
	items := strings.Split(body, "* ")
	if len(items) == 1 || strings.TrimSpace(items[0]) != "" {
		return unexpected("### "+title+body, last && len(items) == 1)
	}
	for i, raw := range items[1:] {
		item, final := strings.TrimSpace(raw), last && i == len(items)-2
		if !d.addItem(title, item, final && !strings.HasSuffix(raw, "\n")) {
			return unexpected("* "+item, final)
		}
	}
	return nil
}

// addItem adds an item to the list with that title, if it is well formed. An open
// item is one that nothing follows, not even a line break.
func (d *document) addItem(title, item string, open bool) bool {
	switch title {
	case componentsTitle:
		m := patterns.component.FindStringSubmatch(item)
		if m == nil {
			return false
		}
		d.Components = append(d.Components, release.Component{Name: m[1], From: m[2], Version: m[3]})
	case removedTitle:
		if !patterns.name.MatchString(item) {
			return false
		}
		d.Removed = append(d.Removed, item)
	default:
		m := patterns.image.FindStringSubmatch(item)
		if m == nil {
			return false
		}
		// oc prints a name alone for an image with no valid reference. At the very
		// end of a file, that is more likely to be half of a line.
		isNameAlone := m[1] != "" && !open
		if !isNameAlone && !strings.HasSuffix(item, "`") {
			return false
		}
		list := &d.Rebuilt
		if title == newTitle {
			list = &d.New
		}
		*list = append(*list, index.Image{Name: m[1] + m[2], Source: m[3], Commit: m[4], PullSpec: m[5]})
	}
	return true
}
