package scan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Finding is one vulnerability that a scanner saw in one place. Any field but ID may be empty.
type Finding struct {
	ID    string // in upper case
	Image Image
	// Package and Version are as the scanner spells them.
	Package, Version, FixedVersion string
	PURL                           string // of the package
	Kind                           Kind
	Severity                       string // as the scanner spells it
	Workload                       string // such as "openshift-etcd/etcd"

	columns, cells []string // its row, if it is from a table
}

// Row returns the names of the report's own columns, and the finding's cells.
// A report in JSON has no columns, so its findings' fields stand for them.
func (f *Finding) Row() (columns, cells []string) {
	if f.cells != nil {
		return f.columns, f.cells
	}
	return fieldNames[:], []string{f.Workload, f.Image.Name, f.Package, f.Version, f.FixedVersion, f.ID, f.Severity}
}

var fieldNames = [...]string{"Workload", "Image", "Package", "Installed Version", "Fixed Version", "Vulnerability", "Severity"}

// An Image is an image as a report names it.
type Image struct {
	Name string // a pull spec, or less
	// Digests are those that it goes by: a mirror or a manifest list gives it another.
	Digests []string
}

var digestPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)sha256(?::|-|%3A)([0-9a-f]{64})`) })

// ImageOf returns the image that some names stand for. It takes the name of the first with a digest.
func ImageOf(names ...string) (image Image) {
	for _, name := range names {
		if match := digestPattern().FindStringSubmatch(name); match != nil {
			image.Name = cmp.Or(image.Name, name)
			image.Digests = append(image.Digests, "sha256:"+strings.ToLower(match[1]))
		}
	}
	image.Name = cmp.Or(image.Name, cmp.Or(names...))
	return image
}

// imageWithDigest returns the image of a report that gives its name and its digest apart.
func imageWithDigest(name, digest string) Image {
	if name == "" || digest == "" {
		return ImageOf(name, digest)
	}
	return ImageOf(name, name+"@"+digest)
}

// A Kind is a kind of package.
type Kind string

// The kinds of package. A finding that names no package has none.
const (
	GoModule    Kind = "golang"
	GoToolchain Kind = "toolchain"
	RPM         Kind = "rpm"
	Other       Kind = "other"
)

// kindOf reads a scanner's word for a kind of package. It is "" for a word that does not tell.
func kindOf(word string) Kind {
	switch strings.ToLower(word) {
	case "go", "golang", "gobinary", "gomod", "go-module":
		return GoModule
	case "rpm", "redhat", "rhel", "centos", "centos-stream", "fedora":
		return RPM
	case "npm", "node-pkg", "nodejs", "yarn", "python", "python-pkg", "pip", "jar", "java", "java-archive", "gem", "gemspec", "ruby":
		return Other
	}
	return ""
}

var rpmRelease = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-.*[.+](el|fc)\d`) })

// normalise tells the kind of a package from its name and version, where the report does not say.
func (f *Finding) normalise() {
	f.ID = strings.ToUpper(f.ID)
	host, _, hasPath := strings.Cut(f.Package, "/")
	switch {
	case f.Package == "":
		f.Kind = ""
	case slices.Contains([]string{"stdlib", "toolchain"}, strings.ToLower(f.Package)):
		f.Kind = GoToolchain
	case f.Kind != "":
	case hasPath && strings.Contains(host, "."):
		f.Kind = GoModule
	case rpmRelease().MatchString(f.Version):
		f.Kind = RPM
	default:
		f.Kind = Other
	}
}

// idShape fits the ids of any database, such as CVE-2024-45338, GHSA-w32m-9786-jp63,
// RHSA-2025:3301 and ALAS2-2024-2500. knownID fits those that mark a table as a report.
var (
	idShape = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(GHSA(-\w{4}){3}|[A-Z]{2,}\d*(-[A-Z]+)*-\d+([-:][0-9A-Z]+)*)\b`)
	})
	knownID = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^((CVE|GO|RH[SBE]A)-\d{4}[-:]\d+|GHSA(-\w{4}){3})\b`)
	})
)

// plainHyphens undoes what a word processor does to an id.
func plainHyphens(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("‐‑–—−", r) {
			return '-'
		}
		return r
	}, text)
}

// idsIn returns the ids in a cell of the column of ids.
func idsIn(cell string) []string {
	ids := idShape().FindAllString(strings.ToUpper(plainHyphens(cell)), -1)
	// Beside a CVE, something like HTTP-2 is only a word.
	if slices.ContainsFunc(ids, startsWithID) {
		ids = slices.DeleteFunc(ids, func(id string) bool { return !startsWithID(id) })
	}
	return slices.Compact(ids) // a link has its id twice
}

func startsWithID(cell string) bool { return knownID().MatchString(plainHyphens(cell)) }

// leadingID returns the id of a name such as "RHSA-2023:5453: glibc security update", or else all of it.
func leadingID(name string) string { return cmp.Or(knownID().FindString(name), name) }
