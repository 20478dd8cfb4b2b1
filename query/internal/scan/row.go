package scan

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/package-url/packageurl-go"
)

// A Row is one vulnerability that a scanner saw in one place, or else something that is not understood.
type Row struct {
	// ID is in upper case. It is empty if there is a Problem; any other field may be empty anyway.
	ID string
	// CVE is the one that the report gives beside an id of another database.
	CVE   string
	Image Image
	// Package and Version are as the scanner spells them.
	Package, Version, FixedVersion string
	PURL                           string // of the package
	Kind                           Kind
	Severity                       string // as the scanner spells it
	Cluster                        string
	Workload                       string // such as "openshift-etcd/etcd"

	// Doubt says what was left unread that could change the verdict. Such a finding is never cleared.
	Doubt string
	// Problem says why this is not understood.
	Problem string

	File *File
	Line *Line // nil unless the file is a table
}

// A Line is a row of a table as it came. One with several ids or images gives several [Row]s.
type Line struct {
	Number         int
	Columns, Cells []string // either may be the longer
}

var fieldColumns = []string{"Workload", "Image", "Package", "Installed Version", "Fixed Version", "Vulnerability", "Severity"}

// Cells returns the names of the report's own columns, and the row's cells.
// A report in JSON or XML has no columns, so the row's fields stand for them.
func (r *Row) Cells() (columns, cells []string) {
	switch {
	case r.Line != nil:
		return r.Line.Columns, r.Line.Cells
	case r.Problem != "":
		return nil, nil
	}
	return fieldColumns, []string{r.Workload, r.Image.Name, r.Package, r.Version, r.FixedVersion, r.ID, r.Severity}
}

// A Kind is a kind of package.
type Kind string

// The kinds of package. A row that names no package has none.
const (
	GoModule    Kind = "golang"
	GoToolchain Kind = "toolchain"
	RPM         Kind = "rpm"
	Other       Kind = "other"
)

// KindOf reads a scanner's word for a kind of package. It is "" for a word that does not tell.
func KindOf(word string) Kind {
	switch strings.ToLower(word) {
	case "go", "golang", "gobinary", "gomod", "gomodules", "go-module":
		return GoModule
	case "rpm", "redhat", "rhel", "centos", "centos-stream", "fedora":
		return RPM
	case "npm", "node-pkg", "nodejs", "yarn", "python", "python-pkg", "pip", "pypi", "jar", "java", "java-archive", "maven", "gem", "gemspec", "ruby":
		return Other
	}
	return ""
}

var (
	rpmRelease = regexp.MustCompile(`-.*[.+](el|fc)\d`)
	// packageWithVersion fits "golang.org/x/net@v0.17.0" and "golang.org/x/net v0.17.0".
	packageWithVersion = regexp.MustCompile(`^(\S+)[@ ]((?:v|go)?\d+[.:]\S+)$`)
)

// normalise fills in what the report says only in a roundabout way.
func (r *Row) normalise() {
	r.ID, r.CVE = strings.ToUpper(r.ID), strings.ToUpper(r.CVE)
	if strings.HasPrefix(r.Package, "pkg:") {
		r.PURL, r.Package = r.Package, ""
	}
	if r.Package == "" || r.Version == "" {
		r.fillFromPURL()
	}
	if r.Version == "" {
		if parts := packageWithVersion.FindStringSubmatch(r.Package); parts != nil {
			r.Package, r.Version = parts[1], parts[2]
		}
	}
	r.Kind = r.kindOfPackage()
}

func (r *Row) fillFromPURL() {
	purl, err := packageurl.FromString(r.PURL)
	if err != nil {
		return
	}
	name := purl.Name
	if purl.Type == packageurl.TypeGolang && purl.Namespace != "" {
		name = purl.Namespace + "/" + name
	}
	r.Package, r.Version, r.Kind = cmp.Or(r.Package, name), cmp.Or(r.Version, purl.Version), cmp.Or(r.Kind, KindOf(purl.Type))
}

// kindOfPackage tells the kind from the package's name and version, where the report does not say.
func (r *Row) kindOfPackage() Kind {
	name := strings.ToLower(r.Package)
	host, _, hasPath := strings.Cut(name, "/")
	hasHost := hasPath && strings.Contains(host, ".")
	// Snyk has "std/net/http", and Prisma "net/http" or "go".
	isStandardPackage := r.Kind == GoModule && hasPath && !hasHost
	switch {
	case name == "":
		return ""
	case name == "stdlib", name == "toolchain", name == "go", isStandardPackage:
		return GoToolchain
	case r.Kind != "":
		return r.Kind
	case hasHost:
		return GoModule
	case rpmRelease.MatchString(r.Version):
		return RPM
	}
	return Other
}
