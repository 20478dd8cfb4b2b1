package published

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
)

// jsonFile is oc's changelog, or the controller's reply about a release.
type jsonFile struct {
	jsonChangelog
	Name, Phase   string
	ChangeLog     []byte // HTML
	ChangeLogJSON jsonChangelog
}

type jsonChangelog struct {
	From, To      jsonRelease
	Components    []release.Component
	FeatureGates  []jsonGate
	NewImages     []jsonImage
	RemovedImages []jsonImage
	RebuiltImages []jsonImage
	UpdatedImages []jsonRange
	Gaps          []json.RawMessage
}

type jsonRelease struct {
	Name, Digest, PromotedFrom string
	Created                    time.Time
}

type jsonImage struct{ Name, Path, Commit, ImageRef string }

type jsonRange struct {
	Name, FullChangeLog string
	ElidedCommits       int
	Commits             []struct {
		Bugs, Issues     map[string]string // links by id
		Subject, PullURL string
		PullID           int
		CommitDate       time.Time
	}
}

func parseJSON(text []byte) (*document, error) {
	var file jsonFile
	decoder := json.NewDecoder(bytes.NewReader(text))
	switch err := decoder.Decode(&file); {
	case err != nil && !patterns.jsonOpening.Match(text):
		return nil, ErrNotChangelog
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("%w: its JSON is not closed", errCutOff)
	case err != nil:
		return nil, fmt.Errorf("the changelog is damaged: %w", err)
	}
	doc, err := file.document()
	if err == nil && decoder.More() {
		return nil, unexpected(string(text[decoder.InputOffset():]), false)
	}
	return doc, err
}

func (f *jsonFile) document() (*document, error) {
	switch {
	case f.isSet():
		return f.jsonChangelog.document()
	case f.ChangeLogJSON.isSet():
		return f.ChangeLogJSON.document()
	case f.Name != "" && len(f.ChangeLog) > 0:
		doc, err := parseHTML(f.ChangeLog)
		if err != nil {
			return nil, err
		}
		doc.to.Version = cmp.Or(doc.to.Version, f.Name)
		return doc, nil
	case f.lacksEnds(), f.ChangeLogJSON.lacksEnds():
		return nil, errNoEnds
	case f.Name != "" && f.Phase != "":
		return nil, fmt.Errorf("%w: the controller's reply about %.80q holds none", ErrNotChangelog, f.Name)
	}
	return nil, ErrNotChangelog
}

// isSet tells a changelog from other JSON that has a "from" and a "to".
func (c *jsonChangelog) isSet() bool {
	statesMore := c.To.Digest != "" || !c.To.Created.IsZero() || c.listsImages()
	return statesMore && c.From.Name != "" && c.To.Name != ""
}

func (c *jsonChangelog) lacksEnds() bool { return c.listsImages() && !c.isSet() }

func (c *jsonChangelog) listsImages() bool {
	return len(c.NewImages)+len(c.RemovedImages)+len(c.RebuiltImages)+len(c.UpdatedImages) > 0
}

func (c *jsonChangelog) document() (d *document, err error) {
	if len(c.Gaps) > 0 {
		return nil, errGaps
	}
	d = &document{from: c.From.release(), to: c.To.release()}
	d.Components = append(d.Components, c.Components...)
	if d.Gates, err = gateTable(c.FeatureGates); err != nil {
		return nil, err
	}
	d.New, d.Rebuilt = images(c.NewImages), images(c.RebuiltImages)
	for _, image := range c.RemovedImages {
		d.Removed = append(d.Removed, image.Name)
	}
	for _, updated := range c.UpdatedImages {
		r, err := updated.toRange()
		if err != nil {
			return nil, err
		}
		d.Ranges = append(d.Ranges, r)
	}
	return d, nil
}

func (r jsonRelease) release() index.Release {
	return index.Release{
		Summary:      index.Summary{Version: r.Name, Digest: r.Digest, Created: r.Created.UTC()},
		PromotedFrom: r.PromotedFrom,
	}
}

func images(list []jsonImage) (images []index.Image) {
	for _, image := range list {
		if image.ImageRef != "" && !strings.ContainsAny(image.ImageRef, ":/") {
			image.ImageRef = ":" + image.ImageRef
		}
		images = append(images, index.Image{Name: image.Name, Source: image.Path, Commit: image.Commit, PullSpec: image.ImageRef})
	}
	return images
}

// toRange converts a section. For a host other than GitHub, JSON states no
// commits, and the repository only in the links to pull requests.
func (j jsonRange) toRange() (r release.Range, err error) {
	r = release.Range{Images: imageNames(j.Name), Elided: j.ElidedCommits}
	for _, c := range j.Commits {
		r.Entries = append(r.Entries, index.Entry{
			Issues: append(slices.Sorted(maps.Keys(c.Bugs)), slices.Sorted(maps.Keys(c.Issues))...),
			Title:  plainTitle(c.Subject),
			PR:     c.PullID,
			Merged: c.CommitDate.UTC(),
		})
		if i := strings.LastIndex(c.PullURL, "/pull/"); i >= 0 {
			r.Source = c.PullURL[:i]
		}
	}
	if j.FullChangeLog != "" {
		err = setEnds(&r, j.FullChangeLog)
	}
	return r, err
}
