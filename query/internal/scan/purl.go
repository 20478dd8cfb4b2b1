package scan

import (
	"net/url"
	"regexp"
	"strings"
)

var rpmArch = regexp.MustCompile(`\.(x86_64|aarch64|s390x|ppc64le|i686|noarch|src)$`)

// WithoutArch returns an RPM's version less the architecture that ACS adds to it.
func WithoutArch(version string) string { return rpmArch.ReplaceAllString(version, "") }

// PackageOf returns a row that has only a package, of the kind that its name and version show.
func PackageOf(name, version string) *Row {
	r := &Row{Package: name, Version: version}
	r.normalise()
	return r
}

// PackageURL returns the purl of a row's package, or "" if its kind is not known. It has no
// qualifiers, as scanners differ in those, and match a purl only if they have all of its own.
func (r *Row) PackageURL() string {
	if purl, _, _ := strings.Cut(r.PURL, "?"); strings.HasPrefix(purl, "pkg:") {
		return purl
	}
	switch r.Kind {
	case GoModule, GoToolchain:
		version := strings.TrimPrefix(strings.TrimPrefix(r.Version, "go"), "v")
		if version != "" {
			version = "v" + version
		}
		return PURL("golang", r.Package, version)
	case RPM:
		return PURL("rpm", "redhat/"+r.Package, WithoutArch(r.Version[strings.IndexByte(r.Version, ':')+1:]))
	}
	return ""
}

// PURL returns a package URL. The version may be empty. The colon of a digest is escaped,
// as Grype writes it; packageurl-go would leave it.
func PURL(kind, path, version string) string {
	escape := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
	purl := "pkg:" + kind + "/" + strings.ReplaceAll(escape(path), "%2F", "/")
	if version != "" {
		purl += "@" + escape(version)
	}
	return purl
}
