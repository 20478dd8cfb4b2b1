package render

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/internal/scan"
)

type vexDocument struct {
	Context    string            `json:"@context"`
	ID         string            `json:"@id"`
	Author     string            `json:"author"`
	Timestamp  string            `json:"timestamp"`
	Version    int               `json:"version"`
	Tooling    string            `json:"tooling"`
	Statements []json.RawMessage `json:"statements"`
}

type vexStatement struct {
	Vulnerability struct {
		Name    string   `json:"name"`
		Aliases []string `json:"aliases,omitempty"`
	} `json:"vulnerability"`
	Products      []vexProduct `json:"products"`
	Status        string       `json:"status"`
	Notes         string       `json:"status_notes"`
	Justification string       `json:"justification,omitempty"`
	Action        string       `json:"action_statement,omitempty"`
}

type vexProduct struct {
	PURL     string       `json:"@id"`
	Packages []vexProduct `json:"subcomponents,omitempty"`
}

// OpenVEX writes the findings as an OpenVEX 0.2.0 document, issued at some time. A product is an
// image and its subcomponent a package, both by purl. The format has no empty document, so to have
// no findings is a [query.ErrInvalid].
func OpenVEX(w io.Writer, t *query.Triaged, issued time.Time) error {
	d := vexDocument{Context: "https://openvex.dev/ns/v0.2.0", Author: "reldex", Timestamp: issued.UTC().Format(time.RFC3339), Version: 1, Tooling: "reldex triage"}
	whole, seen := sha256.New(), map[[sha256.Size]byte]bool{}
	for _, f := range t.Findings {
		statement, err := json.Marshal(statementOf(f, t.Release))
		if err != nil {
			return err
		}
		if sum := sha256.Sum256(statement); !seen[sum] { // the schema forbids equal ones
			seen[sum], d.Statements = true, append(d.Statements, statement)
			whole.Write(sum[:])
		}
	}
	if len(d.Statements) == 0 {
		return fmt.Errorf("an OpenVEX document with no statement is %w, and no finding was judged", query.ErrInvalid)
	}
	d.ID = fmt.Sprintf("https://openvex.dev/docs/public/vex-%x", whole.Sum(nil))
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(d)
}

func statementOf(f *query.Finding, release query.Release) vexStatement {
	s := vexStatement{Status: string(f.Status), Notes: document.Printable(findingEvidence(f)), Products: productsOf(f, release)}
	s.Vulnerability.Name = publishedID(f.ID)
	for _, alias := range f.Aliases {
		s.Vulnerability.Aliases = append(s.Vulnerability.Aliases, publishedID(alias))
	}
	switch {
	case f.Status == query.ImageAffected && f.Take != "":
		s.Action = "Upgrade to " + f.Take + "."
	case f.Status == query.ImageAffected:
		s.Action = "No indexed release is known to close it."
	case f.Status == query.ImageNotAffected && f.Justification != "":
		s.Justification = f.Justification
	case f.Status != query.ImageFixed:
		s.Status = "under_investigation"
	}
	return s
}

// productsOf names an image as Trivy and Grype do: by the last part of the repository
// that they pulled it from, and its digest.
func productsOf(f *query.Finding, release query.Release) (products []vexProduct) {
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
		purls = []string{scan.PURL("generic", strings.TrimSuffix("openshift/"+f.Image, "/"), release.Version)}
	}
	slices.Sort(purls)
	for _, purl := range slices.Compact(purls) {
		products = append(products, vexProduct{purl, packagesOf(f)})
	}
	return products
}

// packagesOf narrows a statement to its package. With none, it would clear every package of the image.
func packagesOf(f *query.Finding) (packages []vexProduct) {
	if f.Package == "" {
		return nil
	}
	purl := cmp.Or(f.PURL, scan.PURL("generic", f.Package, f.Version))
	// Trivy writes Go's own version with a "v", and Grype without.
	if version, isGo := strings.CutPrefix(purl, "pkg:golang/stdlib@"); isGo {
		version = strings.TrimPrefix(version, "v")
		return []vexProduct{{PURL: "pkg:golang/stdlib@v" + version}, {PURL: "pkg:golang/stdlib@" + version}}
	}
	return []vexProduct{{PURL: purl}}
}
