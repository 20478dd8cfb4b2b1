package scan

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
)

var rpmArch = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.(x86_64|aarch64|s390x|ppc64le|i686|noarch|src)$`) })

// WithoutArch returns an RPM's version less the architecture that ACS adds to it.
func WithoutArch(version string) string { return rpmArch().ReplaceAllString(version, "") }

// PackageOf returns a finding that has only a package, of the kind that its name and version show.
func PackageOf(name, version string) *Finding {
	f := &Finding{Package: name, Version: version}
	f.normalise()
	return f
}

// PackageURL returns the purl of a finding's package, or "" if its kind is not known. It has no
// qualifiers, as scanners differ in those, and match a purl only if they have all of its own.
func (f *Finding) PackageURL() string {
	if purl, _, _ := strings.Cut(f.PURL, "?"); strings.HasPrefix(purl, "pkg:") {
		return purl
	}
	switch f.Kind {
	case GoModule, GoToolchain:
		version := strings.TrimPrefix(strings.TrimPrefix(f.Version, "go"), "v")
		if version != "" {
			version = "v" + version
		}
		return PURL("golang", f.Package, version)
	case RPM:
		return PURL("rpm", "redhat/"+f.Package, WithoutArch(f.Version[strings.IndexByte(f.Version, ':')+1:]))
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
