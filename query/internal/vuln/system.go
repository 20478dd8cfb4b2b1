package vuln

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/rpm"
)

// NoRPMs is what is uncollected of a release whose operating system has no list of packages.
const NoRPMs = "rpms"

// releasePackages tell an operating system's minor of RHEL.
var releasePackages = []string{"redhat-release", "redhat-release-eula"}

// A system is the operating system of a judged release.
type system struct {
	release int
	image   string
	// before and after are the nearest lists of its track. Both are its own, if it has one.
	before, after *index.RPMList
}

func (s system) isListed() bool { return s.before != nil && s.before == s.after }

// systemsWith returns the judged releases' systems, whose lists have at least the packages with some names.
func (e *Engine) systemsWith(names []string) (systems []system, err error) {
	if e.judgesFew() {
		names = nil // whole lists then serve for every package
	}
	key := strings.Join(names, " ")
	if systems, known := e.systems[key]; known {
		return systems, nil
	}
	lists, err := e.ix.AllRPMLists(slices.Concat(names, releasePackages)...)
	if err != nil {
		return nil, err
	}
	for _, t := range e.judgedTracks() {
		onTrack, err := e.systemsOn(t, lists)
		if err != nil {
			return nil, err
		}
		systems = append(systems, onTrack...)
	}
	e.systems[key] = systems
	return systems, nil
}

func (e *Engine) systemsOn(t *fix.Track, lists index.RPMLists) (systems []system, err error) {
	latest, err := e.release(t.Latest())
	if err != nil {
		return nil, err
	}
	image, _ := latest.SystemImage()
	systems = make([]system, len(t.Releases))
	var before, after *index.RPMList
	for i, release := range t.Releases {
		own := lists.Of(e.ix.Releases()[release])
		before = cmp.Or(own, before)
		systems[i] = system{release, image.Name, before, own}
	}
	for i := range slices.Backward(systems) {
		after = cmp.Or(systems[i].after, after)
		systems[i].after = after
	}
	systems = slices.DeleteFunc(systems, func(s system) bool {
		isUnseen := s.image == "" && !s.isListed()
		return !e.judges(s.release) || e.fixes.Tracks.Of(s.release) != t || isUnseen
	})
	for i := range systems {
		systems[i].image = cmp.Or(image.Name, "rhel-coreos")
		if e.judgesFew() {
			err = cmp.Or(err, e.fillList(systems[i].before), e.fillList(systems[i].after))
		}
	}
	return systems, err
}

// fillList gives a list all of its packages.
func (e *Engine) fillList(list *index.RPMList) error {
	if list == nil {
		return nil
	}
	whole, err := e.ix.RPMLists(list.Release)
	if i := slices.IndexFunc(whole, func(l index.RPMList) bool { return l.Arch == list.Arch }); i >= 0 {
		list.Packages = whole[i].Packages
	}
	return err
}

// installed returns the packages of a list that have some names, which are sorted.
func installed(list *index.RPMList, names []string) (found []index.RPM) {
	for _, name := range names {
		i, _ := slices.BinarySearchFunc(list.Packages, name, func(p index.RPM, name string) int { return strings.Compare(p.Name, name) })
		for ; i < len(list.Packages) && list.Packages[i].Name == name; i++ {
			found = append(found, list.Packages[i])
		}
	}
	return found
}

// compareRPMs remembers rpm's order, as thousands of the kernel's CVEs share a few hundred fixes.
func (e *Engine) compareRPMs(a, b string) int {
	pair := [2]string{a, b}
	order, known := e.rpmOrder[pair]
	if !known {
		order = rpm.Compare(a, b)
		e.rpmOrder[pair] = order
	}
	return order
}

func platformOf(list *index.RPMList) (on Platform) {
	stream := index.StreamOf(list.Release)
	on.OpenShift = index.Product{OpenShift: true, Major: stream.Major, Minor: stream.Minor}
	for _, p := range installed(list, releasePackages) {
		on.RHEL = rpm.RHELOf(p.Version)
	}
	return on
}

// installedNames returns the names of the packages that the judged releases, which must be few, may have.
func (e *Engine) installedNames() (names []string, err error) {
	systems, err := e.systemsWith(nil)
	for _, s := range systems {
		for _, list := range slices.Compact([]*index.RPMList{s.before, s.after}) {
			for _, p := range cmp.Or(list, &index.RPMList{}).Packages {
				names = append(names, p.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}
