// Package published reads the changelogs that oc and the release controller
// publish, for the releases of which nothing else is left.
//
// The forms share one grammar, that of oc's Markdown. It does not depend on line
// breaks, which pasting loses, and HTML is first turned back into the Markdown
// that it was rendered from. JSON holds the same links in fields of their own.
//
// No form but JSON and a whole web page marks its end, so a file that is cut
// between two sections, or between two images of a list, passes for a whole one.
package published

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
)

// ErrNotChangelog reports a file of some other kind, as opposed to a damaged changelog.
var ErrNotChangelog = errors.New("not a changelog of oc or the release controller")

var (
	errCutOff = errors.New("the changelog is cut off")
	errGaps   = errors.New("the changelog is incomplete, for it lists gaps: ingest the releases themselves, or a changelog without gaps")
	errJoined = errors.New("another changelog begins within this one: save each to a file of its own")
	errNoEnds = errors.New(`the changelog's JSON has no "from" and "to" that name its two releases: save the whole output of oc or the release controller`)
	errNoName = errors.New(`the changelog does not name the release that it leads to: ` +
		`save its whole page or its JSON, or begin the Markdown with the line "# VERSION"`)
)

// Parse reads a changelog in Markdown, HTML or JSON, given as UTF-8 with LF line
// ends. The releases hold only what it states, and the images that it names;
// to.Changelogs holds the changelog itself.
func Parse(text []byte) (from, to *index.Release, err error) {
	var doc *document
	text = bytes.TrimLeftFunc(text, unicode.IsSpace)
	switch {
	case bytes.HasPrefix(text, []byte("{")):
		doc, err = parseJSON(text)
	case bytes.HasPrefix(text, []byte("<")):
		doc, err = parseHTML(text)
	default:
		doc, err = parseMarkdown(string(text))
	}
	if err != nil {
		return nil, nil, err
	}
	return doc.releases()
}

// A document is what a changelog states, whatever its form.
type document struct {
	from, to index.Release
	release.Changelog
}

// releases derives the two ends of the changelog from its sections.
func (d *document) releases() (from, to *index.Release, err error) {
	from, to = &d.from, &d.to
	if to.Version == "" {
		return nil, nil, errNoName
	}
	to.Images = slices.Concat(d.New, d.Rebuilt)
	for _, image := range d.Rebuilt {
		image.PullSpec = ""
		from.Images = append(from.Images, image)
	}
	for _, r := range d.Ranges {
		for _, name := range r.Images {
			from.Images = append(from.Images, index.Image{Name: name, Source: r.Source, Commit: r.From})
			to.Images = append(to.Images, index.Image{Name: name, Source: r.Source, Commit: r.To})
		}
	}
	for _, end := range []*index.Release{from, to} {
		end.Form = release.FormChangelog
		slices.SortFunc(end.Images, func(a, b index.Image) int { return strings.Compare(a.Name, b.Name) })
		if err := check(end); err != nil {
			return nil, nil, fmt.Errorf("the changelog is damaged: %w", err)
		}
	}
	d.From = from.Version
	to.Changelogs = []release.Changelog{d.Changelog}
	return from, to, nil
}

// check vets the names that a release, with its images sorted, is filed under.
func check(release *index.Release) error {
	if !patterns.name.MatchString(release.Version) {
		return fmt.Errorf("%.80q is no release's name", release.Version)
	}
	if release.Digest != "" && !patterns.digest.MatchString(release.Digest) {
		return fmt.Errorf("%.80q is no digest", release.Digest)
	}
	for i, image := range release.Images {
		if !patterns.name.MatchString(image.Name) {
			return fmt.Errorf("%.80q is no image's name", image.Name)
		}
		if i > 0 && image.Name == release.Images[i-1].Name {
			return fmt.Errorf("it lists the image %s twice", image.Name)
		}
	}
	return nil
}

// unexpected reports text that the grammar has no place for. At the very end of
// a document, that is half of something.
func unexpected(text string, last bool) error {
	if strings.Contains(text, changesFrom) {
		return errJoined
	}
	if last {
		return fmt.Errorf("%w in the middle of %.80q", errCutOff, text)
	}
	return fmt.Errorf("the changelog is damaged at %.80q", text)
}
