package vuln

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/vuln/redhat"
)

// An Inventory is what a scanned release ships, to hold a scanner's packages against.
type Inventory struct {
	release  int
	modules  map[string][]shipment // by their paths and their forks', in lower case
	system   string                // the operating system's image
	rpms     *fact.RPMList         // of that, or nil
	platform redhat.Platform       // of any other image, whose RHEL is not known
	listed   map[string]bool       // the images whose modules are all known
}

// A shipment is one Go module in one image.
type shipment struct {
	image string
	fact.Module
}

// version is the one that a program records, which is a fork's if it has one. It is
// empty for the program's own module, and for one in a directory.
func (s shipment) version() string {
	if s.ReplacePath != "" {
		return s.ReplaceVersion
	}
	return s.Version
}

// mayBe reports whether a scanner may have seen the module at some version. Some give
// a fork the version that it stands in for.
func (s shipment) mayBe(version string) bool {
	plain := func(v string) string {
		return strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(v), "v"), "+incompatible")
	}
	isForkOf := s.ShippedVersion() == "" && plain(s.Version) == plain(version)
	return version == "" || s.version() == "" || plain(s.version()) == plain(version) || isForkOf
}

// Inventory reads what one of the engine's releases ships.
func (e *Engine) Inventory(release int) (*Inventory, error) {
	r, err := e.ix.Release(release)
	if err != nil {
		return nil, err
	}
	inventory := &Inventory{release: release, modules: map[string][]shipment{}, listed: map[string]bool{}}
	if inventory.rpms, err = e.ix.RPMs(r.Summary); err != nil {
		return nil, err
	}
	system, _ := r.SystemImage()
	inventory.system, inventory.platform = system.Name, platformOf(&fact.RPMList{Release: r.Version})
	for _, image := range r.Images {
		if e.isRead(image.Name, release) {
			inventory.addBuild(e.read[release].builds[image.Name])
			continue
		}
		list, err := e.ix.Modules(image.Repo(), image.Commit)
		if err != nil {
			return nil, err
		}
		if list != nil {
			inventory.listed[image.Name] = BlindSpot(image.Repo(), list) == Claim{}
			inventory.add(image.Name, list.MainsOf(image.Name))
		}
	}
	return inventory, nil
}

func (inventory *Inventory) add(image string, mains []fact.MainModule) {
	for _, main := range mains {
		for _, m := range append([]fact.Module{{Path: main.Path}}, main.Modules...) {
			for _, name := range slices.Compact([]string{strings.ToLower(m.Path), strings.ToLower(m.ReplacePath)}) {
				inventory.modules[name] = append(inventory.modules[name], shipment{image, m})
			}
		}
	}
}

// moduleOf returns the shipments of a module. Snyk names a package instead, such as
// golang.org/x/net/html, so the longest path that is shipped counts.
func (inventory *Inventory) moduleOf(name string) []shipment {
	for name = strings.ToLower(name); strings.Contains(name, "/"); name = path.Dir(name) {
		_, major, _ := module.SplitPathVersion(name) // another major version is another module
		if shipments := inventory.modules[name]; shipments != nil || major != "" {
			return shipments
		}
	}
	return nil
}
