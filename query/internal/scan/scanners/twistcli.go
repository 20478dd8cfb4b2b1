package scanners

import (
	"strings"

	"github.com/reldex/reldex/query/internal/scan"
)

// A twistcliReport is what Prisma Cloud's `twistcli images scan --output-file` writes.
type twistcliReport struct {
	Results []struct {
		ID       string `json:"id"`
		Name     string `json:"name"`
		Digest   string `json:"digest"`
		Packages []struct {
			Name string `json:"name"`
			Type string `json:"type"`
		} `json:"packages"`
		Vulnerabilities []struct {
			ID       string `json:"id"`
			Severity string `json:"severity"`
			Package  string `json:"packageName"`
			Version  string `json:"packageVersion"`
			Status   string `json:"status"` // such as "fixed in 0.33.0"
		} `json:"vulnerabilities"`
		Compliances []struct{} `json:"compliances"`
	} `json:"results"`
}

func (t *twistcliReport) addTo(r *scan.Report) error {
	for _, result := range t.Results {
		r.File.OtherChecks += len(result.Compliances)
		kinds := map[string]scan.Kind{}
		for _, p := range result.Packages {
			kinds[p.Name] = scan.KindOf(p.Type)
		}
		image := scan.ImageWithDigest(result.Name, result.Digest).WithID(result.ID)
		for _, v := range result.Vulnerabilities {
			_, fixed, _ := strings.Cut(v.Status, "fixed in ")
			r.Add(scan.Row{ID: v.ID, Image: image, Severity: v.Severity, Package: v.Package, Version: v.Version, FixedVersion: fixed, Kind: kinds[v.Package]})
		}
	}
	return nil
}
