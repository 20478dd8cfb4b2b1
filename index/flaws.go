package index

import (
	"maps"
	"slices"
	"time"

	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
)

// Flaw is all that Red Hat's bulletins say of one CVE.
type Flaw struct {
	ID, Title, Severity string
	// Surveyed is the date of the CVE's VEX file, which covers every product. If it
	// is zero, only errata are held, and their silence about a product means nothing.
	Surveyed   time.Time
	Statements []FlawStatement
}

// FlawStatement is a statement, with what other bulletins add to it.
type FlawStatement struct {
	Statement
	Release string // the version that its erratum is of, if that is held

	group int32 // its binaries' place in the table of groups
}

// A group is the RPMs of one source package. Thousands of CVEs share the kernel's.
type group struct {
	binaries []string
	flaws    []int32 // the places of those that name it
}

// The tables that are derived from bulletins. The first group has no RPMs, and
// lists the flaws that concern OpenShift's images or releases.
const (
	flawsByID      store.Lookup = "flaws-by-id"
	groupsByBinary store.Lookup = "groups-by-binary"
)

func flawTable() store.Table[Flaw] {
	return store.Table[Flaw]{Name: "flaws", PerBlock: 16, Fields: func(c *wire.Codec, f *Flaw) {
		wire.String(c, &f.ID)
		wire.String(c, &f.Title)
		wire.String(c, &f.Severity)
		wire.Time(c, &f.Surveyed)
		wire.List(c, &f.Statements, func(c *wire.Codec, s *FlawStatement) {
			statementFields(c, &s.Statement)
			wire.String(c, &s.Release)
			wire.Int(c, &s.group)
		})
	}}
}

func groupTable() store.Table[group] {
	return store.Table[group]{Name: "groups", PerBlock: 8, Fields: func(c *wire.Codec, g *group) {
		wire.Strings(c, &g.binaries)
		wire.Ints(c, &g.flaws)
	}}
}

// Flaw returns what Red Hat says of a CVE, or nil.
func (ix *Index) Flaw(cve string) (*Flaw, error) {
	file, err := bulletins.Derived(ix.facts)
	if file == nil {
		return nil, err
	}
	places, err := flawsByID.Find(file, store.Key(cve))
	if err != nil {
		return nil, err
	}
	for _, place := range places {
		flaw, err := flawTable().Get(file, place)
		if err != nil {
			return nil, err
		}
		if flaw.ID == cve {
			return &flaw, fillBinaries(file, &flaw)
		}
	}
	return nil, nil
}

func fillBinaries(file *store.File, flaw *Flaw) error {
	groups := groupTable().Cursor(file)
	defer groups.Close()
	for i, s := range flaw.Statements {
		if s.Package == "" {
			continue
		}
		g, err := groups.Get(int(s.group))
		if err != nil {
			return err
		}
		flaw.Statements[i].Binaries = g.binaries
	}
	return nil
}

// Flaws returns, by id, what Red Hat says of OpenShift's images and releases, and of
// the RPMs with some names. Its statements list no other binaries than those.
func (ix *Index) Flaws(rpms []string) ([]Flaw, error) {
	file, err := bulletins.Derived(ix.facts)
	if file == nil {
		return nil, err
	}
	groups, err := groupsWith(file, rpms)
	if err != nil {
		return nil, err
	}
	var places []int32
	for g := range maps.Values(groups) {
		places = append(places, g.flaws...)
	}
	slices.Sort(places)
	places = slices.Compact(places)

	cursor := flawTable().Cursor(file)
	defer cursor.Close()
	flaws := make([]Flaw, len(places))
	for i, place := range places {
		if flaws[i], err = cursor.Get(int(place)); err != nil {
			return nil, err
		}
		for j, s := range flaws[i].Statements {
			flaws[i].Statements[j].Binaries = groups[s.group].binaries
		}
	}
	return flaws, nil
}

// groupsWith returns the first group and those with some of the RPMs, less their other binaries.
func groupsWith(file *store.File, rpms []string) (map[int32]group, error) {
	places, wanted := []int{0}, map[string]bool{}
	for _, name := range rpms {
		found, err := groupsByBinary.Find(file, store.Key(name))
		if err != nil {
			return nil, err
		}
		places, wanted[name] = append(places, found...), true
	}
	slices.Sort(places)
	cursor := groupTable().Cursor(file)
	defer cursor.Close()
	groups := map[int32]group{}
	for _, place := range slices.Compact(places) {
		g, err := cursor.Get(place)
		if err != nil {
			return nil, err
		}
		g.binaries = slices.DeleteFunc(g.binaries, func(name string) bool { return !wanted[name] })
		groups[int32(place)] = g
	}
	return groups, nil
}
