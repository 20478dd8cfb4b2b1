package ingest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/index/update"
)

// Selection says where to look for releases, and which to take.
type Selection struct {
	// Repository is HOST/REPOSITORY. Without Graph, its tags are the releases.
	// With it, the graph's releases are taken from there, by digest.
	Repository string
	// Graph is the URL of an update graph, or a file saved from one.
	Graph    string
	Channels []string

	Versions release.Versions
	// Arches keeps these architectures. If it is empty, that is all of a
	// repository's, and amd64 of a graph.
	Arches []string
}

// Candidate is a release that can be backfilled.
type Candidate struct {
	Version   string `json:"version"`
	Arch      string `json:"arch,omitempty"` // empty if the tag or the graph does not say
	Reference string `json:"reference"`
}

// Survey lists the releases that a selection has, stream by stream and oldest first. It downloads
// none of them. It also returns the update graphs that it read, with their edges and risks. A
// [Backfill] keeps those if they are among its options.
func Survey(ctx context.Context, s Selection, o Options) (found []Candidate, graphs []*update.Graph, err error) {
	arches := make([]string, len(s.Arches))
	for i, name := range s.Arches {
		arch, ok := release.ParseArch(name)
		if !ok {
			return nil, nil, badArch(name)
		}
		arches[i] = arch
	}
	needsGraph := s.Repository == "" || len(s.Channels) > 0
	if needsGraph && s.Graph == "" {
		return nil, nil, fmt.Errorf("%w: name a repository, or a graph and its channels", ErrOptions)
	}
	n, err := newNetwork(o, nil)
	if err != nil {
		return nil, nil, err
	}
	defer n.http.CloseIdleConnections()
	s.Repository = strings.TrimPrefix(s.Repository, "docker://")
	if s.Graph != "" {
		found, graphs, err = n.inGraph(ctx, s, arches)
	} else {
		found, err = n.inTags(ctx, s.Repository, arches)
	}
	found = slices.DeleteFunc(found, func(c Candidate) bool { return !s.Versions.Has(c.Version) })
	slices.SortFunc(found, func(a, b Candidate) int {
		return cmp.Or(release.CompareVersions(a.Version, b.Version), strings.Compare(a.Reference, b.Reference))
	})
	return slices.CompactFunc(found, func(a, b Candidate) bool { return a.Reference == b.Reference }), graphs, err
}

func (n *network) inTags(ctx context.Context, repository string, arches []string) (found []Candidate, err error) {
	tags, err := n.registry.Tags(ctx, repository)
	if err != nil {
		return nil, fmt.Errorf("list the tags of %s: %w", repository, err)
	}
	for _, tag := range tags {
		version, arch, ok := release.ParseTag(tag)
		if !ok {
			continue
		}
		if arch == "" && len(found) > 0 && isComponentOf(found[len(found)-1].Version, tag) {
			continue
		}
		for part := range strings.SplitSeq(version, "-") { // a nightly has it in its name
			if named, ok := release.ParseArch(part); ok {
				arch = cmp.Or(arch, named)
			}
		}
		found = append(found, Candidate{version, arch, repository + ":" + tag})
	}
	return slices.DeleteFunc(found, func(c Candidate) bool {
		return len(arches) > 0 && !slices.Contains(arches, cmp.Or(c.Arch, "amd64"))
	}), nil
}

// isComponentOf reports whether a tag is that of a pre-release's component, which
// looks like a version itself: 4.12.0-rc.1-rhel-coreos-8 belongs to 4.12.0-rc.1.
func isComponentOf(version, tag string) bool {
	return strings.Contains(version, "-") && strings.HasPrefix(tag, version+"-")
}

func (n *network) inGraph(ctx context.Context, s Selection, arches []string) (found []Candidate, graphs []*update.Graph, err error) {
	if len(arches) == 0 {
		arches = []string{""}
	}
	for _, arch := range arches {
		replies, err := n.registry.Graphs(ctx, s.Graph, s.Channels, arch)
		if err != nil {
			return nil, nil, err
		}
		for _, reply := range replies {
			// A file is of one architecture, which is taken to be the first that is asked for.
			g := reply.Graph(reply.Channel, cmp.Or(reply.Arch, arches[0], "amd64"))
			g.Date, graphs = reply.Date, append(graphs, g)
		}
		for _, node := range n.registry.Nodes(replies) {
			if _, digest, ok := strings.Cut(node.Payload, "@"); ok && s.Repository != "" {
				node.Payload = s.Repository + "@" + digest
			}
			found = append(found, Candidate{node.Version, arch, node.Payload})
		}
	}
	return found, graphs, nil
}

// Backfill adds the releases that [Survey] found, newest first. Of one that is
// in the index it asks only whether the tag has moved. It refreshes the branches of every
// repository that they name, and tries their gaps again. It also brings the feeds of
// the options up to date, for which there need be no candidates.
func Backfill(ctx context.Context, w *index.Writer, candidates []Candidate, o Options) (*Report, error) {
	if err := checkFeeds(o.Feeds); err != nil {
		return nil, err
	}
	return start(ctx, w, o, true, len(candidates), func(ctx context.Context, r *run) {
		r.keepGraphs()
		r.updateFeeds(ctx)
		for _, candidate := range slices.Backward(candidates) {
			if ctx.Err() == nil {
				r.pull(ctx, candidate.Reference, candidate.Version)
			}
		}
	})
}
