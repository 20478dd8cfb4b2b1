package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A field is something that a column can hold.
type field int

const (
	idField field = iota
	imageField
	registryField
	tagField
	digestField
	imageIDField
	packageField
	versionField
	fixedField
	kindField
	purlField
	severityField
	clusterField
	namespaceField
	workloadField
	fieldCount
)

// fields has each field's name, and the headers that scanners and people give it. The headers
// are as [plainName] leaves them, the surest first. A column serves only the first field that takes it.
var fields = [fieldCount]struct {
	name    string
	headers []string
}{
	idField: {"id", []string{
		"cve", "cveid", "cves", "cveids", "imagecve", "nodecve", "clustercve", "platformcve", "cvename", "cvenumber",
		"vulnerabilityid", "vulnid", "vulnerability", "vulnerabilityname", "vulnerabilities", "vuln", "advisory", "id",
	}},
	imageField: {"image", []string{
		"image", "imagename", "containerimage", "imageref", "imagereference", "pullspec", "affectedimage", "affectedimages",
		"images", "artifactname", "repository", "assetname",
	}},
	registryField: {"registry", []string{"registry"}},
	tagField:      {"tag", []string{"tag", "imagetag"}},
	digestField:   {"digest", []string{"digest", "imagedigest", "manifestdigest", "artifactdigest", "repodigest", "imagesha", "sha"}},
	imageIDField:  {"image-id", []string{"imageid"}},
	packageField: {"package", []string{
		"package", "packagename", "pkgname", "pkg", "affectedpackage", "vulnerablepackage", "packages", "library", "module",
		"component", "componentname", "detailedname", "name",
	}},
	versionField: {"version", []string{
		"installedversion", "componentversion", "packageversion", "pkgversion", "vulnversion", "installed", "currentversion", "version",
	}},
	fixedField:     {"fixed", []string{"fixedversion", "fixedin", "cvefixedin", "fixedby", "fixversion", "fixedinversion", "fixstatus"}},
	kindField:      {"type", []string{"packagetype", "type", "ecosystem"}},
	purlField:      {"purl", []string{"purl", "packageurl"}},
	severityField:  {"severity", []string{"severity", "severityrating", "cveseverity", "vulnerabilityseverity", "vendorseverity", "cvssseverity", "rating", "impact", "risk"}},
	clusterField:   {"cluster", []string{"cluster", "clustername", "kubernetescluster", "kubernetesclustername", "ksclustername", "clusters"}},
	namespaceField: {"namespace", []string{"namespace", "kubernetesnamespacename", "ksnamespacename"}},
	workloadField:  {"workload", []string{"deployment", "workload", "kubernetesworkloadname", "ksworkloadname", "pod"}},
}

// plainName returns a header in lower case, with nothing but its letters.
func plainName(header string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, header)
}

// columnChoices are the columns that the user has chosen, by header or by number. An empty one means none.
type columnChoices map[field]string

// parseChoices reads choices such as "version=Vuln Version", "id=3" or "image=".
func parseChoices(texts []string) (columnChoices, error) {
	var names []string
	for _, f := range fields {
		names = append(names, f.name)
	}
	choices := columnChoices{}
	for _, text := range texts {
		name, header, isPair := strings.Cut(text, "=")
		f := slices.Index(names, strings.ToLower(strings.TrimSpace(name)))
		if !isPair || f < 0 {
			return nil, fmt.Errorf("%q is not FIELD=HEADER; the fields are %s", text, strings.Join(names, ", "))
		}
		choices[field(f)] = strings.TrimSpace(header)
	}
	return choices, nil
}
