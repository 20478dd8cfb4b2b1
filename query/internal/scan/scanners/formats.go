// Package scanners reads reports in JSON and XML. Each format has a small adapter, in a file
// of its own, that turns it into rows. To add one, give it a key in formats.go.
package scanners

import (
	"strings"

	"github.com/reldex/reldex/query/internal/scan"
)

// An adapter is a report in one format. It has only the fields that rows need, so the
// descriptions, which are most of a report, are never held.
type adapter interface {
	addTo(r *scan.Report) error
}

// adapterFor tells a format by a key that only it has. The key is at the top of the document, or
// one below as in "results/distro". It returns an error for a format that is known but not read.
func adapterFor(key string) (format string, a adapter, err error) {
	switch key {
	case "runs":
		return "SARIF", new(sarifLog), nil
	case "bomFormat", "components/bom-ref", "components/purl", "vulnerabilities/affects":
		return "CycloneDX JSON", new(cycloneDX), nil
	case "ArtifactName", "ClusterName", "Results/Target", "Resources/Results":
		return "Trivy JSON", new(trivyReport), nil
	case "Target":
		return "Trivy JSON", new(trivyResult), nil
	case "apiVersion":
		return "trivy-operator JSON", new(kubernetesObject), nil
	case "matches":
		return "Grype JSON", new(grypeReport), nil
	case "result/summary", "result/vulnerabilities":
		return "roxctl JSON", new(roxctlResult), nil
	case "name/fullName", "scan/components":
		return "roxctl JSON", new(acsImage), nil
	case "manifest_hash", "package_vulnerabilities":
		return "Clair JSON", new(clairReport), nil
	case "data", "Layer":
		return "Quay JSON", new(quayReport), nil
	case "generated_at", "vulnerabilities/fix_version":
		return "Harbor JSON", new(harborReport), nil
	case "results/distro", "results/vulnerabilityDistribution":
		return "twistcli JSON", new(twistcliReport), nil
	case "ok", "vulnerabilities/packageManager":
		return "Snyk JSON", new(snykProject), nil
	}
	if strings.HasPrefix(key, "application/vnd.") {
		return "Harbor JSON", new(harborReply), nil
	}
	return "", nil, unreadJSON[key]
}

var unreadJSON = map[string]error{
	"spdxVersion":              scan.OnlySBOM("SPDX"),
	"SPDXID":                   scan.OnlySBOM("SPDX"),
	"artifacts/foundBy":        scan.OnlySBOM("Syft's JSON"),
	"statements":               scan.NotRead("OpenVEX"),
	"document/csaf_version":    scan.NotRead("CSAF"),
	"predicateType":            scan.NotRead("an in-toto attestation"),
	"payloadType":              scan.NotRead("a signed attestation"),
	"results/source":           scan.NotRead("OSV-Scanner's JSON"),
	"config/scanner_name":      scan.NotRead("govulncheck's JSON"),
	"Findings/AwsAccountId":    scan.NotRead("AWS Security Hub's JSON"),
	"imageScanFindings":        scan.NotRead("Amazon ECR's JSON"),
	"scanOriginResource":       scan.NotRead("Wiz's JSON"),
	"result/packages":          scan.NotRead("Sysdig's JSON"),
	"reportSchema":             scan.NotRead("Dependency-Check's JSON"),
	"results/violatedPolicies": scan.NotRead("roxctl's check of policies"),
	"vulnerabilities/location": scan.NotRead("GitLab's JSON"),
}
