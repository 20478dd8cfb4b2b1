package scan

import (
	"regexp"
	"slices"
	"strings"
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

func (p *snykProject) addTo(r *Report) error {
	switch {
	case p.Error != "":
		r.addFailure(p.Error)
	case p.Vulnerabilities == nil:
		return errUnknownJSON
	}
	p.addRows(r, ImageOf(repeatedRepository.ReplaceAllString(p.Path, "$1")))
	return nil
}

// repeatedRepository fits a path such as "quay.io/org/app:v1/org/app".
var repeatedRepository = regexp.MustCompile(`^(.*/[^/]*:[\w.-]+)/.+$`)

func (p *snykProject) addRows(r *Report, image Image) {
	r.file.Suppressed += len(p.Filtered.Ignored)
	for _, v := range p.Vulnerabilities {
		if v.Type == "license" {
			r.file.OtherChecks++
			continue
		}
		ids := v.Identifiers.CVE
		if len(ids) == 0 {
			ids = slices.Concat(v.Identifiers.GHSA, v.Identifiers.GO, []string{v.ID})[:1]
		}
		for _, id := range ids {
			r.add(Row{
				ID: id, Image: image, Severity: v.Severity, Kind: kindOf(p.PackageManager),
				Package: v.Name, Version: v.Version, FixedVersion: strings.Join(v.FixedIn, ", "),
			})
		}
	}
	for _, application := range p.Applications {
		application.addRows(r, image)
	}
}
