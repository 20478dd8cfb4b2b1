package scanners

import "github.com/reldex/reldex/query/internal/scan"

// A roxctlResult is what `roxctl image scan --output json` writes. It names no image.
type roxctlResult struct {
	Result struct {
		Summary         map[string]int `json:"summary"`
		Vulnerabilities []struct {
			ID           string `json:"cveId"`
			Severity     string `json:"cveSeverity"`
			Component    string `json:"componentName"`
			Version      string `json:"componentVersion"`
			FixedVersion string `json:"componentFixedVersion"`
		} `json:"vulnerabilities"`
	} `json:"result"`
}

func (x *roxctlResult) addTo(r *scan.Report) error {
	total, hasTotal := x.Result.Summary["TOTAL-VULNERABILITIES"]
	saysClean := hasTotal && total == 0
	if len(x.Result.Vulnerabilities) == 0 && !saysClean {
		return errUnknownJSON // it must not pass for a clean report
	}
	for _, v := range x.Result.Vulnerabilities {
		r.Add(scan.Row{ID: v.ID, Severity: v.Severity, Package: v.Component, Version: v.Version, FixedVersion: v.FixedVersion})
	}
	return nil
}

// An acsImage is an image as ACS stores it, which `roxctl image scan` writes with no --output.
type acsImage struct {
	Digest string `json:"id"`
	Name   struct {
		Full string `json:"fullName"`
	} `json:"name"`
	Scan *struct {
		Components []struct {
			Name    string `json:"name"`
			Version string `json:"version"`
			Source  string `json:"source"`
			Vulns   []struct {
				ID       string `json:"cve"`
				Severity string `json:"severity"`
				FixedBy  string `json:"fixedBy"`
			} `json:"vulns"`
		} `json:"components"`
	} `json:"scan"`
}

func (x *acsImage) addTo(r *scan.Report) error {
	if x.Scan == nil {
		r.AddFailedScan("ACS has no scan of " + x.Name.Full)
		return nil
	}
	image := scan.ImageWithDigest(x.Name.Full, x.Digest)
	for _, c := range x.Scan.Components {
		for _, v := range c.Vulns {
			r.Add(scan.Row{
				ID: v.ID, Image: image, Severity: v.Severity,
				Package: c.Name, Version: c.Version, FixedVersion: v.FixedBy, Kind: scan.KindOf(c.Source),
			})
		}
	}
	return nil
}
