package fact

import (
	"slices"
	"time"

	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/ids"
	"github.com/reldex/reldex/index/internal/wire"
)

// Bulletin is what one of Red Hat's security documents says of OpenShift and RHEL.
// It is an erratum, or the VEX file of one CVE.
type Bulletin struct {
	ID string // such as RHSA-2025:3301, or the CVE of a VEX file
	// Updated is the publisher's date. Of two copies, the later one is kept.
	Issued, Updated time.Time
	// Withdrawn bulletins are kept only so that an older copy cannot bring them back.
	Withdrawn bool
	Title     string
	Severity  string   // "low", "moderate", "important" or "critical", if it says
	Release   string   // the version of OpenShift that an erratum is of, if any
	Bugs      []string // that such an erratum fixes
	CVEs      []BulletinCVE
	// Statements are listed once, though an erratum often makes each of many CVEs.
	Statements []Statement
	// FromVEXFeed is set for a file of vex-feed/, which takes the place of the CVE's file in vex/.
	FromVEXFeed bool

	reading int // see presentReading
}

// BulletinCVE is one vulnerability of a bulletin.
type BulletinCVE struct {
	ID, Title, Severity string
	Statements          []int32 // places in [Bulletin.Statements]
}

// Statement is Red Hat's word on one package or one image of one product.
type Statement struct {
	Status  VendorStatus
	Product Product
	// Justification is CSAF's label for why it is not affected, such as component_not_present.
	Justification string
	// Erratum shipped the fix on the day Issued.
	Erratum string
	Issued  time.Time

	// Package is a source package, and Binaries are the RPMs that are built from it. If there
	// are none, all are meant. An RPM whose source is not stated stands as its own.
	Package  string
	Binaries []string
	Version  string // of the package that has the fix: [EPOCH:]VERSION-RELEASE

	// Image is Red Hat's name of an image, which is not the payload's.
	Image   string
	Digests []string // the first 16 digits of the fixed image's digest, on each architecture
	Commit  string   // that it was built from, abbreviated
	// WholeCommit is set if no image that the bulletin lists without the fix has the same commit.
	WholeCommit bool
}

// VendorStatus is what a statement says. The numbers are stored.
type VendorStatus uint8

// CSAF's product statuses.
const (
	VendorFixed         VendorStatus = 1
	VendorAffected      VendorStatus = 2
	VendorNotAffected   VendorStatus = 3
	VendorInvestigating VendorStatus = 4
)

// Product is a version of RHEL or of OpenShift.
type Product struct {
	OpenShift bool
	Major     int
	Minor     int // or [AnyMinor]
	// Extended is set for the extended support of one RHEL minor, from which no later minor is made.
	Extended bool
}

// AnyMinor is the minor of a product that stands for a whole major version.
const AnyMinor = -1

// Family returns the major version that a product is of: RHEL 9 for RHEL 9.4.
func (p Product) Family() Product {
	return Product{OpenShift: p.OpenShift, Major: p.Major, Minor: AnyMinor}
}

// IsVEX reports whether the bulletin is a CVE's, and so lists all that Red Hat has said of it.
func (b *Bulletin) IsVEX() bool { return ids.KindOf(b.ID).IsVulnerability() }

var bulletins = factset.Declare(factset.Set[Bulletin]{
	ID:       factset.ID{Name: "redhat", Version: 1, Owner: factset.OfIndex},
	Fields:   bulletinFields,
	Key:      func(b *Bulletin) factset.Key { return factset.Key{Name: b.ID} },
	Prefer:   preferBulletin,
	Feed:     FeedRedHat,
	PerBlock: 8,
	Names: func(b *Bulletin) []string {
		if b.Release == "" {
			return nil
		}
		return append([]string{b.Release}, b.Bugs...)
	},
	Derive: deriveFlaws,
	Rules:  2,
})

func bulletinFields(c *wire.Codec, b *Bulletin) {
	wire.String(c, &b.ID)
	wire.Time(c, &b.Updated)
	wire.Bool(c, &b.Withdrawn) // it stands here so that, of two with one date, a withdrawal wins
	wire.Time(c, &b.Issued)
	wire.String(c, &b.Title)
	wire.String(c, &b.Severity)
	wire.String(c, &b.Release)
	wire.Strings(c, &b.Bugs)
	wire.List(c, &b.CVEs, func(c *wire.Codec, cve *BulletinCVE) {
		wire.String(c, &cve.ID)
		wire.String(c, &cve.Title)
		wire.String(c, &cve.Severity)
		wire.Ints(c, &cve.Statements)
	})
	wire.List(c, &b.Statements, statementFields)
	wire.Section(c, 9, func(c *wire.Codec) {
		wire.Int(c, &b.reading)
		wire.Bool(c, &b.FromVEXFeed)
	})
}

func statementFields(c *wire.Codec, s *Statement) {
	wire.Int(c, &s.Status)
	wire.Bool(c, &s.Product.OpenShift)
	wire.Int(c, &s.Product.Major)
	wire.Int(c, &s.Product.Minor)
	wire.Bool(c, &s.Product.Extended)
	wire.String(c, &s.Justification)
	wire.String(c, &s.Erratum)
	wire.Time(c, &s.Issued)
	wire.String(c, &s.Package)
	wire.Strings(c, &s.Binaries)
	wire.String(c, &s.Version)
	wire.String(c, &s.Image)
	wire.Strings(c, &s.Digests)
	wire.String(c, &s.Commit)
	wire.Bool(c, &s.WholeCommit)
}

// HasBulletins reports whether any of Red Hat's documents was ingested.
func (r *Reader) HasBulletins() bool { return r.sets[bulletins.ID] != nil }

// Bulletin returns the bulletin with an id, or nil if there is none or it is withdrawn.
func (r *Reader) Bulletin(id string) (*Bulletin, error) {
	b, err := bulletins.Get(r.sets, factset.Key{Name: id})
	if b == nil || b.Withdrawn {
		return nil, err
	}
	return b, nil
}

// Errata returns the errata of the release with some version, or those that list some bug, by id.
func (r *Reader) Errata(versionOrBug string) ([]Bulletin, error) {
	found, err := bulletins.Find(r.sets, versionOrBug)
	return slices.DeleteFunc(found, func(b Bulletin) bool { return b.Withdrawn }), err
}
