package scanners

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/reldex/reldex/query/internal/scan"
)

// A kubernetesObject is one of trivy-operator's VulnerabilityReports, or a list of them,
// as `oc get vulnerabilityreports -A -o json` writes it.
type kubernetesObject struct {
	Kind     string             `json:"kind"`
	Items    []kubernetesObject `json:"items"`
	Metadata struct {
		Namespace string `json:"namespace"`
		Name      string `json:"name"`
		Labels    struct {
			Workload string `json:"trivy-operator.resource.name"`
		} `json:"labels"`
	} `json:"metadata"`
	Report struct {
		Registry struct {
			Server string `json:"server"`
		} `json:"registry"`
		Artifact struct {
			Repository string `json:"repository"`
			Tag        string `json:"tag"`
			Digest     string `json:"digest"`
		} `json:"artifact"`
		Vulnerabilities []struct {
			ID           string `json:"vulnerabilityID"`
			Package      string `json:"resource"`
			Version      string `json:"installedVersion"`
			FixedVersion string `json:"fixedVersion"`
			Severity     string `json:"severity"`
			Type         string `json:"packageType"`
			PURL         string `json:"packagePURL"`
		} `json:"vulnerabilities"`
	} `json:"report"`
}

func (o *kubernetesObject) addTo(r *scan.Report) error {
	objects := []kubernetesObject{*o}
	if strings.HasSuffix(o.Kind, "List") {
		objects = o.Items
	}
	if len(objects) == 0 {
		r.AddFailedScan("the list has no VulnerabilityReport")
	}
	for _, object := range objects {
		// The API leaves out the kind of each item of a VulnerabilityReportList.
		kind := cmp.Or(object.Kind, strings.TrimSuffix(o.Kind, "List"))
		if strings.HasSuffix(kind, "VulnerabilityReport") {
			object.addRows(r)
		} else {
			r.AddProblem(nil, fmt.Sprintf("%s is a Kubernetes object of kind %q, not a VulnerabilityReport", cmp.Or(object.Metadata.Name, "it"), kind))
		}
	}
	return nil
}

func (o *kubernetesObject) addRows(r *scan.Report) {
	artifact := o.Report.Artifact
	image := scan.ImageWithDigest(scan.PullSpec(o.Report.Registry.Server, artifact.Repository, artifact.Tag), artifact.Digest)
	workload := path.Join(o.Metadata.Namespace, cmp.Or(o.Metadata.Labels.Workload, o.Metadata.Name))
	for _, v := range o.Report.Vulnerabilities {
		r.Add(scan.Row{
			ID: v.ID, Image: image, Workload: workload, Severity: v.Severity,
			Package: v.Package, Version: v.Version, FixedVersion: v.FixedVersion, PURL: v.PURL, Kind: scan.KindOf(v.Type),
		})
	}
}
