package vuln

import (
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/scan"
)

// A Sighting is where a scanner saw a vulnerability. Any field may be empty:
// with no image it is about the whole release.
type Sighting struct {
	Image            string
	Kind             scan.Kind
	Package, Version string
}

// A Ruling is the finding that decides a sighting.
type Ruling struct {
	Finding
	// Images are those that stand as the finding does, if the sighting named none.
	Images []string
	// Later judges later releases. It is nil if nothing can show the sighting to be closed.
	Later fix.Judge
}

// A Site is the release that was scanned.
type Site struct {
	release  int
	modules  map[string][]shipment // by their paths and their forks', in lower case
	system   string                // the operating system's image
	rpms     *index.RPMList        // of that, or nil
	platform Platform              // of any other image, whose RHEL is not known
	listed   map[string]bool       // the images whose modules are all known
}

// A shipment is one Go module in one image.
type shipment struct {
	image string
	index.Module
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

// Site reads what one of the engine's releases ships.
func (e *Engine) Site(release int) (*Site, error) {
	r, err := e.ix.Release(release)
	if err != nil {
		return nil, err
	}
	s := &Site{release: release, modules: map[string][]shipment{}, listed: map[string]bool{}}
	if s.rpms, err = e.ix.RPMs(r.Summary); err != nil {
		return nil, err
	}
	system, _ := r.SystemImage()
	s.system, s.platform = system.Name, platformOf(&index.RPMList{Release: r.Version})
	for _, image := range r.Images {
		list, err := e.ix.Modules(image.Repo(), image.Commit)
		if err != nil {
			return nil, err
		}
		if list != nil {
			s.listed[image.Name] = BlindSpot(image.Repo(), list) == Claim{}
			s.add(image.Name, list.MainsOf(image.Name))
		}
	}
	return s, nil
}

func (s *Site) add(image string, mains []index.MainModule) {
	for _, main := range mains {
		for _, m := range append([]index.Module{{Path: main.Path}}, main.Modules...) {
			for _, name := range slices.Compact([]string{strings.ToLower(m.Path), strings.ToLower(m.ReplacePath)}) {
				s.modules[name] = append(s.modules[name], shipment{image, m})
			}
		}
	}
}

// Rule judges a sighting of the vulnerability v, whose judgement this is.
func (j *Judgement) Rule(v *Vulnerability, site *Site, s Sighting) Ruling {
	if s.Kind == scan.Other && v.namesRPM(s.Package) { // a report may give no version to tell it by
		s.Kind = scan.RPM
	}
	switch s.Kind {
	case scan.GoModule:
		return j.ruleOnModule(v, site, s)
	case scan.GoToolchain:
		return j.ruleByVendor(site, s, claimOnToolchain(v, s.Package, s.Version))
	case scan.RPM:
		return j.ruleOnRPM(v, site, s)
	case scan.Other:
		return j.ruleByVendor(site, s, noEvidence("only Go modules, Go itself and RPMs are judged by their versions"))
	}
	return j.ruleByFindings(v, site, s)
}

// NoBasis is the basis of a sighting on which there is no evidence.
const NoBasis Basis = "none"

func noEvidence(why string) Claim { return Claim{Status: Unknown, Basis: NoBasis, Why: why} }

// Undecided returns the ruling on a sighting on which there is no evidence.
func Undecided(why string) Ruling { return rulingOf(noEvidence(why)) }

func rulingOf(c Claim) Ruling { return Ruling{Finding: Finding{Claim: c}} }

// ruleByFindings gives the worst of the findings that a sighting is about.
func (j *Judgement) ruleByFindings(v *Vulnerability, site *Site, s Sighting) Ruling {
	findings, later := j.findingsOf(site, s)
	isByCommits := !slices.ContainsFunc(findings, func(f Finding) bool { return f.Basis != ByCommit })
	switch {
	case len(findings) == 0 && !v.IsPublished():
		return Undecided("the index has no advisory of it, and no commit names it")
	case len(findings) == 0:
		return Undecided("its advisories name nothing that the index knows to be there")
	case s.Image == AllImages && isByCommits && findings[0].Status.Clear():
		// Evidence about some images does not clear the others.
		c := findings[0].Claim
		c.Status, c.Why = Unknown, "a commit fixes it in "+findings[0].Image+", and nothing is known of other images"
		return rulingOf(c)
	}
	r := Ruling{Finding: findings[0], Later: later}
	if s.Image != AllImages && r.Image == AllImages {
		r.Later = nil // what the image's own findings come to does not settle this one
	}
	if s.Image != AllImages || r.Image == AllImages {
		return r
	}
	for _, f := range findings {
		standsAlike := f.Status == r.Status || r.Status.Clear() // if the worst is clear, all are
		if standsAlike && f.Image != AllImages && !slices.Contains(r.Images, f.Image) {
			r.Images = append(r.Images, f.Image)
		}
	}
	return r
}

// findingsOf returns the findings that a sighting is about, worst first.
func (j *Judgement) findingsOf(site *Site, s Sighting) (findings []Finding, later fix.Judge) {
	if s.Image == AllImages {
		findings, later = j.In(site.release), func(_ *fix.Track, release int) fix.Status { return j.Status(release) }
	} else {
		findings, later = j.Of(s.Image, site.release), j.JudgeOf(s.Image, site.release)
	}
	if s.Package != "" {
		return slices.DeleteFunc(findings, func(f Finding) bool { return f.Package != "" && f.Package != s.Package }), later
	}
	// The scanner may mean the Go that built the image.
	if s.Image != AllImages && !slices.ContainsFunc(findings, isVendors) {
		findings = append(findings, j.Of(AllImages, site.release)...)
		slices.SortStableFunc(findings, func(a, b Finding) int { return worseFirst(a.Claim, b.Claim) })
	}
	return findings, later
}

// ruleOnModule trusts the index's findings only if the scanner saw what the index has.
func (j *Judgement) ruleOnModule(v *Vulnerability, site *Site, s Sighting) Ruling {
	var versions []string
	for _, shipped := range site.modules[strings.ToLower(s.Package)] {
		if s.Image != AllImages && shipped.image != s.Image {
			continue
		}
		if shipped.mayBe(s.Version) {
			s.Package = shipped.Path
			return j.ruleByFindings(v, site, s)
		}
		versions = append(versions, shipped.version())
	}
	if len(versions) > 0 {
		slices.SortFunc(versions, semver.Compare)
		return rulingOf(differs(s, slices.Compact(versions)))
	}
	r := j.ruleByFindings(v, site, s)
	isUnseen := r.Basis == ByVersion && !site.listed[s.Image]
	if isUnseen || isVendors(r.Finding) {
		return r
	}
	return Undecided("the scanner saw " + s.Package + ", which the index does not have there: the program may come from another repository")
}

func differs(s Sighting, indexed []string) Claim {
	has := indexed[0]
	if len(indexed) > 1 {
		has = "other versions, from " + has + " to " + indexed[len(indexed)-1]
	}
	return Claim{Status: Unknown, Basis: ByVersion, Package: s.Package, Version: s.Version, Why: "is what the scanner saw, which differs from the index: that has " + has}
}

func isVendors(f Finding) bool { return f.Basis == ByVendor }

// ruleByVendor weighs a claim on something that git does not show against the vendor's word on
// the image. Only that word can show it to be closed in a later release.
func (j *Judgement) ruleByVendor(site *Site, s Sighting, c Claim) Ruling {
	r, row := rulingOf(c), j.rows[s.Image]
	if s.Image == AllImages || row == nil {
		return r
	}
	wordOn := func(release int) *Claim {
		if !j.judges(release) {
			return nil
		}
		return firmest(j.sets[row[j.columns[release]][slices.Index(bases[:], ByVendor)]])
	}
	switch word := wordOn(site.release); {
	case word == nil:
	case c.Basis == NoBasis:
		r.Claim = *word
	default:
		r.Finding = evidence{vendor: word, version: &c}.decide()
	}
	r.Later = func(_ *fix.Track, release int) fix.Status {
		if word := wordOn(release); word != nil && word.Status.Clear() {
			return fix.Present
		}
		return fix.Absent
	}
	return r
}
