// Package info prints releases and the differences between them as
// `oc adm release info` does, from what the index holds.
//
// For a release that was read from its image, the output is oc's byte for byte,
// but that changedManifests names files without their content, and that control
// characters are replaced in tables and lists. Of a release known in part, the
// summary shows what is known, and the modes that need more fail with [ErrNotHeld].
package info

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/held"
)

// ErrNotHeld is wrapped by the error for a mode that needs more than the index
// holds of a release. Nothing has been written then.
var ErrNotHeld = errors.New("the index does not hold")

// Options choose what to print. The zero value gives the summary.
type Options struct {
	// Output is empty, json, name, digest, pullspec, or one of jsonpath,
	// jsonpath-as-json, go-template and template with "=" and a template.
	Output string

	// At most one of these may be set. The first three choose the columns of the
	// summary's table of images.
	Commits    bool
	CommitURLs bool
	PullSpecs  bool
	ImageFor   string // print only the pull spec of the image of this name

	Now time.Time // what ages are counted to; the present if zero
}

// Validate fails if the options contradict each other, or if Output is unknown
// or its template does not parse.
func (o Options) Validate() error {
	chosen := slices.DeleteFunc([]bool{o.Commits, o.CommitURLs, o.PullSpecs, o.ImageFor != ""}, func(set bool) bool { return !set })
	switch {
	case len(chosen) > 1:
		return errors.New("choose only one of --commits, --commit-urls, --pullspecs and --image-for")
	case o.ImageFor != "" && o.Output != "":
		return errors.New("--image-for has only one output format: leave out --output")
	case slices.Contains([]string{"", "json", "name", "digest", "pullspec"}, o.Output):
		return nil
	}
	_, err := parseTemplate(o.Output)
	return err
}

// Write prints one release.
func Write(w io.Writer, r *index.Release, o Options) error {
	if err := o.Validate(); err != nil {
		return err
	}
	if err := o.checkHeld(r); err != nil {
		return err
	}
	switch o.Output {
	case "":
		if o.ImageFor != "" {
			return writeImageFor(w, r, o.ImageFor)
		}
		return writeSummary(w, r, o)
	case "name", "digest", "pullspec":
		return writeList(w, r, o.Output)
	}
	doc, err := newDocument(r)
	if err != nil {
		return err
	}
	if o.Output == "json" {
		return writeJSON(w, doc)
	}
	return writeTemplate(w, doc, o.Output)
}

func (o Options) checkHeld(r *index.Release) error {
	switch {
	case o.Output == "name":
		return need(r, r.Form >= release.FormListing, "the names of all images")
	case o.Output == "digest":
		return need(r, held.Digests(r), "the images' digests")
	case o.Output == "pullspec", o.PullSpecs, o.ImageFor != "":
		return need(r, held.PullSpecs(r), "the images' pull specs")
	case o.Output != "":
		return need(r, r.Form >= index.FormReferences, "the image references")
	case o.Commits, o.CommitURLs:
		return need(r, held.Commits(r) || !held.Digests(r), "the images' commits")
	}
	return nil
}

// need fails unless something is held of a release.
func need(r *index.Release, isHeld bool, what string) error {
	if isHeld {
		return nil
	}
	source := "a published changelog"
	if r.Form == release.FormListing {
		source = "a list of its images"
	}
	return fmt.Errorf("%w %s of release %s, which it knows only from %s: "+
		"ingest the release's image, its image-references or the output of `oc adm release info -o json`",
		ErrNotHeld, what, r.Version, source)
}

func writeImageFor(w io.Writer, r *index.Release, name string) error {
	for _, im := range pulled(r) {
		if im.Name == name {
			_, err := fmt.Fprintln(w, printable(im.PullSpec))
			return err
		}
	}
	return fmt.Errorf("release %s has no image named %q", r.Version, name)
}

// writeList prints one field of each image. Images without a digest are left
// out of a list of digests, and named in the error that follows it.
func writeList(w io.Writer, r *index.Release, field string) error {
	var list strings.Builder
	var unpinned []string
	for _, im := range r.Images {
		switch {
		case field == "name":
			list.WriteString(printable(im.Name) + "\n")
		case im.PullSpec == "":
		case field == "pullspec":
			list.WriteString(printable(im.PullSpec) + "\n")
		case im.Digest() == "":
			unpinned = append(unpinned, im.Name)
		default:
			list.WriteString(printable(im.Digest()) + "\n")
		}
	}
	if _, err := io.WriteString(w, list.String()); err != nil || unpinned == nil {
		return err
	}
	return fmt.Errorf("release %s does not name these images by digest: %q", r.Version, unpinned)
}

// pulled returns the images that come from a registry; oc shows no others.
// Forms without pull specs hold only those.
func pulled(r *index.Release) []index.Image {
	if r.Form < index.FormReferences {
		return r.Images
	}
	return slices.DeleteFunc(slices.Clone(r.Images), func(im index.Image) bool { return im.PullSpec == "" })
}
