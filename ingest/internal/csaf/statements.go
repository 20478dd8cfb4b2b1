package csaf

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index/fact"
)

// statements folds a file's lists of products into a bulletin's statements. A fix of
// the kernel is listed a thousand times: for each RPM, architecture and repository.
type statements struct {
	bulletin *fact.Bulletin
	catalog  *catalog
	places   map[string]int32    // of the bulletin's statements, by their content
	builtAt  map[string][]string // the file's images, by commit
}

// A subject is what the pairs of one statement have in common.
type subject struct {
	status        fact.VendorStatus
	product       fact.Product
	erratum       erratum
	version       string // of a fixed package
	name          string // of an image, or of a package with no version
	commit        string
	justification string
}

type erratum struct {
	id     string
	issued time.Time
}

func newStatements(b *fact.Bulletin, c *catalog) *statements {
	s := &statements{bulletin: b, catalog: c, places: map[string]int32{}, builtAt: map[string][]string{}}
	for _, p := range c.pairs {
		if p.commit != "" {
			s.builtAt[p.commit] = append(s.builtAt[p.commit], p.image)
		}
	}
	return s
}

// of adds the statements about a vulnerability to the bulletin, and returns their places.
func (s *statements) of(v *vulnerability) (places []int32) {
	subjects := s.subjects(v)
	fixedImages := map[string]bool{}
	for about, components := range subjects {
		if about.status == fact.VendorFixed {
			fixedImages[components[0].image+about.commit] = true
		}
	}
	made := map[string]fact.Statement{}
	for about, components := range subjects {
		for _, statement := range about.statements(components) {
			lacksFix := func(image string) bool { return !fixedImages[image+about.commit] }
			statement.WholeCommit = about.commit != "" && !slices.ContainsFunc(s.builtAt[about.commit], lacksFix)
			made[fmt.Sprint(statement)] = statement
		}
	}
	for _, content := range slices.Sorted(maps.Keys(made)) {
		place, known := s.places[content]
		if !known {
			place = int32(len(s.bulletin.Statements))
			s.places[content], s.bulletin.Statements = place, append(s.bulletin.Statements, made[content])
		}
		places = append(places, place)
	}
	return places
}

// subjects sorts the pairs that a vulnerability lists.
func (s *statements) subjects(v *vulnerability) map[subject][]*component {
	subjects, errata, justifications := map[subject][]*component{}, s.errata(v), v.justifications()
	mended := map[fact.Product]bool{}
	for _, id := range v.Status.Fixed {
		mended[s.catalog.pairs[id].product] = true
	}
	for status, ids := range map[fact.VendorStatus][]string{
		fact.VendorFixed: v.Status.Fixed, fact.VendorAffected: v.Status.Affected,
		fact.VendorNotAffected: v.Status.NotAffected, fact.VendorInvestigating: v.Status.Investigating,
	} {
		for _, id := range ids {
			p, matters := s.catalog.pairs[id]
			if !matters {
				continue
			}
			about := subject{status: status, product: p.product}
			switch status {
			case fact.VendorFixed:
				about.erratum, about.version, about.commit = cmp.Or(errata[id], s.ownErratum()), p.version, p.commit
			case fact.VendorNotAffected:
				if s.isOnlyUnchanged(p, mended) {
					continue
				}
				about.justification = justifications[id]
			}
			if about.version == "" {
				about.name = cmp.Or(p.image, p.rpm)
			}
			subjects[about] = append(subjects[about], p.component)
		}
	}
	return subjects
}

// isOnlyUnchanged reports whether "not affected" means no more than that an erratum did not
// change a component for this CVE. An erratum says so of all its other builds, and VEX files
// repeat that. An image's build counts only in a product that no erratum has mended.
func (s *statements) isOnlyUnchanged(p pair, mended map[fact.Product]bool) bool {
	switch {
	case !s.bulletin.IsVEX():
		return true
	case p.image != "":
		return p.isBuild && mended[p.product]
	}
	return p.isBuild
}

// justifications returns, by pair, why it is not affected.
func (v *vulnerability) justifications() map[string]string {
	labels := map[string]string{}
	for _, flag := range v.Flags {
		for _, pair := range flag.Products {
			labels[pair] = flag.Label
		}
	}
	return labels
}

func (s *statements) ownErratum() erratum {
	if s.bulletin.IsVEX() {
		return erratum{}
	}
	return erratum{s.bulletin.ID, s.bulletin.Issued.UTC()}
}

// errata returns, for a VEX file, the erratum that shipped each fixed pair.
func (s *statements) errata(v *vulnerability) map[string]erratum {
	if !s.bulletin.IsVEX() {
		return nil
	}
	errata := map[string]erratum{}
	for _, r := range v.Remediations {
		if id := fact.ErratumID(r.URL); r.Category == "vendor_fix" && id != "" {
			for _, pair := range r.Products {
				errata[pair] = erratum{id, r.Date.UTC()}
			}
		}
	}
	return errata
}

// statements makes one statement of an image, and one for each source package of some RPMs.
func (about subject) statements(components []*component) (made []fact.Statement) {
	s := fact.Statement{Status: about.status, Product: about.product, Justification: about.justification, Erratum: about.erratum.id, Issued: about.erratum.issued}
	var sources, binaries, digests []string
	for _, c := range components {
		switch {
		case c.digest != "" && about.status == fact.VendorFixed:
			digests = append(digests, c.digest)
		case c.isSource:
			sources = append(sources, c.rpm)
		case c.rpm != "":
			binaries = append(binaries, c.rpm)
		}
	}
	if len(sources)+len(binaries) == 0 {
		s.Image, s.Commit, s.Digests = about.name, about.commit, sortedSet(digests)
		return []fact.Statement{s}
	}
	s.Version = about.version
	for s.Package, s.Binaries = range bySource(sortedSet(sources), sortedSet(binaries)) {
		if s.Version == "" && len(sources) > 0 {
			s.Binaries = nil // all of them
		}
		made = append(made, s)
	}
	return made
}

// bySource assigns the binaries of one version to their sources, of which there is
// nearly always one. An RPM with a version of its own stands for its source.
func bySource(sources, binaries []string) map[string][]string {
	assigned := map[string][]string{}
	for _, source := range sources {
		assigned[source] = nil
	}
	for _, binary := range binaries {
		owner := binary
		if len(sources) == 1 {
			owner = sources[0]
		}
		for _, source := range sources { // of two prefixes, the longer sorts later
			if strings.HasPrefix(binary, source) {
				owner = source
			}
		}
		assigned[owner] = append(assigned[owner], binary)
	}
	return assigned
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
