package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/openvex/go-vex/pkg/vex"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/internal/scan"
)

// OpenVEX writes the findings as an OpenVEX document, issued at some time. A product is an
// image and its subcomponent a package, both by purl.
func OpenVEX(w io.Writer, t *query.Triaged, issued time.Time) error {
	d := vex.New()
	d.Author, d.AuthorRole, d.Tooling, d.Timestamp = "reldex", "", "reldex triage", &issued
	stated, content := statedSubjects{map[vexSubject]bool{}, map[vexSubject]bool{}}, sha256.New()
	for _, f := range t.Findings {
		s := statementOf(f)
		s.Products = slices.DeleteFunc(s.Products, func(p vex.Product) bool { return !stated.add(f, p) })
		if len(s.Products) == 0 {
			continue
		}
		if err := s.Validate(); err != nil {
			return fmt.Errorf("the statement on %s: %w", f.ID, err)
		}
		d.Statements = append(d.Statements, s)
		fmt.Fprintln(content, s.Vulnerability, s.Products, s.Status, s.StatusNotes, s.ActionStatement)
	}
	// The library's GenerateCanonicalID takes quadratic time, and a cluster has 50,000 findings.
	d.ID = fmt.Sprintf("%s/public/vex-%x", vex.DefaultNamespace, content.Sum(nil))
	return d.ToJSON(w)
}

// statedSubjects keeps a later statement from hiding what an earlier one leaves open. A scanner
// obeys the last statement that fits, and findings come worst first.
type statedSubjects struct {
	packages   map[vexSubject]bool
	openImages map[vexSubject]bool // with no package
}

type vexSubject struct{ id, image, pkg string }

// add reports whether a finding may be stated of a product.
func (stated statedSubjects) add(f *query.Finding, p vex.Product) bool {
	id := f.ID
	if !strings.HasPrefix(id, "CVE-") { // its statement also fits its aliases, of which a CVE sorts first
		id = slices.Min(append(slices.Clone(f.Aliases), id))
	}
	ofPackage, ofImage := vexSubject{id, p.ID, packagePURL(f)}, vexSubject{id, p.ID, ""}
	clearsEveryPackage := f.Status.Clear() && f.Package == ""
	wouldHide := clearsEveryPackage && stated.openImages[ofImage]
	if stated.packages[ofPackage] || wouldHide {
		return false
	}
	stated.packages[ofPackage] = true
	if !f.Status.Clear() {
		stated.openImages[ofImage] = true
	}
	return true
}

func statementOf(f *query.Finding) vex.Statement {
	s := vex.Statement{Status: vex.StatusUnderInvestigation, StatusNotes: document.Printable(f.Explain()), Products: productsOf(f)}
	if f.Evidence.OwnProgramsOnly {
		s.StatusNotes += " (of the image's own programs: its Dockerfiles were not read)"
	}
	s.Vulnerability.Name = vex.VulnerabilityID(PublishedID(f.ID))
	for _, alias := range f.Aliases {
		// An advisory may cover several CVEs, and what is said of one does not hold for the others.
		if isOtherCVE := strings.HasPrefix(f.ID, "CVE-") && strings.HasPrefix(alias, "CVE-"); !isOtherCVE {
			s.Vulnerability.Aliases = append(s.Vulnerability.Aliases, vex.VulnerabilityID(PublishedID(alias)))
		}
	}
	switch justification := vex.Justification(f.Justification); {
	case f.Disputed, f.NoEvidence:
	case f.Status == query.ImageAffected && f.Take != "":
		s.Status, s.ActionStatement = vex.StatusAffected, "Upgrade to "+f.Take+"."
	case f.Status == query.ImageAffected:
		s.Status, s.ActionStatement = vex.StatusAffected, "No release that can be updated to is known to close it."
	case f.Status == query.ImageNotAffected && justification.Valid():
		s.Status, s.Justification = vex.StatusNotAffected, justification
	case f.Status == query.ImageFixed:
		s.Status = vex.StatusFixed
	}
	return s
}

// productsOf names an image as Trivy and Grype do: by the last part of the repository
// that they pulled it from, and its digest.
func productsOf(f *query.Finding) (products []vex.Product) {
	var purls []string
	for _, spec := range f.PullSpecs {
		image := scan.ImageOf(spec)
		if image.Digests == nil {
			continue
		}
		repository, _, isNamed := strings.Cut(spec, "@")
		name, _, _ := strings.Cut(repository[strings.LastIndexByte(repository, '/')+1:], ":")
		if !isNamed {
			name = f.Image
		}
		purls = append(purls, scan.PURL("oci", strings.ToLower(name), image.Digests[0]))
	}
	if len(purls) == 0 {
		purls = []string{scan.PURL("generic", strings.TrimSuffix("openshift/"+f.Image, "/"), f.Release)}
	}
	slices.Sort(purls)
	for _, purl := range slices.Compact(purls) {
		products = append(products, vex.Product{Component: vex.Component{ID: purl}, Subcomponents: packagesOf(f)})
	}
	return products
}

func packagePURL(f *query.Finding) string {
	if f.Package == "" {
		return ""
	}
	return cmp.Or(f.PURL, scan.PURL("generic", f.Package, f.Version))
}

// packagesOf narrows a statement to its package. With none, it would clear every package of the image.
func packagesOf(f *query.Finding) (packages []vex.Subcomponent) {
	purls := []string{packagePURL(f)}
	// Trivy writes Go's own version with a "v", and Grype without.
	if version, isGo := strings.CutPrefix(purls[0], "pkg:golang/stdlib@"); isGo {
		version = strings.TrimPrefix(version, "v")
		purls = []string{"pkg:golang/stdlib@v" + version, "pkg:golang/stdlib@" + version}
	}
	for _, purl := range purls {
		if purl != "" {
			packages = append(packages, vex.Subcomponent{Component: vex.Component{ID: purl}})
		}
	}
	return packages
}

// PublishedID spells an id as its database does, and as scanners match it.
func PublishedID(id string) string {
	if rest, isGitHubs := strings.CutPrefix(id, "GHSA-"); isGitHubs {
		return "GHSA-" + strings.ToLower(rest)
	}
	return id
}
