package scanners

import (
	"path"
	"slices"
	"strings"

	"github.com/reldex/reldex/query/internal/scan"
)

// A trivyReport is what `trivy image` or `trivy k8s` writes with --format json.
type trivyReport struct {
	ArtifactName string
	Metadata     trivyMetadata
	Results      []trivyResult

	// A cluster's resources stand under one of these keys, by Trivy's version and its --report.
	ClusterName                          string
	Resources, Findings, Vulnerabilities []trivyResource
}

type trivyMetadata struct {
	RepoTags, RepoDigests []string
}

type trivyResource struct {
	Namespace, Name, Error string
	Metadata               oneOrMany[trivyMetadata] // of each container's image
	Results                []trivyResult
}

// A trivyResult is the findings of one target: an image's own packages, or one program in it.
type trivyResult struct {
	Target, Class, Type string
	Vulnerabilities     []struct {
		VulnerabilityID, PkgName, InstalledVersion, FixedVersion, Severity string
		PkgIdentifier                                                      struct{ PURL string }
	}
	// These are only counted.
	ExperimentalModifiedFindings, Misconfigurations, Secrets, Licenses []struct{}
}

func (t *trivyReport) addTo(r *scan.Report) error {
	image := t.Metadata.image(t.ArtifactName)
	for _, result := range t.Results {
		result.addRows(r, scan.Row{Image: image})
	}
	for _, resource := range slices.Concat(t.Resources, t.Findings, t.Vulnerabilities) {
		workload := path.Join(resource.Namespace, resource.Name)
		if resource.Error != "" {
			r.AddFailedScan(workload + ": " + resource.Error)
		}
		resource.addRows(r, scan.Row{Cluster: t.ClusterName, Workload: workload})
	}
	return nil
}

// addTo reads one element of the array that Trivy wrote before 0.20. The first names the
// image, if that has an operating system, and the others are its programs.
func (t *trivyResult) addTo(r *scan.Report) error {
	if name, _, isSystem := strings.Cut(t.Target, " ("); isSystem {
		r.LastImage = scan.ImageOf(name)
	}
	t.addRows(r, scan.Row{Image: r.LastImage})
	return nil
}

// addRows gives each result its image. The results of a pod's containers follow one
// another, each led by that of its operating system, which alone names the image.
// If some image has none, there is no telling where its programs' results start.
func (t *trivyResource) addRows(r *scan.Report, row scan.Row) {
	unnamed := scan.Image{Name: "an image of " + row.Workload}
	programs, systems := unnamed, 0
	for _, result := range t.Results {
		if result.Class == "os-pkgs" {
			systems++
		}
	}
	if len(t.Metadata) == 1 {
		programs = t.Metadata[0].image("", unnamed.Name)
	}
	for _, result := range t.Results {
		image := programs
		if result.Class == "os-pkgs" {
			image = t.imageNamed(result.Target)
		}
		if systems >= len(t.Metadata) {
			programs = image
		}
		row.Image = image
		result.addRows(r, row)
	}
}

func (m trivyMetadata) image(name string, fallback ...string) scan.Image {
	return scan.ImageOf(slices.Concat([]string{name}, m.RepoDigests, m.RepoTags, fallback)...)
}

// imageNamed returns the image of a target such as "quay.io/org/app:v1 (redhat 9.4)".
func (t *trivyResource) imageNamed(target string) scan.Image {
	name, _, _ := strings.Cut(target, " (")
	for _, m := range t.Metadata {
		if slices.Contains(m.RepoTags, name) || slices.Contains(m.RepoDigests, name) {
			return m.image(name)
		}
	}
	return scan.ImageOf(name)
}

// addRows adds the findings of a target, at the place that a row gives.
func (t *trivyResult) addRows(r *scan.Report, row scan.Row) {
	r.File.Suppressed += len(t.ExperimentalModifiedFindings)
	r.File.OtherChecks += len(t.Misconfigurations) + len(t.Secrets) + len(t.Licenses)
	for _, v := range t.Vulnerabilities {
		row.ID, row.Severity, row.Kind, row.PURL = v.VulnerabilityID, v.Severity, scan.KindOf(t.Type), v.PkgIdentifier.PURL
		row.Package, row.Version, row.FixedVersion = v.PkgName, v.InstalledVersion, v.FixedVersion
		r.Add(row)
	}
}
