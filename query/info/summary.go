package info

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/blang/semver/v4"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/component"
	"github.com/reldex/reldex/query/internal/held"
)

func writeSummary(w io.Writer, r *index.Release, o Options) error {
	f, err := newFacts(r)
	if err != nil {
		return err
	}
	t := newTable(1)
	addIdentity(t, f)
	if f.metadata != nil {
		addMetadata(t, f.metadata)
	}
	versions, warnings := component.Versions(r.Images)
	if len(versions) > 0 {
		t.section("Component Versions:")
	}
	for _, v := range versions {
		t.row("  "+v.Key, v.Version, v.DisplayName)
	}
	addImages(t, r, o)
	if len(warnings) > 0 {
		t.section("Warnings:")
	}
	for _, warning := range warnings {
		t.row("* " + warning)
	}
	t.row()
	_, err = io.WriteString(w, t.String())
	return err
}

// addIdentity leaves out each line that the release's form cannot fill.
func addIdentity(t *table, f *facts) {
	t.row("Name:", f.Version)
	if f.PullDigest() != "" {
		t.row("Digest:", f.PullDigest())
	}
	if created := f.config.Created; !created.IsZero() {
		t.row("Created:", created.UTC().Format(time.RFC3339))
	}
	if platform := f.platform(); platform != "" {
		t.row("OS/Arch:", platform)
	}
	if f.Form >= release.FormManifests {
		n := len(manifests(f.Release))
		t.row("Manifests:", strconv.Itoa(n))
		if others := len(f.Files) - n; others > 0 {
			t.row("Metadata files:", strconv.Itoa(others))
		}
	}
	if f.Location != "" && f.PullDigest() != "" {
		t.row()
		t.row("Pull From:", repository(f.Location)+"@"+f.PullDigest())
	}
}

// manifests returns the checksums, by name, of the files that a cluster applies.
func manifests(r *index.Release) map[string]uint64 {
	sums := make(map[string]uint64, len(r.Files))
	for _, file := range r.Files {
		switch path.Ext(file.Name) {
		case ".yaml", ".yml", ".json":
			sums[file.Name] = file.Sum
		}
	}
	return sums
}

// repository returns a pull spec less its tag and digest.
func repository(pullSpec string) string {
	name, _, _ := strings.Cut(pullSpec, "@")
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		return name[:colon]
	}
	return name
}

func addMetadata(t *table, m *metadata) {
	t.section("Release Metadata:")
	t.row("  Version:", m.Version)
	t.row("  Upgrades:", cmp.Or(strings.Join(sortVersions(m.Previous), ", "), "<none>"))
	t.row("  Metadata:")
	for _, key := range slices.Sorted(maps.Keys(m.Metadata)) {
		if value := m.Metadata[key]; !isEmpty(value) {
			t.row("    "+key+":", fmt.Sprint(value))
		}
	}
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return value == ""
}

// sortVersions returns the names in semantic order, or as they are if one of
// them is no version.
func sortVersions(names []string) []string {
	versions := make(map[string]semver.Version, len(names))
	for _, name := range names {
		version, err := semver.Parse(name)
		if err != nil {
			return names
		}
		versions[name] = version
	}
	return slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return versions[a].Compare(versions[b]) })
}

// addImages shows commits in place of digests that the release's form lacks.
func addImages(t *table, r *index.Release, o Options) {
	if r.Form == release.FormChangelog {
		t.section("Images (only those that its changelog names):")
	} else {
		t.section("Images:")
	}
	switch images := pulled(r); {
	case o.CommitURLs:
		t.row("  NAME", "URL", "")
		for _, im := range images {
			t.row("  "+im.Name, summaryLink(im))
		}
	case o.Commits, !held.Digests(r):
		t.row("  NAME", "REPO", "COMMIT", "")
		for _, im := range images {
			t.row("  "+im.Name, im.Source, im.Commit)
		}
	case o.PullSpecs:
		t.row("  NAME", "PULL SPEC")
		for _, im := range images {
			t.row("  "+im.Name, im.PullSpec)
		}
	default:
		t.row("  NAME", "DIGEST")
		for _, im := range images {
			t.row("  "+im.Name, identity(im))
		}
	}
}

// identity returns an image's digest, or its pull spec if that has none.
func identity(im index.Image) string { return cmp.Or(im.Digest(), im.PullSpec) }
