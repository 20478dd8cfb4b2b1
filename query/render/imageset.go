package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v2"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
)

type imageSet struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string
	Mirror     struct {
		Platform struct {
			Architectures []string `yaml:",omitempty"`
			Graph         bool
			Channels      []imageSetChannel
		}
	}
}

type imageSetChannel struct {
	Name         string
	Type         string
	MinVersion   string `yaml:"minVersion"`
	MaxVersion   string `yaml:"maxVersion"`
	ShortestPath bool   `yaml:"shortestPath,omitempty"`
}

// ImageSet writes the configuration with which oc-mirror v2 mirrors the releases
// that the route leads to, and the graph data. Each is pinned: to leave the choice
// to oc-mirror would give another route once the graph has moved on.
func ImageSet(w io.Writer, r *query.Upgrade) error {
	if len(r.Hops) == 0 {
		return fmt.Errorf("an image set for a plan with no hops is %w", query.ErrInvalid)
	}
	comment := fmt.Sprintf("# The route: %s → %s\n# The mirror must also keep %[1]s.\n", document.Printable(r.From), document.Printable(strings.Join(stopsOf(r.Hops), " → ")))
	return writeImageSet(w, comment, mirrored{r.Hops, r.Channel, []string{r.Arch}, true})
}

// ToMirror returns the versions that a fleet's routes lead to, oldest first.
func ToMirror(r *query.FleetReport) []string { return stopsOf(mirroredOf(r).hops) }

// FleetImageSet is [ImageSet] for the routes of all of a fleet's clusters. It fails if there are none.
func FleetImageSet(w io.Writer, r *query.FleetReport) error {
	m := mirroredOf(r)
	if len(m.hops) == 0 {
		return fmt.Errorf("an image set for a fleet with no release to take is %w", query.ErrInvalid)
	}
	comment := fmt.Sprintf("# The releases to take: %s\n# The mirror must also keep those that the clusters run.\n", document.Printable(strings.Join(stopsOf(m.hops), ", ")))
	return writeImageSet(w, comment, m)
}

// mirrored is what an image set is to have.
type mirrored struct {
	hops       []query.Hop // in the order of their ends
	family     string
	arches     []string
	isOneRoute bool
}

func mirroredOf(r *query.FleetReport) (m mirrored) {
	for _, c := range r.Clusters {
		if len(c.Route) > 0 {
			m.hops, m.arches, m.family = append(m.hops, c.Route...), append(m.arches, c.Arch), widerFamily(cmp.Or(m.family, c.Channel), c.Channel)
		}
	}
	slices.SortFunc(m.hops, func(a, b query.Hop) int { return release.CompareVersions(a.To, b.To) })
	m.hops = slices.CompactFunc(m.hops, func(a, b query.Hop) bool { return a.To == b.To })
	m.arches = slices.Compact(slices.Sorted(slices.Values(m.arches)))
	return m
}

// widerFamily returns a family of channels that has the releases of two.
func widerFamily(a, b string) string {
	switch {
	case a == b:
		return a
	case a == "candidate" || b == "candidate":
		return "candidate"
	}
	return "fast"
}

func stopsOf(hops []query.Hop) (stops []string) {
	for _, hop := range hops {
		stops = append(stops, hop.To)
	}
	return stops
}

func writeImageSet(w io.Writer, comment string, m mirrored) error {
	set := imageSet{APIVersion: "mirror.openshift.io/v2alpha1", Kind: "ImageSetConfiguration"}
	platform := &set.Mirror.Platform
	platform.Graph = slices.ContainsFunc(m.hops, func(hop query.Hop) bool { return release.StreamOf(hop.To).Product == "ocp" })
	// The key is deprecated, and amd64 is the default. Its successor, platforms, mirrors the
	// multi-architecture payload, which is another release than the plan's.
	if !slices.Equal(m.arches, []string{"amd64"}) {
		platform.Architectures = m.arches
	}
	family := m.familyToMirror()
	for _, hop := range m.hops {
		name, last := channelOf(hop, family), len(platform.Channels)-1
		if last >= 0 && platform.Channels[last].Name == name { // oc-mirror takes each channel once
			platform.Channels[last].MaxVersion, platform.Channels[last].ShortestPath = hop.To, m.isOneRoute
			continue
		}
		platform.Channels = append(platform.Channels, imageSetChannel{Name: name, Type: release.StreamOf(hop.To).Product, MinVersion: hop.To, MaxVersion: hop.To})
	}
	text, err := yaml.Marshal(set)
	if err != nil {
		return err
	}
	if !m.isOneRoute && len(platform.Channels) < len(m.hops) {
		comment += "# oc-mirror takes one range of each channel, so it also mirrors the releases between those of one stream.\n"
	}
	if len(platform.Channels) > 1 {
		comment += "# oc-mirror may add a channel's newest release, to join it to the next channel.\n"
	}
	if family != m.family {
		comment += "# oc-mirror cannot join eus channels, so these name the same releases in fast. The cluster keeps its channel.\n"
	}
	if len(platform.Architectures) > 0 {
		comment += "# oc-mirror warns that architectures is deprecated, but has no other key for this architecture's payload.\n"
	}
	_, err = io.WriteString(w, comment+string(text))
	return err
}

// familyToMirror returns the family of channels, or fast in the place of eus. Odd streams
// have no eus channel, yet oc-mirror asks for eus-4.17 to join eus-4.16 to the next. Nor will
// stable do: it stops growing when a stream enters extended support. fast has every release of both.
func (m mirrored) familyToMirror() string {
	first, last := release.StreamOf(m.hops[0].To), release.StreamOf(m.hops[len(m.hops)-1].To)
	needsOddStream := first != last || last.Minor%2 == 1
	if m.family == "eus" && needsOddStream {
		return "fast"
	}
	return m.family
}

// channelOf returns the channel to mirror a hop's release from: that of its own stream.
func channelOf(hop query.Hop, family string) string {
	stream := release.StreamOf(hop.To)
	if stream.Product == "okd" {
		return cmp.Or(hop.Channel, "stable-scos-4")
	}
	return fmt.Sprintf("%s-%d.%d", family, stream.Major, stream.Minor)
}
