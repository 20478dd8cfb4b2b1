package scanners

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/reldex/reldex/query/internal/scan"
)

// A cycloneDX is a bill of materials with vulnerabilities, in JSON or in XML.
type cycloneDX struct {
	Metadata struct {
		Component cdxComponent `json:"component" xml:"component"`
	} `json:"metadata" xml:"metadata"`
	Components      []cdxComponent     `json:"components" xml:"components>component"`
	Vulnerabilities []cdxVulnerability `json:"vulnerabilities" xml:"vulnerabilities>vulnerability"`
}

type cdxComponent struct {
	Ref        string `json:"bom-ref" xml:"bom-ref,attr"`
	Type       string `json:"type" xml:"type,attr"`
	Group      string `json:"group" xml:"group"`
	Name       string `json:"name" xml:"name"`
	Version    string `json:"version" xml:"version"`
	PURL       string `json:"purl" xml:"purl"`
	Properties []struct {
		Name  string `json:"name" xml:"name,attr"`
		Value string `json:"value" xml:",chardata"`
	} `json:"properties" xml:"properties>property"`
	Components []cdxComponent `json:"components" xml:"components>component"`
	// Before version 1.4, an extension put a component's vulnerabilities inside it.
	Vulnerabilities []cdxVulnerability `json:"-" xml:"vulnerabilities>vulnerability"`
}

type cdxVulnerability struct {
	ID         string `json:"id" xml:"id"`
	OldRef     string `json:"-" xml:"ref,attr"` // what it affects, before version 1.4
	References []struct {
		ID string `json:"id" xml:"id"`
	} `json:"references" xml:"references>reference"`
	Ratings []struct {
		Source struct {
			Name string `json:"name" xml:"name"`
		} `json:"source" xml:"source"`
		Severity string `json:"severity" xml:"severity"`
	} `json:"ratings" xml:"ratings>rating"`
	Affects []struct {
		Ref string `json:"ref" xml:"ref"`
	} `json:"affects" xml:"affects>target"`
}

func (c *cycloneDX) addTo(r *scan.Report) error {
	before := len(r.Rows)
	subject := &c.Metadata.Component
	whole := scan.Row{Image: subject.image()}
	places := map[string]scan.Row{subject.Ref: whole} // by the references to them
	addComponents(r, subject.Components, whole.Image, places)
	addComponents(r, c.Components, whole.Image, places)

	for _, v := range c.Vulnerabilities {
		if len(v.Affects) == 0 {
			r.Add(v.at(placeOf(v.OldRef, places, whole)))
		}
		for _, affected := range v.Affects {
			r.Add(v.at(placeOf(affected.Ref, places, whole)))
		}
	}
	if len(r.Rows) == before {
		return scan.OnlySBOM("CycloneDX")
	}
	return nil
}

// addComponents notes the image and the package that each component stands for.
func addComponents(r *scan.Report, components []cdxComponent, image scan.Image, places map[string]scan.Row) {
	for _, c := range components {
		place := scan.Row{Image: image, Package: c.Name, Version: c.Version, PURL: c.PURL}
		if strings.HasPrefix(c.PURL, "pkg:golang/") && c.Group != "" {
			place.Package = c.Group + "/" + c.Name
		}
		if c.Type == "container" {
			place = scan.Row{Image: c.image()}
		}
		places[c.Ref] = place
		for _, v := range c.Vulnerabilities {
			r.Add(v.at(place))
		}
		addComponents(r, c.Components, place.Image, places)
	}
}

// placeOf follows a reference. One into another document ends in "#" and that document's own.
func placeOf(ref string, places map[string]scan.Row, whole scan.Row) scan.Row {
	ref = strings.TrimSpace(ref)
	if ref == "" {
		return whole
	}
	if _, fragment, _ := strings.Cut(ref, "#"); strings.HasPrefix(ref, "urn:cdx:") {
		ref, _ = url.PathUnescape(fragment) // what cannot be read is not found
	}
	if place, found := places[ref]; found && ref != "" {
		return place
	}
	if strings.HasPrefix(ref, "pkg:") {
		whole.PURL = ref
	} else {
		whole.Doubt = "the report does not list the component that it affects"
	}
	return whole
}

// image finds the digest where Trivy, Grype or the standard puts it.
func (c *cdxComponent) image() scan.Image {
	var names []string
	for _, p := range c.Properties {
		if p.Name == "aquasecurity:trivy:RepoDigest" {
			names = append(names, p.Value)
		}
	}
	if digest := scan.ImageOf(c.PURL).Digests; digest != nil {
		names = append(names, c.Name, c.Name+"@"+digest[0])
	}
	// Grype's version is the digest of a manifest, which it makes up if the image was not in a registry.
	return scan.ImageOf(append(names, c.Name)...).WithID(c.Version)
}

// at returns the finding in a place. It has Red Hat's rating if there is one, and else the highest.
func (v *cdxVulnerability) at(place scan.Row) scan.Row {
	var related []string
	for _, reference := range v.References {
		related = append(related, reference.ID)
	}
	highest, redHats := "", ""
	for _, rating := range v.Ratings {
		if scan.SeverityOf(rating.Severity) > scan.SeverityOf(highest) {
			highest = rating.Severity
		}
		if rating.Source.Name == "redhat" {
			redHats = rating.Severity
		}
	}
	place.ID, place.CVE, place.Severity = strings.TrimSpace(v.ID), scan.OnlyCVE(related), cmp.Or(redHats, highest)
	return place
}
