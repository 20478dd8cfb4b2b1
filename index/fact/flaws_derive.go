package fact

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
	releases map[string]string // by erratum
	sources  sourcePackages

	binaries [][]string       // by group
	flaws    [][]int32        // by group
	groups   map[string]int32 // by their binaries
}

func deriveFlaws(all []Bulletin, into *store.Draft) {
	b := flawBuilder{releases: map[string]string{}, sources: newSourcePackages(all), groups: map[string]int32{}}
	b.groupOf(nil)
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
		flaw, statements := mergeMentions(mentions[id])
		for _, s := range foldUnfixedRPMs(statements) {
			flaw.Statements = append(flaw.Statements, b.file(int32(place), s))
		}
		flaws, ids = append(flaws, flaw), append(ids, store.NewPair(store.Key(id), place))
	}
	for group, binaries := range b.binaries {
		for _, name := range binaries {
			names = append(names, store.NewPair(store.Key(name), group))
		}
	}
	flawTable.Put(into, flaws...)
	groupBinaries.Put(into, b.binaries...)
	groupFlaws.Put(into, b.flaws...)
	flawsByID.Put(into, ids)
	groupsByBinary.Put(into, names)
}

// mergeMentions joins the mentions of one CVE. Its VEX file, which sorts first, repeats the errata.
func mergeMentions(mentions []mention) (flaw Flaw, statements []Statement) {
	type fixedBuild struct {
		product                        Product
		erratum, name, version, commit string
	}
	seen := map[fixedBuild]int{}
	for _, m := range mentions {
		flaw.ID, flaw.Title, flaw.Severity = m.cve.ID, cmp.Or(flaw.Title, m.cve.Title), cmp.Or(flaw.Severity, m.cve.Severity)
		if m.IsVEX() {
			flaw.Surveyed, flaw.Published = m.Updated, m.Issued
		}
		for _, at := range m.cve.Statements {
			if at < 0 || int(at) >= len(m.Statements) {
				continue // a bundle may hold anything
			}
			s := m.Statements[at]
			if s.Status == VendorFixed {
				build := fixedBuild{s.Product, s.Erratum, s.Package + s.Image, s.Version, s.Commit}
				if earlier, repeated := seen[build]; repeated {
					statements[earlier] = s // the erratum itself tells more
					continue
				}
				seen[build] = len(statements)
			}
			statements = append(statements, s)
		}
	}
	return flaw, statements
}

// foldUnfixedRPMs makes one statement of those that say the same of single RPMs. A flaw
// of the kernel has seventy for each product.
func foldUnfixedRPMs(statements []Statement) (folded []Statement) {
	for _, s := range statements {
		saysTheSame := func(other Statement) bool {
			return len(other.Binaries) > 0 && other.Status == s.Status && other.Product == s.Product && other.Justification == s.Justification
		}
		if s.Status == VendorFixed || len(s.Binaries) == 0 {
			folded = append(folded, s)
		} else if i := slices.IndexFunc(folded, saysTheSame); i >= 0 {
			folded[i].Binaries = append(folded[i].Binaries, s.Binaries...)
		} else {
			s.Binaries = slices.Clone(s.Binaries)
			folded = append(folded, s)
		}
	}
	return folded
}

// file moves a statement's binaries to their group, and lists its flaw there.
func (b *flawBuilder) file(flaw int32, s Statement) FlawStatement {
	filed := FlawStatement{Statement: s, Release: b.releases[s.Erratum], OfSource: s.Package != "" && len(s.Binaries) == 0}
	if filed.OfSource {
		s.Binaries = b.sources.binariesOf(familySource{s.Product.Family(), s.Package})
	}
	filed.Binaries, filed.group, filed.OnNodes = nil, b.groupOf(s.Binaries), slices.ContainsFunc(s.Binaries, b.sources.isOnNodes)
	b.list(flaw, filed.group)
	if filed.Release != "" {
		b.list(flaw, 0)
	}
	return filed
}

func (b *flawBuilder) groupOf(binaries []string) int32 {
	key := strings.Join(binaries, " ")
	group, known := b.groups[key]
	if !known {
		group = int32(len(b.binaries))
		b.groups[key], b.binaries, b.flaws = group, append(b.binaries, binaries), append(b.flaws, nil)
	}
	return group
}

// list adds a flaw to a group, once. Flaws come in order.
func (b *flawBuilder) list(flaw, group int32) {
	if listed := b.flaws[group]; len(listed) == 0 || listed[len(listed)-1] != flaw {
		b.flaws[group] = append(listed, flaw)
	}
}
