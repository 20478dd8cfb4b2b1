package rig

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// CSAF describes one of Red Hat's security documents: an erratum, or the VEX file of a CVE.
type CSAF struct {
	ID, Title string
	Updated   time.Time // 1 January 2026 if it is zero
	Bugs      []string
	Rows      []CSAFRow
}

// CSAFRow gives some components of one product a status.
type CSAFRow struct {
	CVE      string // a VEX file's own if it is empty
	Severity string // Important if it is empty
	Status   string // such as fixed or known_affected
	Product  CSAFProduct
	PURLs    []string
	// In a VEX file, Erratum shipped the fix on the day Issued.
	Erratum string
	Issued  time.Time
}

// CSAFProduct is a product as Red Hat names it.
type CSAFProduct struct{ ID, CPE string }

// OpenShift returns the product of a stream such as 4.17, or of 4.
func OpenShift(version string) CSAFProduct {
	return CSAFProduct{"9Base-RHOSE-" + version, "cpe:/a:redhat:openshift:" + version + "::el9"}
}

// RHEL returns the main line of RHEL at a minor such as 9.4, or all of 9.
func RHEL(version string) CSAFProduct {
	major, _, hasMinor := strings.Cut(version, ".")
	if !hasMinor {
		return CSAFProduct{"red_hat_enterprise_linux_" + major, "cpe:/o:redhat:enterprise_linux:" + major}
	}
	return CSAFProduct{"BaseOS-" + version + ".0.Z.MAIN", "cpe:/o:redhat:enterprise_linux:" + major + "::baseos"}
}

// EUS returns the extended support of a minor of RHEL.
func EUS(version string) CSAFProduct {
	return CSAFProduct{"BaseOS-" + version + ".0.Z.EUS", "cpe:/o:redhat:rhel_eus:" + version + "::baseos"}
}

// RPMs returns the purls of a source package and its binaries, at a version that may be empty.
func RPMs(version, source string, binaries ...string) []string {
	suffix := "?"
	if epoch, rest, hasEpoch := strings.Cut(version, ":"); hasEpoch {
		suffix = "@" + rest + "?epoch=" + epoch + "&"
	} else if version != "" {
		suffix = "@" + version + "?"
	}
	purls := []string{"pkg:rpm/redhat/" + source + suffix + "arch=src"}
	for _, name := range binaries {
		for _, arch := range []string{"x86_64", "aarch64", "ppc64le", "s390x"} {
			purls = append(purls, "pkg:rpm/redhat/"+name+suffix+"arch="+arch)
		}
	}
	return purls
}

// ImagePURL returns the purl of an image. With no digest, it means every build.
func ImagePURL(name, digest, commit string) string {
	repository := "repository_url=registry.example.com/openshift4/" + name
	if digest == "" {
		return "pkg:oci/" + name + "?" + repository
	}
	return fmt.Sprintf("pkg:oci/%s@%s?arch=amd64&%s&tag=v4.0.0-202601010000.p0.g%.7s.assembly.stream.el9", name, digest, repository, commit)
}

// Path returns where the publisher keeps the file, below advisories/ or vex/.
func (c CSAF) Path() string {
	return strings.Split(c.ID, "-")[1][:4] + "/" + strings.ToLower(strings.ReplaceAll(c.ID, ":", "_")) + ".json"
}

// Date returns when the document was last updated.
func (c CSAF) Date() time.Time { return cmp.Or(c.Updated, time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)) }

type object = map[string]any

// JSON returns the file. As Red Hat's do, it lists each pair of a product and a component several times.
func (c CSAF) JSON() []byte {
	var references, branches, relationships, vulnerabilities []object
	for _, bug := range c.Bugs {
		references = append(references, object{"category": "external", "url": "https://issues.redhat.com/browse/" + bug})
	}
	declared, byCVE := map[string]bool{}, map[string]object{}
	declare := func(id, kind, value string) {
		if !declared[id] {
			branches = append(branches, object{"name": id, "product": object{"name": id, "product_id": id, "product_identification_helper": object{kind: value}}})
		}
		declared[id] = true
	}
	for _, row := range c.Rows {
		declare(row.Product.ID, "cpe", row.Product.CPE)
		var pairs []string
		for _, purl := range row.PURLs {
			component := strings.NewReplacer("pkg:rpm/redhat/", "", "pkg:oci/", "", "?arch=", ".").Replace(purl)
			declare(component, "purl", purl)
			pair := row.Product.ID + ":" + component
			if !declared[pair] {
				relationships = append(relationships, object{
					"category": "default_component_of", "full_product_name": object{"name": pair, "product_id": pair},
					"product_reference": component, "relates_to_product_reference": row.Product.ID,
				})
			}
			pairs, declared[pair] = append(pairs, pair), true
		}
		cve := cmp.Or(row.CVE, c.ID)
		if byCVE[cve] == nil {
			byCVE[cve] = object{
				"cve": cve, "title": "a flaw, " + strings.ToLower(cve), "product_status": map[string][]string{}, "remediations": []object{}, "scores": []object{},
				"threats": []object{{"category": "impact", "details": cmp.Or(row.Severity, "Important")}},
			}
			vulnerabilities = append(vulnerabilities, byCVE[cve])
		}
		v := byCVE[cve]
		statuses := v["product_status"].(map[string][]string)
		statuses[row.Status] = append(statuses[row.Status], pairs...)
		v["scores"] = append(v["scores"].([]object), object{"products": pairs})
		if row.Status == "fixed" {
			v["remediations"] = append(v["remediations"].([]object), object{
				"category": "vendor_fix", "date": cmp.Or(row.Issued, c.Date()), "product_ids": pairs,
				"url": "https://access.redhat.com/errata/" + cmp.Or(row.Erratum, c.ID),
			})
		}
	}
	text, err := json.MarshalIndent(object{
		"document": object{
			"csaf_version": "2.0", "title": c.Title, "references": references,
			"publisher": object{"name": "Red Hat Product Security", "namespace": "https://www.redhat.com"},
			"tracking":  object{"id": c.ID, "initial_release_date": c.Date(), "current_release_date": c.Date()},
		},
		"product_tree":    object{"branches": []object{{"category": "vendor", "branches": branches}}, "relationships": relationships},
		"vulnerabilities": vulnerabilities,
	}, "", "  ")
	check(err)
	return text
}
