package fact

import (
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
	Surveyed time.Time
	// Published is when the flaw became public, by its VEX file.
	Published  time.Time
	Statements []FlawStatement
}

// FlawStatement is a statement, with what other bulletins add to it.
type FlawStatement struct {
	Statement
	Release string // the version that its erratum is of, if that is held
	// OfSource is set if Red Hat names only the source package. Binaries then has the
	// RPMs that are known to be built from it.
	OfSource bool
	// OnNodes is set if one of its RPMs is among those that OpenShift's nodes have had.
	OnNodes bool

	group int32 // its binaries' place in the table of groups
}

// The tables that are derived from bulletins. A group is the RPMs of one statement, and is
// stored once: thousands of CVEs share the kernel's. The first group has no RPMs. It stands
// for OpenShift's images and releases.
const (
	flawsByID      store.Lookup = "flaws-by-id"
	groupsByBinary store.Lookup = "groups-by-binary"
)

var flawTable = store.Table[Flaw]{Name: "flaws", PerBlock: 4, Fields: func(c *wire.Codec, f *Flaw) {
	wire.String(c, &f.ID)
	wire.String(c, &f.Title)
	wire.String(c, &f.Severity)
	wire.Time(c, &f.Surveyed)
	wire.Time(c, &f.Published)
	wire.List(c, &f.Statements, func(c *wire.Codec, s *FlawStatement) {
		statementFields(c, &s.Statement)
		wire.String(c, &s.Release)
		wire.Bool(c, &s.OfSource)
		wire.Bool(c, &s.OnNodes)
		wire.Int(c, &s.group)
	})
}}

var (
	groupBinaries = store.Table[[]string]{Name: "groups", PerBlock: 2, Fields: wire.Strings}
	// groupFlaws has, for each group, the places of the flaws that name it.
	groupFlaws = store.Table[[]int32]{Name: "flaws-of-groups", PerBlock: 16, Fields: wire.Ints}
)

// Flaw returns what Red Hat says of a CVE, or nil.
func (r *Reader) Flaw(cve string) (*Flaw, error) {
	file, err := bulletins.Derived(r.sets)
	if file == nil {
		return nil, err
	}
	places, err := flawsByID.Find(file, store.Key(cve))
	if err != nil {
		return nil, err
	}
	for _, place := range places {
		flaw, err := flawTable.Get(file, place)
		if err != nil {
			return nil, err
		}
		if flaw.ID == cve {
			return &flaw, fillBinaries(file, &flaw)
		}
	}
	return nil, nil
}

func fillBinaries(file *store.File, flaw *Flaw) (err error) {
	read := map[int32][]string{0: nil}
	for i, s := range flaw.Statements {
		if _, known := read[s.group]; !known {
			if read[s.group], err = groupBinaries.Get(file, int(s.group)); err != nil {
				return err
			}
		}
		flaw.Statements[i].Binaries = read[s.group]
	}
	return nil
}

// Flaws returns, by id, what Red Hat says of OpenShift's images and releases, and of
// the RPMs with some names. Its statements list no other binaries than those.
func (r *Reader) Flaws(rpms []string) ([]Flaw, error) {
	file, err := bulletins.Derived(r.sets)
	if file == nil {
		return nil, err
	}
	groups, err := groupsWith(file, rpms)
	if err != nil {
		return nil, err
	}
	var places []int32
	for group := range groups {
		naming, err := groupFlaws.Get(file, int(group))
		if err != nil {
			return nil, err
		}
		places = append(places, naming...)
	}
	slices.Sort(places)
	places = slices.Compact(places)

	cursor := flawTable.Cursor(file)
	flaws := make([]Flaw, len(places))
	for i, place := range places {
		if flaws[i], err = cursor.Get(int(place)); err != nil {
			return nil, err
		}
		for j, s := range flaws[i].Statements {
			flaws[i].Statements[j].Binaries = groups[s.group]
		}
	}
	return flaws, nil
}

// groupsWith returns the first group and those with some of the RPMs, less their other binaries.
func groupsWith(file *store.File, rpms []string) (map[int32][]string, error) {
	places, wanted := []int{0}, map[string]bool{}
	for _, name := range rpms {
		found, err := groupsByBinary.Find(file, store.Key(name))
		if err != nil {
			return nil, err
		}
		places, wanted[name] = append(places, found...), true
	}
	slices.Sort(places)
	groups := map[int32][]string{}
	for _, place := range slices.Compact(places) {
		binaries, err := groupBinaries.Get(file, place)
		if err != nil {
			return nil, err
		}
		groups[int32(place)] = slices.DeleteFunc(binaries, func(name string) bool { return !wanted[name] })
	}
	return groups, nil
}
