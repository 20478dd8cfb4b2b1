package scan

// A roxctlReport is what `roxctl image scan` writes: a result with --output json, which
// names no image, and without that flag the image as ACS stores it.
type roxctlReport struct {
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

func (x *roxctlReport) name() string {
	return nameIf(x.Result.Summary != nil || x.Result.Vulnerabilities != nil || x.Scan != nil, "roxctl JSON")
}

func (x *roxctlReport) findings(*Report) (found []Finding) {
	for _, v := range x.Result.Vulnerabilities {
		found = append(found, Finding{ID: v.ID, Severity: v.Severity, Package: v.Component, Version: v.Version, FixedVersion: v.FixedVersion})
	}
	if x.Scan == nil {
		return found
	}
	image := imageWithDigest(x.Name.Full, x.Digest)
	for _, c := range x.Scan.Components {
		for _, v := range c.Vulns {
			found = append(found, Finding{
				ID: v.ID, Image: image, Severity: v.Severity,
				Package: c.Name, Version: c.Version, FixedVersion: v.FixedBy, Kind: kindOf(c.Source),
			})
		}
	}
	return found
}
