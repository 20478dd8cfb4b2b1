package index

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/store"
)

// A mention is one bulletin's entry for a CVE.
type mention struct {
	*Bulletin
	cve *BulletinCVE
}

// flawBuilder turns bulletins, which are filed as they were published, into
// flaws, which are filed as they are asked for.
type flawBuilder struct {
	releases map[string]string   // by erratum
	binaries map[string][]string // all that were ever built from a source package
	groups   []group
	places   map[string]int32 // of groups, by their binaries
}

func deriveFlaws(all []Bulletin, into *store.Draft) {
	b := flawBuilder{releases: map[string]string{}, binaries: binariesBySource(all), groups: []group{{}}, places: map[string]int32{"": 0}}
	mentions := map[string][]mention{}
	for i := range all {
		b.releases[all[i].ID] = all[i].Release
		for j, cve := range all[i].CVEs {
			mentions[cve.ID] = append(mentions[cve.ID], mention{&all[i], &all[i].CVEs[j]})
		}
	}
	var flaws []Flaw
	var ids, names []store.Pair
	for place, id := range slices.Sorted(maps.Keys(mentions)) {
		flaws = append(flaws, b.merge(int32(place), mentions[id]))
		ids = append(ids, store.NewPair(store.Key(id), place))
	}
	for place, g := range b.groups {
		for _, name := range g.binaries {
			names = append(names, store.NewPair(store.Key(name), place))
		}
	}
	flawTable().Put(into, flaws...)
	groupTable().Put(into, b.groups...)
	flawsByID.Put(into, ids)
	groupsByBinary.Put(into, names)
}

// binariesBySource collects the RPMs that fixes list for each source package. It
// leaves out one that has a version of its own somewhere, as bpftool of the kernel does.
func binariesBySource(all []Bulletin) map[string][]string {
	sets := map[string]map[string]bool{}
	for i := range all {
		for _, s := range all[i].Statements {
			if sets[s.Package] == nil {
				sets[s.Package] = map[string]bool{s.Package: true}
			}
			for _, name := range s.Binaries {
				sets[s.Package][name] = true
			}
		}
	}
	binaries := map[string][]string{}
	for source, set := range sets {
		maps.DeleteFunc(set, func(name string, _ bool) bool { return name != source && sets[name] != nil })
		binaries[source] = slices.Sorted(maps.Keys(set))
	}
	return binaries
}

// merge joins the mentions of one CVE. Its VEX file, which sorts first, repeats the errata.
func (b *flawBuilder) merge(place int32, mentions []mention) (flaw Flaw) {
	type identity struct {
		claim                        Claim
		product                      Product
		erratum, name, version, from string
	}
	seen := map[identity]int{}
	for _, m := range mentions {
		flaw.ID, flaw.Title, flaw.Severity = m.cve.ID, cmp.Or(flaw.Title, m.cve.Title), cmp.Or(flaw.Severity, m.cve.Severity)
		if m.IsVEX() {
			flaw.Surveyed = m.Updated
		}
		for _, at := range m.cve.Statements {
			if at < 0 || int(at) >= len(m.Statements) {
				continue // a bundle may hold anything
			}
			s := b.file(place, m.Statements[at])
			id := identity{s.Claim, s.Product, s.Erratum, s.Package + s.Image, s.Version, s.Commit}
			if earlier, repeated := seen[id]; repeated {
				flaw.Statements[earlier] = s // the erratum itself tells more
			} else {
				seen[id], flaw.Statements = len(flaw.Statements), append(flaw.Statements, s)
			}
		}
	}
	return flaw
}

// file moves a statement's binaries to their group, and lists its flaw there.
func (b *flawBuilder) file(flaw int32, s Statement) FlawStatement {
	if s.Package != "" && len(s.Binaries) == 0 {
		s.Binaries = b.binaries[s.Package]
	}
	key := strings.Join(s.Binaries, " ")
	place, known := b.places[key]
	if !known {
		place = int32(len(b.groups))
		b.places[key], b.groups = place, append(b.groups, group{binaries: s.Binaries})
	}
	s.Binaries = nil
	b.groups[place].add(flaw)
	if b.releases[s.Erratum] != "" {
		b.groups[0].add(flaw)
	}
	return FlawStatement{s, b.releases[s.Erratum], place}
}

// add lists a flaw once. Flaws come in order.
func (g *group) add(flaw int32) {
	if len(g.flaws) == 0 || g.flaws[len(g.flaws)-1] != flaw {
		g.flaws = append(g.flaws, flaw)
	}
}
