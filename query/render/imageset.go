package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v2"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
)

type imageSet struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string
	Mirror     struct {
		Platform struct {
			Architectures []string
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
	platform.Architectures, platform.Graph = []string{r.Arch}, index.StreamOf(r.To).Product == "ocp"
	for _, hop := range r.Hops {
		name, last := channelOf(hop, r.Channel), len(platform.Channels)-1
		if last >= 0 && platform.Channels[last].Name == name { // oc-mirror takes each channel once
			platform.Channels[last].MaxVersion, platform.Channels[last].ShortestPath = hop.To, true
			continue
		}
		platform.Channels = append(platform.Channels, imageSetChannel{Name: name, Type: index.StreamOf(hop.To).Product, MinVersion: hop.To, MaxVersion: hop.To})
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
	_, err = io.WriteString(w, comment+string(text))
	return err
}

// channelOf returns the channel to mirror a hop's release from: that of its own
// stream. Only even streams have an eus channel, so the stable one stands in for an odd one's.
func channelOf(hop query.Hop, family string) string {
	stream := index.StreamOf(hop.To)
	if stream.Product == "okd" {
		return cmp.Or(hop.Channel, "stable-scos-4")
	}
	if family == "eus" && stream.Minor%2 == 1 {
		family = "stable"
	}
	return fmt.Sprintf("%s-%d.%d", family, stream.Major, stream.Minor)
}
