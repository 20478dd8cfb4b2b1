package fact

import (
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/wire"
)

// Advisory is an entry of a database of vulnerabilities in Go modules.
type Advisory struct {
	ID      string
	Aliases []string // the CVEs and GHSAs that it is about
	// Related are flaws that are close, but not the same, such as the attack that it answers.
	Related []string
	// Referred are the other vulnerabilities whose pages it links to.
	Referred []string
	Summary  string
	Severity string // "low", "moderate", "important" or "critical", if it says
	// Modified is the publisher's date. Of two copies, the later one is kept.
	Published, Modified time.Time
	// Withdrawn entries are kept only so that an older copy cannot bring them back.
	Withdrawn  bool
	Unreviewed bool // a program made it
	Modules    []AffectedModule
	// Mirrored is set if it came in a copy of its database, and so goes if a later whole copy lacks it.
	Mirrored bool

	reading int       // see presentReading
	listed  time.Time // the date of the whole copy that had to restore or withdraw it, if one did
}

// AffectedModule is the versions and packages of a module that an advisory concerns.
type AffectedModule struct {
	Path     string // "stdlib" and "toolchain" mean Go itself
	Ranges   []AffectedRange
	Packages []string // if there are none, all are affected
	// Vague is set if the ranges are not the true ones, which Go's versions cannot express.
	Vague bool
	// Platforms name those of the packages that are affected only on some systems or architectures.
	Platforms []AffectedPlatform
}

// AffectedPlatform is where a package is affected, by GOOS and GOARCH. An empty list is no limit.
type AffectedPlatform struct {
	Package      string
	OSes, Arches []string
}

// AffectsOn reports whether one of the packages is affected on a platform such as linux/amd64, which may be unknown.
// "linux/" stands for every architecture.
func (m *AffectedModule) AffectsOn(importPath, platform string) bool {
	os, arch, isKnown := strings.Cut(platform, "/")
	allows := func(names []string, name string) bool {
		return len(names) == 0 || name == "" || slices.Contains(names, name)
	}
	isLimited := false
	for _, p := range m.Platforms {
		if p.Package == importPath && allows(p.OSes, os) && allows(p.Arches, arch) {
			return true
		}
		isLimited = isLimited || p.Package == importPath
	}
	return !isKnown || !isLimited
}

// AffectedRange is the versions from Introduced on, up to but not including Fixed, or up to
// and including LastAffected. Each has its leading v. An empty one is no bound.
type AffectedRange struct{ Introduced, Fixed, LastAffected string }

var advisories = factset.Declare(factset.Set[Advisory]{
	ID:       factset.ID{Name: "go-advisories", Version: 1, Owner: factset.OfIndex},
	Fields:   advisoryFields,
	Key:      func(a *Advisory) factset.Key { return factset.Key{Name: a.ID} },
	Prefer:   preferAdvisory,
	Feed:     FeedGo,
	PerBlock: 32,
	Names: func(a *Advisory) []string {
		names := slices.Concat([]string{a.ID}, a.Aliases, a.Related, a.Referred)
		for _, m := range a.Modules {
			names = append(names, m.Path)
		}
		return names
	},
	Documents: advisoryDocuments,
	Rules:     1,
})

func advisoryDocuments(all []Advisory) (documents []fulltext.Document) {
	for _, a := range all {
		if !a.Withdrawn {
			documents = append(documents, fulltext.Document{ID: a.ID, Title: a.Summary, Body: strings.Join(a.packageNames(), "\n")})
		}
	}
	return documents
}

func (a *Advisory) packageNames() (names []string) {
	for _, m := range a.Modules {
		names = append(append(names, m.Path), m.Packages...)
	}
	return names
}

func advisoryFields(c *wire.Codec, a *Advisory) {
	wire.String(c, &a.ID)
	wire.Time(c, &a.Modified)
	wire.Bool(c, &a.Withdrawn) // it stands here so that, of two with one date, a withdrawal wins
	wire.Time(c, &a.Published)
	wire.Strings(c, &a.Aliases)
	wire.String(c, &a.Summary)
	wire.String(c, &a.Severity)
	wire.Bool(c, &a.Unreviewed)
	wire.List(c, &a.Modules, func(c *wire.Codec, m *AffectedModule) {
		wire.String(c, &m.Path)
		wire.List(c, &m.Ranges, func(c *wire.Codec, r *AffectedRange) {
			wire.String(c, &r.Introduced)
			wire.String(c, &r.Fixed)
			wire.String(c, &r.LastAffected)
		})
		wire.Strings(c, &m.Packages)
		wire.Bool(c, &m.Vague)
	})
	wire.Bool(c, &a.Mirrored)
	wire.Section(c, 1, func(c *wire.Codec) {
		wire.Strings(c, &a.Related)
		wire.Strings(c, &a.Referred)
	})
	wire.Section(c, 2, func(c *wire.Codec) {
		wire.Int(c, &a.reading)
		wire.Time(c, &a.listed)
	})
	wire.Section(c, 3, func(c *wire.Codec) {
		for i := range a.Modules {
			wire.List(c, &a.Modules[i].Platforms, func(c *wire.Codec, p *AffectedPlatform) {
				wire.String(c, &p.Package)
				wire.Strings(c, &p.OSes)
				wire.Strings(c, &p.Arches)
			})
		}
	})
}

// Advisories returns the advisories that name some id in any way, or are of the module with
// some path, by id. Given "", it returns all. None is withdrawn.
func (r *Reader) Advisories(name string) (found []Advisory, err error) {
	if name == "" {
		found, err = advisories.All(r.sets)
	} else {
		found, err = advisories.Find(r.sets, name)
	}
	return slices.DeleteFunc(found, func(a Advisory) bool { return a.Withdrawn }), err
}

// VulnerabilityID writes an id as its publisher does: in upper case, but for the
// letters after "GHSA-".
func VulnerabilityID(typed string) string {
	id := strings.ToUpper(strings.TrimSpace(typed))
	if rest, isGitHubs := strings.CutPrefix(id, "GHSA-"); isGitHubs {
		return "GHSA-" + strings.ToLower(rest)
	}
	return id
}
