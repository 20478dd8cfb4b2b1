package scanners

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/reldex/reldex/query/internal/scan"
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

func (g *grypeReport) image() scan.Image {
	var target struct {
		UserInput      string   `json:"userInput"`
		ManifestDigest string   `json:"manifestDigest"`
		RepoDigests    []string `json:"repoDigests"`
	}
	if json.Unmarshal(g.Source.Target, &target) != nil {
		_ = json.Unmarshal(g.Source.Target, &target.UserInput) // with no path either, it names nothing
	}
	image := scan.ImageOf(append(target.RepoDigests, target.UserInput)...)
	if image.HasDigest() { // which may be that of a list of manifests
		image.Digests = append(image.Digests, scan.ImageOf(target.ManifestDigest).Digests...)
	}
	return image.WithID(target.ManifestDigest) // Grype makes that up for an image that it did not pull
}

func (g *grypeReport) addTo(r *scan.Report) error {
	r.File.Suppressed += len(g.Ignored)
	image := g.image()
	for _, m := range g.Matches {
		v, a := m.Vulnerability, m.Artifact
		var related []string
		for _, other := range m.Related {
			related = append(related, other.ID)
		}
		r.Add(scan.Row{
			ID: v.ID, CVE: scan.OnlyCVE(related), Image: image, Severity: v.Severity,
			Package: a.Name, Version: a.Version, FixedVersion: strings.Join(v.Fix.Versions, ", "), PURL: a.PURL, Kind: scan.KindOf(a.Type),
		})
	}
	return nil
}
