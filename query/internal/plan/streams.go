package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/query/internal/route"
	"github.com/reldex/reldex/query/internal/subject"
)

// Family returns the family of channels that a cluster on some version means by a channel, which may be "".
func Family(graph *route.Graph, from, channel string) (string, error) {
	family := cmp.Or(update.Family(strings.ToLower(strings.TrimSpace(channel))), "stable")
	known := slices.Concat(graph.Families(), []string{"candidate", "eus", "fast", "stable"})
	isOKD := release.StreamOf(from).Product == "okd" // whose channels have other names
	if !slices.Contains(known, family) && !isOKD {
		known = slices.Compact(slices.Sorted(slices.Values(known)))
		return "", fmt.Errorf("the channel %q is %w: use one of %s", channel, subject.ErrInvalid, strings.Join(known, ", "))
	}
	return family, nil
}

// OwnStream returns the stream in which a cluster finds its next release. A hotfix is left for its stream's releases.
func OwnStream(version string) release.Stream {
	stream := release.StreamOf(version)
	if stream.Build == "hotfix" {
		stream.Build = ""
	}
	return stream
}

// NamedStream returns the stream that a cluster on some version means by a name such as 4.17 or okd-4.17.
func NamedStream(from, name string) release.Stream {
	number, isOKD := strings.CutPrefix(name, "okd-")
	stream, named := OwnStream(from), release.StreamOf(number+".0")
	stream.Major, stream.Minor = named.Major, named.Minor
	if isOKD {
		stream.Product = "okd"
	}
	return stream
}

// LatestStream returns the last stream of a version's product that has a stable release.
func LatestStream(graph *route.Graph, from string) release.Stream {
	latest := OwnStream(from)
	for _, version := range graph.Versions() {
		stream := release.StreamOf(version)
		if stream.Product == latest.Product && route.CompareStreams(stream, latest) > 0 && (index.Summary{Version: version}).Stable() {
			latest = stream
		}
	}
	return latest
}

// ControlPlaneOnly finds the stretches from one even stream to the next. They are
// offered from 4.8 on, and a stretch ends at the last stop in its stream.
func (p *Plan) ControlPlaneOnly() (stretches []update.Edge) {
	for _, first := range p.Route.Hops {
		from := release.StreamOf(first.From)
		isEUS := from.Product == "ocp" && from.Minor%2 == 0 && route.CompareStreams(from, update.StreamOf("eus-4.8")) >= 0
		if !isEUS || release.StreamOf(first.To) == from {
			continue
		}
		next := from
		next.Minor += 2
		for _, last := range slices.Backward(p.Route.Hops) {
			if release.StreamOf(last.To) == next {
				stretches = append(stretches, update.Edge{From: first.From, To: last.To})
				break
			}
		}
	}
	return stretches
}
