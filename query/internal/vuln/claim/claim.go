// Package claim has what one piece of evidence says of a vulnerability in an image.
package claim

import "slices"

// Status is how an image stands to a vulnerability.
type Status string

// The statuses of an image.
const (
	Affected    Status = "affected"
	Unknown     Status = "unknown"
	Fixed       Status = "fixed"
	NotAffected Status = "not_affected"
)

// WorstFirst orders the statuses as a reader should meet them.
var WorstFirst = [...]Status{Affected, Unknown, Fixed, NotAffected}

// Compare puts the worse status first.
func (s Status) Compare(t Status) int {
	return slices.Index(WorstFirst[:], s) - slices.Index(WorstFirst[:], t)
}

// Clear reports whether an image needs nothing done.
func (s Status) Clear() bool { return s == Fixed || s == NotAffected }

// Basis is a kind of evidence.
type Basis string

// The kinds of evidence.
const (
	ByVendor  Basis = "vendor"
	ByVersion Basis = "version"
	ByBinary  Basis = "binary" // what an image that was read holds
	ByCommit  Basis = "commit"
	ByRelated Basis = "related" // the advisory of a related flaw
)

// A Claim is what one piece of evidence says of an image.
type Claim struct {
	Status Status
	Basis  Basis
	// Package is empty if the claim is about all of the image, as a commit's is.
	Package, Version, FixedVersion string
	Directory                      string // of the Go module that has the package, unless that is the root
	Program                        string // the path of the program that has the package, in an image that was read
	Advisory                       string
	RPM                            bool   // it is about RPMs
	Justification                  string // CSAF's label for why the vendor says "not affected"
	// Why completes a sentence about the package, or stands alone if there is none.
	Why string
	// Uncollected is set if a later ingest may settle what is unknown. It is the name
	// of the repository whose facts are missing, or one of package vuln's names for other facts.
	Uncollected string

	// Disputed is set if the status is unknown because the evidence disagrees.
	Disputed bool
	// TakenFrom is set if the claim is about the programs that the image takes from another, which it names.
	TakenFrom string
	// OwnProgramsOnly is set on a clearance if it is not known whether the image takes programs from others.
	OwnProgramsOnly bool
	// WholeModule is set if the advisory names no package, so that the flawed code may not be there at all.
	WholeModule bool

	// DeniesFix is set on a commit's claim if history shows that the fix is missing, and does not merely lack a sign of it.
	DeniesFix bool
	// Foreign is set if the claim is about an RPM or a program that the image's own commits do not build.
	Foreign bool
	// VendorMayPatch is set if Red Hat builds the package, and so may have fixed it without raising its version.
	VendorMayPatch bool
}

// IsRedHats reports whether a claim rests on Red Hat's data, which says nothing of the streams that it leaves out.
func (c Claim) IsRedHats() bool { return c.Basis == ByVendor || c.RPM }

// IsBlindSpot reports whether a claim only says that an image's packages are not known.
// It would stand under every vulnerability, so a list tells it once.
func (c Claim) IsBlindSpot() bool { return c.IsOfPackages() && c.Package == "" }

// IsOfPackages reports whether a claim rests on what an image has, by its source or as it was read.
func (c Claim) IsOfPackages() bool { return c.Basis == ByVersion || c.Basis == ByBinary }

// IsOwn reports whether a claim is about what the image's own commits build.
func (c Claim) IsOwn() bool { return c.TakenFrom == "" && !c.Foreign }

// IsOfImageRPM reports whether a claim is about an RPM inside an image other than the operating system.
func (c Claim) IsOfImageRPM() bool { return c.RPM && c.Foreign }

// Says reports whether a claim, which may be nil, has a status.
func (c *Claim) Says(status Status) bool { return c != nil && c.Status == status }

// Clears reports whether a claim, which may be nil, leaves nothing to be done.
func (c *Claim) Clears() bool { return c != nil && c.Status.Clear() }

// WorseFirst orders claims by their statuses.
func WorseFirst(a, b Claim) int { return a.Status.Compare(b.Status) }

// Worst returns nil if there are no claims.
func Worst(claims []Claim) *Claim {
	if len(claims) == 0 {
		return nil
	}
	return new(slices.MinFunc(claims, WorseFirst))
}
