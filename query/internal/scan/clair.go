package scan

import (
	"maps"
	"net/url"
	"slices"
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

// name does not take Clair's index report, which has packages but no verdict on them.
func (c *clairReport) name() string {
	return nameIf(c.ByPackage != nil, "Clair JSON")
}

func (c *clairReport) findings(*Report) (found []Finding) {
	image := ImageOf(c.Digest)
	for _, key := range slices.Sorted(maps.Keys(c.ByPackage)) {
		p := c.Packages[key]
		for _, id := range c.ByPackage[key] {
			v := c.Vulnerabilities[id]
			found = append(found, Finding{
				ID: leadingID(v.Name), Image: image, Severity: v.Severity,
				Package: p.Name, Version: p.Version, FixedVersion: fixedInRange(v.FixedVersion),
			})
		}
	}
	return found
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

// A quayReport is the reply of Quay's /api/v1/repository/REPO/manifest/DIGEST/security.
type quayReport struct {
	Status string `json:"status"`
	Data   struct {
		Layer *struct {
			Name     string // the manifest's digest
			Features []struct {
				Name, Version   string
				Vulnerabilities []struct{ Name, Severity, FixedBy string }
			}
		}
	} `json:"data"`
}

func (q *quayReport) name() string {
	isUnscanned := slices.Contains([]string{"queued", "failed", "unsupported", "manifest_layer_too_large"}, q.Status)
	return nameIf(q.Data.Layer != nil || isUnscanned, "Quay JSON")
}

func (q *quayReport) findings(r *Report) (found []Finding) {
	if q.Data.Layer == nil {
		r.Failures = append(r.Failures, "Quay's status is "+q.Status)
		return nil
	}
	image := ImageOf(q.Data.Layer.Name)
	for _, p := range q.Data.Layer.Features {
		for _, v := range p.Vulnerabilities {
			found = append(found, Finding{
				ID: leadingID(v.Name), Image: image, Severity: v.Severity,
				Package: p.Name, Version: p.Version, FixedVersion: v.FixedBy,
			})
		}
	}
	return found
}
