package info

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/component"
)

// document is a release under `-o json`, and what templates are applied to.
type document struct {
	Image           string                    `json:"image"`
	Digest          string                    `json:"digest"`
	ContentDigest   string                    `json:"contentDigest"`
	ListDigest      string                    `json:"listDigest"`
	Config          json.RawMessage           `json:"config"`
	Metadata        json.RawMessage           `json:"metadata"`
	References      imageStream               `json:"references"`
	Versions        *struct{}                 `json:"versions"` // oc leaves it null
	DisplayVersions map[string]displayVersion `json:"displayVersions"`
	VersionsTags    map[string]string         `json:"versionsTags"`
	Images          *struct{}                 `json:"images"` // oc fills it from the components' registry
	Warnings        []string                  `json:"warnings"`
}

// imageStream is image-references, opened just far enough to put its tags back.
type imageStream struct {
	Kind       string          `json:"kind"`
	APIVersion string          `json:"apiVersion"`
	Metadata   json.RawMessage `json:"metadata"`
	Spec       struct {
		LookupPolicy json.RawMessage   `json:"lookupPolicy"`
		Repository   string            `json:"dockerImageRepository,omitempty"`
		Tags         []json.RawMessage `json:"tags,omitempty"`
	} `json:"spec"`
	Status json.RawMessage `json:"status"`
}

type displayVersion struct{ Version, DisplayName string }

func newDocument(r *index.Release) (*document, error) {
	doc := &document{
		Image: r.Location, Digest: r.Digest, ContentDigest: r.Digest, ListDigest: r.ListDigest,
		Config: orNull(r.Config), Metadata: orNull(r.Metadata), VersionsTags: component.Images(r.Images),
	}
	if err := decodeStored(r.References, &doc.References); err != nil {
		return nil, fmt.Errorf("release %s: %w", r.Version, err)
	}
	for _, im := range r.Images {
		doc.References.Spec.Tags = append(doc.References.Spec.Tags, orNull(im.Tag))
	}
	versions, warnings := component.Versions(r.Images)
	if len(versions) > 0 {
		doc.DisplayVersions = make(map[string]displayVersion, len(versions))
	}
	for _, v := range versions {
		doc.DisplayVersions[v.Key] = displayVersion{v.Version, v.DisplayName}
	}
	doc.Warnings = warnings
	return doc, nil
}

// orNull makes an empty message nil, for only that encodes.
func orNull(message json.RawMessage) json.RawMessage {
	if len(message) == 0 {
		return nil
	}
	return message
}

// diffDocument is the difference between two releases under `-o json`.
type diffDocument struct {
	From      *document               `json:"from"`
	To        *document               `json:"to"`
	Images    map[string]imageDiff    `json:"changedImages"`
	Manifests map[string]manifestDiff `json:"changedManifests"`
}

type imageDiff struct {
	Name string          `json:"name"`
	From json.RawMessage `json:"from"`
	To   json.RawMessage `json:"to"`
}

type manifestDiff struct {
	Filename string  `json:"filename"`
	From     *string `json:"from"`
	To       *string `json:"to"`
}

func writeDiffJSON(w io.Writer, from, to *index.Release) error {
	fromDoc, fromErr := newDocument(from)
	toDoc, toErr := newDocument(to)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	doc := &diffDocument{From: fromDoc, To: toDoc, Images: map[string]imageDiff{}}
	for _, c := range changedImages(from, to) {
		doc.Images[c.name()] = imageDiff{Name: c.name(), From: orNull(c.from.Tag), To: orNull(c.to.Tag)}
	}
	if min(from.Form, to.Form) >= release.FormManifests {
		doc.Manifests = changedManifests(manifests(from), manifests(to))
	}
	return writeJSON(w, doc)
}

// changedManifests compares two releases' checksums, by file name.
func changedManifests(from, to map[string]uint64) map[string]manifestDiff {
	diffs, present := map[string]manifestDiff{}, new("")
	for name := range from {
		diffs[name] = manifestDiff{Filename: name, From: present}
	}
	for name, sum := range to {
		if old, ok := from[name]; ok && old == sum {
			delete(diffs, name)
		} else {
			diffs[name] = manifestDiff{Filename: name, From: diffs[name].From, To: present}
		}
	}
	return diffs
}

func writeJSON[T *document | *diffDocument](w io.Writer, doc T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(doc)
}
