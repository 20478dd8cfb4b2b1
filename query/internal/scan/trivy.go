package scan

import (
	"path"
	"slices"
	"strings"
)

// A trivyReport is what `trivy image` or `trivy k8s` writes with --format json.
type trivyReport struct {
	ArtifactName string
	Metadata     trivyMetadata
	Results      []trivyResult

	// A cluster's resources stand under one of these keys, by Trivy's version and its --report.
	ClusterName                          *string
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
}

func (t *trivyReport) name() string {
	hasTarget := slices.ContainsFunc(t.Results, func(r trivyResult) bool { return r.Target != "" })
	return nameIf(t.ArtifactName != "" || t.ClusterName != nil || hasTarget, "Trivy JSON")
}

func (t *trivyReport) findings(r *Report) (found []Finding) {
	image := t.Metadata.image(t.ArtifactName)
	for _, result := range t.Results {
		found = result.appendTo(found, image, "")
	}
	for _, resource := range slices.Concat(t.Resources, t.Findings, t.Vulnerabilities) {
		workload := path.Join(resource.Namespace, resource.Name)
		if resource.Error != "" {
			r.Failures = append(r.Failures, workload+": "+resource.Error)
		}
		found = resource.appendTo(found, workload)
	}
	return found
}

// appendTo gives each result its image. The results of a pod's containers follow one
// another, each led by that of its operating system, which alone names the image.
// If some image has none, there is no telling where its programs' results start.
func (r *trivyResource) appendTo(found []Finding, workload string) []Finding {
	unnamed := Image{Name: "an image of " + workload}
	programs, systems := unnamed, 0
	for _, result := range r.Results {
		if result.Class == "os-pkgs" {
			systems++
		}
	}
	if len(r.Metadata) == 1 {
		programs = r.Metadata[0].image("", unnamed.Name)
	}
	for _, result := range r.Results {
		image := programs
		if result.Class == "os-pkgs" {
			image = r.imageNamed(result.Target)
		}
		if systems >= len(r.Metadata) {
			programs = image
		}
		found = result.appendTo(found, image, workload)
	}
	return found
}

func (m trivyMetadata) image(name string, fallback ...string) Image {
	return ImageOf(slices.Concat([]string{name}, m.RepoDigests, m.RepoTags, fallback)...)
}

// imageNamed returns the image of a target such as "quay.io/org/app:v1 (redhat 9.4)".
func (r *trivyResource) imageNamed(target string) Image {
	name, _, _ := strings.Cut(target, " (")
	for _, m := range r.Metadata {
		if slices.Contains(m.RepoTags, name) || slices.Contains(m.RepoDigests, name) {
			return m.image(name)
		}
	}
	return ImageOf(name)
}

func (r *trivyResult) appendTo(found []Finding, image Image, workload string) []Finding {
	for _, v := range r.Vulnerabilities {
		found = append(found, Finding{
			ID: v.VulnerabilityID, Image: image, Workload: workload, Severity: v.Severity,
			Package: v.PkgName, Version: v.InstalledVersion, FixedVersion: v.FixedVersion, PURL: v.PkgIdentifier.PURL, Kind: kindOf(r.Type),
		})
	}
	return found
}
