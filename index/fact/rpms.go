package fact

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
	"github.com/reldex/reldex/index/release"
)

// RPMList is the packages of one release's operating system.
type RPMList struct {
	Release string // a version
	Arch    string // empty if the source did not say
	Image   string // the digest of the image that it was read from, if it was
	// HasEpochs is set unless it came from `rpm -qa`, which leaves them out.
	HasEpochs bool
	Packages  []RPM // by name; a name may stand twice

	revision int // counts the corrections from sources of one authority
}

// RPM is an installed package.
type RPM struct {
	Name    string `json:"name"`
	Version string `json:"version"` // [EPOCH:]VERSION-RELEASE, with no epoch of zero
}

// RPMLists are the lists of some releases.
type RPMLists []RPMList

var rpmLists = factset.Declare(factset.Set[RPMList]{
	ID:       factset.ID{Name: "rpms", Version: 1, Owner: factset.OfRelease},
	Fields:   rpmListFields,
	Key:      func(l *RPMList) factset.Key { return factset.Key{Owner: l.Release, Name: l.Arch} },
	Prefer:   preferRPMList,
	PerBlock: 4,
	Names:    func(l *RPMList) []string { return []string{l.Release, cmp.Or(l.Image, l.Release)} },
	Derive:   deriveRPMColumns,
	Rules:    1,
})

func rpmListFields(c *wire.Codec, l *RPMList) {
	wire.String(c, &l.Release)
	wire.String(c, &l.Arch)
	wire.String(c, &l.Image)
	wire.Bool(c, &l.HasEpochs)
	wire.List(c, &l.Packages, func(c *wire.Codec, p *RPM) {
		wire.String(c, &p.Name)
		wire.String(c, &p.Version)
	})
	wire.Section(c, 1, func(c *wire.Codec) { wire.Int(c, &l.revision) })
}

// Of returns the list that holds for a release, or nil. A list that states no
// architecture holds for any, and amd64's holds for a release that states none.
func (lists RPMLists) Of(of release.Summary) (best *RPMList) {
	arch := of.Arch
	if arch == "" || arch == "multi" {
		arch = "amd64"
	}
	first, _ := slices.BinarySearchFunc(lists, of.Version, func(l RPMList, version string) int { return strings.Compare(l.Release, version) })
	for i := first; i < len(lists) && lists[i].Release == of.Version; i++ {
		fits := slices.Contains([]string{"", arch, of.Arch}, lists[i].Arch)
		isBetter := best == nil || lists[i].authority() >= best.authority()
		if fits && isBetter {
			best = &lists[i]
		}
	}
	return best
}

// RPMLists returns the lists of the release with some version, or those that were
// read from the image with some digest.
func (r *Reader) RPMLists(versionOrDigest string) (RPMLists, error) {
	return rpmLists.Find(r.sets, versionOrDigest)
}

// RPMs returns the list of one release, or nil.
func (r *Reader) RPMs(of release.Summary) (*RPMList, error) {
	lists, err := r.RPMLists(of.Version)
	return lists.Of(of), err
}

// An rpmColumn is one package in all lists, so that following it reads no list.
type rpmColumn struct {
	name     string
	versions []string
	// The list at place lists[i] has the version at place uses[i].
	lists, uses []int32
}

const rpmColumnsByName store.Lookup = "columns-by-name"

func rpmHeadTable() store.Table[RPMList] {
	return store.Table[RPMList]{Name: "heads", PerBlock: 256, Fields: rpmListFields}
}

func rpmColumnTable() store.Table[rpmColumn] {
	return store.Table[rpmColumn]{Name: "columns", PerBlock: 4, Fields: func(c *wire.Codec, column *rpmColumn) {
		wire.String(c, &column.name)
		wire.Strings(c, &column.versions)
		wire.Ints(c, &column.lists)
		wire.Ints(c, &column.uses)
	}}
}

func deriveRPMColumns(all []RPMList, into *store.Draft) {
	heads, byName := slices.Clone(all), map[string]rpmColumn{}
	for place, list := range all {
		heads[place].Packages = nil
		for _, p := range list.Packages {
			column := byName[p.Name]
			use := slices.Index(column.versions, p.Version)
			if use < 0 {
				use, column.versions = len(column.versions), append(column.versions, p.Version)
			}
			column.name, column.lists, column.uses = p.Name, append(column.lists, int32(place)), append(column.uses, int32(use))
			byName[p.Name] = column
		}
	}
	var columns []rpmColumn
	var names []store.Pair
	for place, name := range slices.Sorted(maps.Keys(byName)) {
		columns, names = append(columns, byName[name]), append(names, store.NewPair(store.Key(strings.ToLower(name)), place))
	}
	rpmHeadTable().Put(into, heads...)
	rpmColumnTable().Put(into, columns...)
	rpmColumnsByName.Put(into, names)
}

// AllRPMLists returns every list, with only the packages that have some names, in any letter case.
func (r *Reader) AllRPMLists(names ...string) (RPMLists, error) {
	file, err := rpmLists.Derived(r.sets)
	if file == nil {
		return nil, err
	}
	lists, err := rpmHeadTable().All(file)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		column, err := findRPMColumn(file, name)
		if err != nil {
			return nil, err
		}
		for i, place := range column.lists {
			lists[place].Packages = append(lists[place].Packages, RPM{column.name, column.versions[column.uses[i]]})
		}
	}
	return lists, nil
}

// findRPMColumn returns an empty column for a package that no list has.
func findRPMColumn(file *store.File, name string) (rpmColumn, error) {
	places, err := rpmColumnsByName.Find(file, store.Key(strings.ToLower(name)))
	for _, place := range places {
		if column, err := rpmColumnTable().Get(file, place); err != nil || strings.EqualFold(column.name, name) {
			return column, err
		}
	}
	return rpmColumn{}, err
}
