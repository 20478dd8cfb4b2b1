package render

import (
	"cmp"
	"fmt"
	"io"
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
	set := imageSet{APIVersion: "mirror.openshift.io/v2alpha1", Kind: "ImageSetConfiguration"}
	platform := &set.Mirror.Platform
	platform.Graph = release.StreamOf(r.To).Product == "ocp"
	// The key is deprecated, and amd64 is the default. Its successor, platforms, mirrors the
	// multi-architecture payload, which is another release than the plan's.
	if r.Arch != "amd64" {
		platform.Architectures = []string{r.Arch}
	}
	family := familyToMirror(r)
	for _, hop := range r.Hops {
		name, last := channelOf(hop, family), len(platform.Channels)-1
		if last >= 0 && platform.Channels[last].Name == name { // oc-mirror takes each channel once
			platform.Channels[last].MaxVersion, platform.Channels[last].ShortestPath = hop.To, true
			continue
		}
		platform.Channels = append(platform.Channels, imageSetChannel{Name: name, Type: release.StreamOf(hop.To).Product, MinVersion: hop.To, MaxVersion: hop.To})
	}
	text, err := yaml.Marshal(set)
	if err != nil {
		return err
	}
	var stops []string
	for _, hop := range r.Hops {
		stops = append(stops, hop.To)
	}
	comment := fmt.Sprintf("# The route: %s\n# The mirror must also keep %s.\n", document.Printable(r.From+" → "+strings.Join(stops, " → ")), document.Printable(r.From))
	if len(platform.Channels) > 1 {
		comment += "# oc-mirror may add a channel's newest release, to join it to the next channel.\n"
	}
	if family != r.Channel {
		comment += "# oc-mirror cannot join eus channels, so these name the same releases in fast. The cluster keeps its channel.\n"
	}
	if len(platform.Architectures) > 0 {
		comment += "# oc-mirror warns that architectures is deprecated, but has no other key for this architecture's payload.\n"
	}
	_, err = io.WriteString(w, comment+string(text))
	return err
}

// familyToMirror returns the plan's family of channels, or fast in the place of eus. Odd streams
// have no eus channel, yet oc-mirror asks for eus-4.17 to join eus-4.16 to the next. Nor will
// stable do: it stops growing when a stream enters extended support. fast has every release of both.
func familyToMirror(r *query.Upgrade) string {
	first, last := release.StreamOf(r.Hops[0].To), release.StreamOf(r.Hops[len(r.Hops)-1].To)
	needsOddStream := first != last || last.Minor%2 == 1
	if r.Channel == "eus" && needsOddStream {
		return "fast"
	}
	return r.Channel
}

// channelOf returns the channel to mirror a hop's release from: that of its own stream.
func channelOf(hop query.Hop, family string) string {
	stream := release.StreamOf(hop.To)
	if stream.Product == "okd" {
		return cmp.Or(hop.Channel, "stable-scos-4")
	}
	return fmt.Sprintf("%s-%d.%d", family, stream.Major, stream.Minor)
}
