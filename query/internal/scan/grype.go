package scan

import (
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A grypeReport is what `grype -o json` writes.
type grypeReport struct {
	Matches []struct {
		Vulnerability struct {
			ID       string `json:"id"`
			Severity string `json:"severity"`
			Fix      struct {
				Versions []string `json:"versions"`
			} `json:"fix"`
		} `json:"vulnerability"`
		Related []struct {
			ID string `json:"id"`
		} `json:"relatedVulnerabilities"`
		Artifact struct {
			Name    string `json:"name"`
			Version string `json:"version"`
			Type    string `json:"type"`
			PURL    string `json:"purl"`
		} `json:"artifact"`
	} `json:"matches"`
	Ignored []struct{} `json:"ignoredMatches"`
	Source  struct {
		Target jsontext.Value `json:"target"` // an object for an image, and else a path
	} `json:"source"`
}

func (g *grypeReport) image() Image {
	var target struct {
		UserInput      string   `json:"userInput"`
		ManifestDigest string   `json:"manifestDigest"`
		RepoDigests    []string `json:"repoDigests"`
	}
	if json.Unmarshal(g.Source.Target, &target) != nil {
		_ = json.Unmarshal(g.Source.Target, &target.UserInput) // with no path either, it names nothing
	}
	image := ImageOf(append(target.RepoDigests, target.UserInput)...)
	if image.HasDigest() { // which may be that of a list of manifests
		image.Digests = append(image.Digests, ImageOf(target.ManifestDigest).Digests...)
	}
	return image.withID(target.ManifestDigest) // Grype makes that up for an image that it did not pull
}

func (g *grypeReport) addTo(r *Report) error {
	r.file.Suppressed += len(g.Ignored)
	image := g.image()
	for _, m := range g.Matches {
		v, a := m.Vulnerability, m.Artifact
		var related []string
		for _, other := range m.Related {
			related = append(related, other.ID)
		}
		r.add(Row{
			ID: v.ID, CVE: onlyCVE(related), Image: image, Severity: v.Severity,
			Package: a.Name, Version: a.Version, FixedVersion: strings.Join(v.Fix.Versions, ", "), PURL: a.PURL, Kind: kindOf(a.Type),
		})
	}
	return nil
}

var grypeRemark = regexp.MustCompile(`( +KEV)?( +\([^()]*\))?\s*$`)

// cutGrypeRemark cuts off what Grype writes after a row's last column, such as "(kev, suppressed)".
// Counted as a cell, it would hide that another cell is empty.
func cutGrypeRemark(line string) (row, remark string) {
	start := grypeRemark.FindStringIndex(line)[0] // it fits the end of any line
	return line[:start], strings.TrimSpace(line[start:])
}
