package info

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/reldex/reldex/index"
)

// facts is a release with the parts of its stored JSON that text output shows.
type facts struct {
	*index.Release
	config struct {
		Created      time.Time
		OS           string
		Architecture string
	}
	metadata *metadata // nil if the release has none
}

type metadata struct {
	Version  string
	Previous []string
	Metadata map[string]any // free-form
}

func newFacts(r *index.Release) (*facts, error) {
	f := &facts{Release: r}
	f.config.Created, f.config.Architecture = r.Created, r.Arch
	if err := cmp.Or(decodeStored(r.Config, &f.config), decodeStored(r.Metadata, &f.metadata)); err != nil {
		return nil, fmt.Errorf("release %s: %w", r.Version, err)
	}
	return f, nil
}

// decodeStored leaves v as it is if the release does not hold the document.
func decodeStored(document json.RawMessage, v any) error {
	if len(document) == 0 {
		return nil
	}
	return json.Unmarshal(document, v)
}

// platform returns OS/ARCH, or "" if nothing is known of it.
func (f *facts) platform() string {
	if len(f.Config) == 0 && f.Arch == "" {
		return ""
	}
	platform := cmp.Or(f.config.OS, "unknown") + "/" + cmp.Or(f.config.Architecture, "unknown")
	if f.ListDigest != "" {
		return "multi (" + platform + ")"
	}
	return platform
}

// age returns the time since the release's creation, in its largest whole unit.
func (f *facts) age(now time.Time) string {
	const day, year = 24 * time.Hour, 365 * 24 * time.Hour
	switch age := now.Sub(f.config.Created); {
	case f.config.Created.IsZero():
		return unknown
	case age <= -2*time.Second: // more than clocks differ by
		return "<invalid>"
	case age < time.Minute:
		return fmt.Sprintf("%ds", max(age, 0)/time.Second)
	case age < time.Hour:
		return fmt.Sprintf("%dm", age/time.Minute)
	case age < day:
		return fmt.Sprintf("%dh", age/time.Hour)
	case age < year:
		return fmt.Sprintf("%dd", age/day)
	default:
		return fmt.Sprintf("%dy", age/year)
	}
}
