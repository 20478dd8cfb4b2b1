package scanners

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reldex/reldex/query/internal/scan"
)

// A snykProject is what `snyk container test --json` writes. The image's own packages
// are the project, and each program in it is an application.
type snykProject struct {
	Path            string        `json:"path"` // the image, often with its repository repeated after it
	Error           string        `json:"error"`
	PackageManager  string        `json:"packageManager"`
	Applications    []snykProject `json:"applications"`
	Vulnerabilities []struct {
		ID          string                           `json:"id"`
		Type        string                           `json:"type"`
		Identifiers struct{ CVE, GHSA, GO []string } `json:"identifiers"`
		Name        string                           `json:"name"`
		Version     string                           `json:"version"`
		FixedIn     []string                         `json:"fixedIn"`
		Severity    string                           `json:"severity"`
	} `json:"vulnerabilities"`
	Filtered struct {
		Ignored []struct{} `json:"ignore"`
	} `json:"filtered"`
}

func (p *snykProject) addTo(r *scan.Report) error {
	switch {
	case p.Error != "":
		r.AddFailedScan(p.Error)
	case p.Vulnerabilities == nil:
		return errUnknownJSON
	}
	p.addRows(r, scan.ImageOf(repeatedRepository.ReplaceAllString(p.Path, "$1")))
	return nil
}

// repeatedRepository fits a path such as "quay.io/org/app:v1/org/app".
var repeatedRepository = regexp.MustCompile(`^(.*/[^/]*:[\w.-]+)/.+$`)

func (p *snykProject) addRows(r *scan.Report, image scan.Image) {
	r.File.Suppressed += len(p.Filtered.Ignored)
	for _, v := range p.Vulnerabilities {
		if v.Type == "license" {
			r.File.OtherChecks++
			continue
		}
		ids := v.Identifiers.CVE
		if len(ids) == 0 {
			ids = slices.Concat(v.Identifiers.GHSA, v.Identifiers.GO, []string{v.ID})[:1]
		}
		for _, id := range ids {
			r.Add(scan.Row{
				ID: id, Image: image, Severity: v.Severity, Kind: scan.KindOf(p.PackageManager),
				Package: v.Name, Version: v.Version, FixedVersion: strings.Join(v.FixedIn, ", "),
			})
		}
	}
	for _, application := range p.Applications {
		application.addRows(r, image)
	}
}
