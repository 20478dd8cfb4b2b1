package scan

import "strings"

// An adapter is a report in one format. It has only the fields that rows need, so the
// descriptions, which are most of a report, are never held.
type adapter interface {
	addTo(r *Report) error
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
	"spdxVersion":              onlySBOM("SPDX"),
	"SPDXID":                   onlySBOM("SPDX"),
	"artifacts/foundBy":        onlySBOM("Syft's JSON"),
	"statements":               notRead("OpenVEX"),
	"document/csaf_version":    notRead("CSAF"),
	"predicateType":            notRead("an in-toto attestation"),
	"payloadType":              notRead("a signed attestation"),
	"results/source":           notRead("OSV-Scanner's JSON"),
	"config/scanner_name":      notRead("govulncheck's JSON"),
	"Findings/AwsAccountId":    notRead("AWS Security Hub's JSON"),
	"imageScanFindings":        notRead("Amazon ECR's JSON"),
	"scanOriginResource":       notRead("Wiz's JSON"),
	"result/packages":          notRead("Sysdig's JSON"),
	"reportSchema":             notRead("Dependency-Check's JSON"),
	"results/violatedPolicies": notRead("roxctl's check of policies"),
	"vulnerabilities/location": notRead("GitLab's JSON"),
}
