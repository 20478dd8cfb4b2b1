package vuln

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/rpm"
	"github.com/reldex/reldex/query/internal/vuln/redhat"
)

// NoRPMs is what is uncollected of a release whose operating system has no list of packages.
const NoRPMs = "rpms"

// releasePackages tell an operating system's minor of RHEL.
var releasePackages = []string{"redhat-release", "redhat-release-eula"}

// A system is the operating system of a judged release.
type system struct {
	release int
	stream  release.Stream
	image   string
	// before and after are the nearest lists of its track. Both are its own, if it has one.
	before, after *packageList
}

func (s system) isListed() bool { return s.before != nil && s.before == s.after }

// A packageList is a release's list of RPMs, with what follows from it.
type packageList struct {
	*fact.RPMList
	platform redhat.Platform
	// vanished are the packages that only earlier lists of the track have, as they were last seen.
	vanished *fact.RPMList
}

// systemsWith returns the judged releases' systems, whose lists have at least the packages with some names or, given nil, all.
func (e *Engine) systemsWith(names []string) (systems []system, err error) {
	if _, hasWholeLists := e.systems[""]; hasWholeLists || e.judgesFew() {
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
		onTrack, err := e.systemsOn(t, lists, names == nil)
		if err != nil {
			return nil, err
		}
		systems = append(systems, onTrack...)
	}
	e.systems[key] = systems
	return systems, nil
}

func (e *Engine) systemsOn(t *fix.Track, lists fact.RPMLists, whole bool) (systems []system, err error) {
	image, err := e.systemImageOn(t)
	if err != nil {
		return nil, err
	}
	own, err := e.listsOn(t, lists, whole)
	if err != nil {
		return nil, err
	}
	for i, release := range t.Releases {
		s := system{release: release, stream: t.Stream, image: cmp.Or(image, "rhel-coreos"), after: cmp.Or(own[i:]...)}
		for _, list := range own[:i+1] {
			s.before = cmp.Or(list, s.before)
		}
		isKnown := image != "" || s.isListed()
		if isKnown && e.judges(release) && e.fixes.Tracks.Of(release) == t {
			systems = append(systems, s)
		}
	}
	return systems, nil
}

// systemImageOn returns the name of the operating system's image in the newest of a track's releases
// that has one, or "". A custom payload may have none, and must not hide the others' nodes.
func (e *Engine) systemImageOn(t *fix.Track) (string, error) {
	for _, position := range slices.Backward(t.Releases) {
		payload, err := e.release(position)
		if err != nil {
			return "", err
		}
		if image, found := payload.SystemImage(); found {
			return image.Name, nil
		}
	}
	return "", nil
}

// listsOn returns the list of each of a track's releases, or nil where it has none.
func (e *Engine) listsOn(t *fix.Track, lists fact.RPMLists, whole bool) (own []*packageList, err error) {
	own = make([]*packageList, len(t.Releases))
	var previous *packageList
	for i, release := range t.Releases {
		summary := e.ix.Releases()[release]
		list := lists.Of(summary)
		if list != nil && whole {
			if list, err = e.ix.RPMs(summary); err != nil {
				return nil, err
			}
		}
		if list == nil {
			continue
		}
		own[i] = &packageList{list, platformOf(list), vanishedSince(previous, list)}
		// Packages come and go until a stream's first release.
		if isPreRelease := strings.Contains(summary.Version, "-"); !isPreRelease {
			previous = own[i]
		}
	}
	return own, nil
}

// vanishedSince returns the packages that a list lacks, and that the one before it had or had lost.
func vanishedSince(previous *packageList, list *fact.RPMList) *fact.RPMList {
	vanished := new(fact.RPMList)
	if previous == nil {
		return vanished
	}
	for _, earlier := range []*fact.RPMList{previous.vanished, previous.RPMList} {
		for _, p := range earlier.Packages {
			if _, found := slices.BinarySearchFunc(list.Packages, p, byName); !found {
				vanished.Packages = append(vanished.Packages, p)
			}
		}
	}
	slices.SortStableFunc(vanished.Packages, byName)
	return vanished
}

func byName(a, b fact.RPM) int { return strings.Compare(a.Name, b.Name) }

// installed returns the packages of a list that have some names, which are sorted.
func installed(list *fact.RPMList, names []string) (found []fact.RPM) {
	if len(list.Packages) < len(names) { // a list that was read for the kernel has five of its seventy RPMs
		return slices.DeleteFunc(slices.Clone(list.Packages), func(p fact.RPM) bool {
			_, isNamed := slices.BinarySearch(names, p.Name)
			return !isNamed
		})
	}
	for _, name := range names {
		i, _ := slices.BinarySearchFunc(list.Packages, fact.RPM{Name: name}, byName)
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

func platformOf(list *fact.RPMList) redhat.Platform {
	on := redhat.Platform{OpenShift: productOf(release.StreamOf(list.Release))}
	for _, p := range installed(list, releasePackages) {
		on.RHEL = rpm.RHELOf(p.Version)
	}
	return on
}

// installedNames returns the names of the packages that the judged releases, which must be few, may have.
func (e *Engine) installedNames() ([]string, error) {
	systems, err := e.systemsWith(nil)
	names := map[string]bool{}
	for _, s := range systems {
		for _, list := range []*packageList{s.before, s.after} {
			if list == nil {
				continue
			}
			for _, p := range slices.Concat(list.Packages, list.vanished.Packages) {
				names[p.Name] = true
			}
		}
	}
	for name := range e.installations {
		names[name] = true
	}
	return slices.Sorted(maps.Keys(names)), err
}
