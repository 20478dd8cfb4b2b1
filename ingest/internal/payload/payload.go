// Package payload turns an OpenShift release payload into an [index.Release],
// from whichever form it is in: the release image, its extracted manifests, or
// text that oc printed about it.
//
// The JSON that a release keeps is decoded and encoded again, so it has oc's
// fields in oc's order however the source spelled it, and equal payloads give
// equal releases. Payloads are untrusted: every reader here stops at a limit.
package payload

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
)

// ErrNotRelease is wrapped by the errors for an image, a directory or a text
// that is something else, as opposed to a release that is damaged.
var ErrNotRelease = errors.New("not a release")

// architectureKey is where a payload states the architectures that it serves.
const architectureKey = "release.openshift.io/architecture"

// metadata is the file release-metadata.
type metadata struct {
	Kind     string         `json:"kind"`
	Version  string         `json:"version"`
	Previous []string       `json:"previous"`
	Next     []string       `json:"next,omitempty"`
	Metadata map[string]any `json:"metadata,omitempty"` // free-form
}

// text returns a free-form value, if it is a string.
func (m *metadata) text(key string) string {
	s, _ := m.Metadata[key].(string)
	return s
}

// parts are the documents that describe a release. Any may be absent.
type parts struct {
	References *imageStream `json:"references"`
	Metadata   *metadata    `json:"metadata"`
	Config     *imageConfig `json:"config"`
}

// release combines the parts. Where they disagree on the version, the metadata
// wins over the image stream, and that over fallback.
func (p parts) release(form release.Form, fallback string) (r *index.Release, err error) {
	r = &index.Release{Summary: index.Summary{Version: strings.TrimSpace(fallback), Form: form}}
	if c := p.Config; c != nil {
		r.Created = c.Created.UTC()
		r.Arch, _ = release.ParseArch(c.Architecture)
		r.Arch = cmp.Or(r.Arch, c.Architecture)
		if r.Config, err = json.Marshal(c); err != nil {
			return nil, fmt.Errorf("image configuration: %w", err)
		}
	}
	if p.References != nil {
		if err := p.References.addTo(r); err != nil {
			return nil, fmt.Errorf("%s: %w", referencesFile, err)
		}
	}
	if m := p.Metadata; m != nil {
		r.Version = cmp.Or(strings.TrimSpace(m.Version), r.Version)
		r.Errata = m.text("url")
		stateArch(r, m.text(architectureKey))
		if r.Metadata, err = json.Marshal(m); err != nil {
			return nil, fmt.Errorf("%s: %w", metadataFile, err)
		}
	}
	if r.Version == "" {
		return nil, errors.New("the release states no version")
	}
	if err := cmp.Or(checkName("version", r.Version), checkName("architecture", r.Arch)); err != nil {
		return nil, err
	}
	return r, nil
}

// stateArch records the architecture that a payload claims, if its image states
// none. Only "multi" overrides the image's, for no one image can say that.
func stateArch(r *index.Release, claim string) {
	arch, _ := release.ParseArch(claim)
	if r.Arch == "" || arch == "multi" {
		r.Arch = arch
	}
}

// checkName refuses a name that could not serve as a key or be printed.
func checkName(what, name string) error {
	switch {
	case len(name) > maxNameSize:
		return fmt.Errorf("the %s %.40q… is longer than the limit of %d bytes", what, name, maxNameSize)
	case strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("the %s %q has control characters", what, name)
	}
	return nil
}
