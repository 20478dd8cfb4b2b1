package query

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/naming"
	"github.com/reldex/reldex/query/internal/vuln"
)

// ModuleOptions are the settings of [Modules] and [ModulesDiff].
type ModuleOptions struct {
	Images []string // only these, by name or pattern
	Arch   string
}

// ModuleListing is the answer of [Modules] and [ModulesDiff].
type ModuleListing struct {
	From   *Release       `json:"from,omitempty"`
	To     Release        `json:"to"`
	Images []ImageModules `json:"images"`
	Gaps   []Gap          `json:"gaps,omitempty"`
}

// ImageModules is the Go modules of an image, or those of them that changed.
type ImageModules struct {
	Image   string   `json:"image"`
	Modules []Module `json:"modules"`
	Note    string   `json:"note,omitempty"` // why they may not be all
}

// Module is a Go module that an image is built with.
type Module struct {
	Path      string `json:"path"`
	Directory string `json:"directory,omitempty"` // of the module that needs it, unless that is the root
	// Version is the one that is built, or what replaces the module, as in
	// "=> example.com/fork v1.2.0". In a difference it is empty for a module that went.
	Version string `json:"version,omitempty"`
	Was     string `json:"was,omitempty"` // in a difference, unless the module is new
}

// Modules lists the Go modules that a release's images are built with.
func Modules(ix *index.Index, release string, o ModuleOptions) (*ModuleListing, error) {
	position, err := Find(ix, release, o.Arch)
	if err != nil {
		return nil, err
	}
	keep, err := naming.IndexedImages(ix, o.Images)
	if err != nil {
		return nil, err
	}
	listing, _, err := modulesOf(ix, position, keep)
	return listing, err
}

// modulesOf also returns the images whose modules were not collected.
func modulesOf(ix *index.Index, position int, keep func(string) bool) (_ *ModuleListing, unknown map[string]bool, err error) {
	r, err := ix.Release(position)
	if err != nil {
		return nil, nil, err
	}
	listing, unknown := &ModuleListing{To: Describe(ix, position), Images: []ImageModules{}, Gaps: partialGaps(r)}, map[string]bool{}
	var gaps uncollected
	for _, image := range r.Images {
		leftOut := keep != nil && !keep(image.Name)
		if leftOut || image.Commit == "" {
			continue
		}
		list, err := ix.Modules(image.Repo(), image.Commit)
		if err != nil {
			return nil, nil, err
		}
		own, blind := ImageModules{Image: image.Name, Modules: []Module{}}, vuln.BlindSpot(image.Repo(), list)
		if blind.Uncollected != "" {
			unknown[image.Name] = true
			gaps.add(ix, position, []vuln.Finding{{Image: image.Name, Claim: blind}})
			continue
		}
		own.Note = blind.Why
		for _, main := range cmp.Or(list, &fact.ModuleList{}).MainsOf(image.Name) {
			own.add(main)
		}
		if len(own.Modules) > 0 || own.Note != "" {
			listing.Images = append(listing.Images, own)
		}
	}
	listing.Gaps = append(listing.Gaps, gaps...)
	return listing, unknown, nil
}

func (im *ImageModules) add(main fact.MainModule) {
	for _, m := range main.Modules {
		if main.LeavesOut(m) {
			continue // it only takes part in choosing versions
		}
		version := cmp.Or(m.ShippedVersion(), strings.TrimSpace("=> "+m.ReplacePath+" "+m.ReplaceVersion))
		im.Modules = append(im.Modules, Module{Path: m.Path, Directory: strings.TrimPrefix(main.Dir, "."), Version: version})
	}
}

// ModulesDiff lists the Go modules that differ between two releases, image by image.
// If from is empty, that is the release before, as in [Changelog].
func ModulesDiff(ix *index.Index, from, to string, o ModuleOptions) (*ModuleListing, error) {
	start, end, err := naming.FindPair(ix, from, to, o.Arch)
	if err != nil {
		return nil, err
	}
	keep, err := naming.IndexedImages(ix, o.Images)
	if err != nil {
		return nil, err
	}
	before, unknownBefore, err1 := modulesOf(ix, start, keep)
	after, unknownAfter, err2 := modulesOf(ix, end, keep)
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	type name struct{ image, directory, path string }
	modules := map[name]Module{}
	for _, image := range before.Images {
		for _, m := range image.Modules {
			modules[name{image.Image, m.Directory, m.Path}] = Module{Path: m.Path, Directory: m.Directory, Was: m.Version}
		}
	}
	for _, image := range after.Images {
		for _, m := range image.Modules {
			m.Was = modules[name{image.Image, m.Directory, m.Path}].Was
			modules[name{image.Image, m.Directory, m.Path}] = m
		}
	}
	diff := &ModuleListing{From: &before.To, To: after.To, Images: []ImageModules{}, Gaps: append(before.Gaps, after.Gaps...)}
	for _, n := range slices.SortedFunc(maps.Keys(modules), func(a, b name) int {
		return cmp.Or(strings.Compare(a.image, b.image), strings.Compare(a.directory, b.directory), strings.Compare(a.path, b.path))
	}) {
		if modules[n].Version == modules[n].Was || unknownBefore[n.image] || unknownAfter[n.image] {
			continue
		}
		if len(diff.Images) == 0 || diff.Images[len(diff.Images)-1].Image != n.image {
			diff.Images = append(diff.Images, ImageModules{Image: n.image})
		}
		last := &diff.Images[len(diff.Images)-1]
		last.Modules = append(last.Modules, modules[n])
	}
	return diff, nil
}
