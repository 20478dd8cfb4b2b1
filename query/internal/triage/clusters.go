package triage

import (
	"cmp"
	"maps"
	"slices"

	"github.com/reldex/reldex/query/internal/scan"
)

// A cluster is the rows that have one name in a report's column of clusters.
type cluster struct {
	name string
	// releases are those that it runs, oldest first. It has two while it updates,
	// and none if the index has none of its images.
	releases []int
	// alike are later releases that have the same scanned images, so that it may run one of them instead.
	alike []int
}

// findClusters gives each cluster its releases.
func (r *Result) findClusters(p *payloads, given scan.Image, o Options) error {
	images := map[string]map[string]scan.Image{} // by cluster, and then by their keys
	for _, row := range r.Rows {
		if row.Problem != "" {
			continue
		}
		if images[row.Cluster] == nil {
			images[row.Cluster] = map[string]scan.Image{given.Key(): given}
		}
		images[row.Cluster][row.Image.Key()] = row.Image
	}
	for _, name := range slices.Sorted(maps.Keys(images)) {
		r.clusters = append(r.clusters, &cluster{name: name, releases: []int{o.In}})
	}
	if o.In != NoRelease {
		r.Releases = []int{o.In}
		return nil
	}

	for _, c := range r.clusters {
		if err := c.infer(p, images[c.name], o.Arch); err != nil {
			return err
		}
		r.Releases = append(r.Releases, c.releases...)
	}
	slices.Sort(r.Releases)
	r.Releases = slices.Compact(r.Releases)
	if len(r.clusters) == 0 {
		return nil // with nothing to judge, the release does not matter
	}
	// Where a report is of one release, its user can simply name that.
	only := r.clusters[0]
	isOfOneRelease := len(r.clusters) == 1 && only.name == "" && len(only.releases) == 1
	switch {
	case len(r.Releases) == 0:
		return UnknownReleaseError("the report has no digest of an indexed release's image")
	case isOfOneRelease && len(only.alike) > 0:
		return UnknownReleaseError("its images are in " + p.describe(slices.Concat(only.releases, only.alike)))
	}
	return nil
}

// infer finds a few releases that have all of the cluster's payload images between them.
// An image that was not rebuilt is in many releases, so the rarest images choose first.
func (c *cluster) infer(p *payloads, images map[string]scan.Image, arch string) error {
	keys := slices.Sorted(maps.Keys(images))
	for _, key := range keys {
		if err := p.lookUp(images[key]); err != nil {
			return err
		}
	}
	isOfOtherArch := func(release int) bool {
		own := p.ix.Releases()[release].Arch
		return arch != "" && own != "" && own != arch
	}
	var ofImages [][]int
	for _, key := range keys {
		if releases := slices.DeleteFunc(p.releasesWith(images[key]), isOfOtherArch); len(releases) > 0 {
			ofImages = append(ofImages, releases)
		}
	}
	slices.SortStableFunc(ofImages, func(a, b []int) int { return cmp.Compare(len(a), len(b)) })

	var choices [][]int // the cluster runs one release of each
	for _, releases := range ofImages {
		hasImage := func(release int) bool { return slices.Contains(releases, release) }
		if i := slices.IndexFunc(choices, func(choice []int) bool { return slices.ContainsFunc(choice, hasImage) }); i >= 0 {
			choices[i] = slices.DeleteFunc(choices[i], func(release int) bool { return !hasImage(release) })
		} else {
			choices = append(choices, releases)
		}
	}
	c.releases = nil
	for _, choice := range choices {
		c.releases, c.alike = append(c.releases, choice[0]), append(c.alike, choice[1:]...)
	}
	slices.Sort(c.releases)
	slices.Sort(c.alike)
	return nil
}

// isCertain reports whether the cluster is known to run just one release.
func (c *cluster) isCertain() bool { return len(c.releases) == 1 && len(c.alike) == 0 }
