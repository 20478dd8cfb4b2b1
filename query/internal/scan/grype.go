package scan

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A grypeReport is what `grype -o json` writes. Its ignored matches are no findings.
type grypeReport struct {
	Matches []struct {
		Vulnerability struct {
			ID       string `json:"id"`
			Severity string `json:"severity"`
			Fix      struct {
				Versions []string `json:"versions"`
			} `json:"fix"`
		} `json:"vulnerability"`
		Artifact struct {
			Name    string `json:"name"`
			Version string `json:"version"`
			Type    string `json:"type"`
			PURL    string `json:"purl"`
		} `json:"artifact"`
	} `json:"matches"`
	Source struct {
		Target jsontext.Value `json:"target"` // an object for an image, and else a path
	} `json:"source"`
}

func (g *grypeReport) name() string {
	return nameIf(g.Matches != nil, "Grype JSON")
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
	return ImageOf(slices.Concat(target.RepoDigests, []string{target.UserInput, target.ManifestDigest})...)
}

func (g *grypeReport) findings(*Report) (found []Finding) {
	image := g.image()
	for _, m := range g.Matches {
		v, a := m.Vulnerability, m.Artifact
		found = append(found, Finding{
			ID: v.ID, Image: image, Severity: v.Severity,
			Package: a.Name, Version: a.Version, FixedVersion: strings.Join(v.Fix.Versions, ", "), PURL: a.PURL, Kind: kindOf(a.Type),
		})
	}
	return found
}

var grypeRemark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`( +KEV)?( +\([^()]*\))?\s*$`) })

// cutGrypeRemark cuts off what Grype writes after a row's last column, such as "(kev, suppressed)".
// Counted as a cell, it would hide that another cell is empty.
func cutGrypeRemark(line string) (row, remark string) {
	start := grypeRemark().FindStringIndex(line)[0] // it fits the end of any line
	return line[:start], strings.TrimSpace(line[start:])
}
