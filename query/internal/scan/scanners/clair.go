package scanners

import (
	"cmp"
	"maps"
	"net/url"
	"slices"

	"github.com/reldex/reldex/query/internal/scan"
)

// A clairReport is Clair's vulnerability report, as `clairctl report -o json` writes it.
type clairReport struct {
	Digest   string `json:"manifest_hash"`
	Packages map[string]struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	} `json:"packages"`
	Vulnerabilities map[string]struct {
		Name         string `json:"name"`
		Severity     string `json:"normalized_severity"`
		FixedVersion string `json:"fixed_in_version"`
	} `json:"vulnerabilities"`
	ByPackage map[string][]string `json:"package_vulnerabilities"`
}

func (c *clairReport) addTo(r *scan.Report) error {
	if c.ByPackage == nil {
		return scan.OnlySBOM("Clair's index report")
	}
	image := scan.ImageOf(c.Digest)
	for _, key := range slices.Sorted(maps.Keys(c.ByPackage)) {
		p := c.Packages[key]
		for _, id := range c.ByPackage[key] {
			v := c.Vulnerabilities[id]
			r.Add(scan.Row{
				ID: cmp.Or(scan.LeadingID(v.Name), v.Name), Image: image, Severity: v.Severity,
				Package: p.Name, Version: p.Version, FixedVersion: fixedInRange(v.FixedVersion),
			})
		}
	}
	return nil
}

// fixedInRange returns the version that has the fix. For some languages' packages, Clair
// writes a range in its place, as in "fixed=1.2.3&introduced=1.0".
func fixedInRange(text string) string {
	bounds, _ := url.ParseQuery(text) // what is no range is a version
	if bounds.Has("fixed") || bounds.Has("introduced") || bounds.Has("lastAffected") {
		return bounds.Get("fixed")
	}
	return text
}

// A quayReport is the reply of Quay's /api/v1/repository/REPO/manifest/DIGEST/security, or only its data.
type quayReport struct {
	Status string                     `json:"status"`
	Data   struct{ Layer *quayLayer } `json:"data"`
	Layer  *quayLayer
}

type quayLayer struct {
	Name     string // the manifest's digest
	Features []struct {
		Name, Version   string
		Vulnerabilities []struct{ Name, Severity, FixedBy string }
	}
}

func (q *quayReport) addTo(r *scan.Report) error {
	layer := cmp.Or(q.Data.Layer, q.Layer)
	if slices.Contains([]string{"queued", "failed", "unsupported", "manifest_layer_too_large"}, q.Status) {
		r.AddFailedScan("Quay's status is " + q.Status)
		return nil
	}
	if layer == nil {
		return errUnknownJSON
	}
	image := scan.ImageOf(layer.Name)
	for _, p := range layer.Features {
		for _, v := range p.Vulnerabilities {
			r.Add(scan.Row{ID: cmp.Or(scan.LeadingID(v.Name), v.Name), Image: image, Severity: v.Severity, Package: p.Name, Version: p.Version, FixedVersion: v.FixedBy})
		}
	}
	return nil
}
