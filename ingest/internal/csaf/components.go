package csaf

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/package-url/packageurl-go"

	"github.com/reldex/reldex/index/fact"
)

// A component is a package or an image.
type component struct {
	rpm, version string
	isSource     bool

	image, digest, commit string

	isBuild bool // it names one build, by a version, a digest or a tag
}

func (c *component) mattersIn(p fact.Product) bool {
	if c.image != "" {
		return p.OpenShift
	}
	isForDebugging := strings.Contains(c.rpm, "-debuginfo") || strings.HasSuffix(c.rpm, "-debugsource")
	return c.rpm != "" && !isForDebugging
}

var commitInTag = regexp.MustCompile(`\.g(?:it\.)?([0-9a-f]{7,40})\b`)

// digestLength is how many digits of a digest are kept.
const digestLength = 16

// parseComponent returns an empty component for what is neither an RPM nor an image.
func parseComponent(id, purl string) *component {
	if purl == "" {
		return componentNamed(id)
	}
	p, err := packageurl.FromString(purl)
	if err != nil {
		return &component{}
	}
	qualifiers := p.Qualifiers.Map()
	switch {
	case namesImage(p):
		c := &component{image: path.Base(p.Name), isBuild: p.Version != "" || qualifiers["tag"] != ""}
		if digits, isDigest := strings.CutPrefix(p.Version, "sha256:"); isDigest && len(digits) > digestLength {
			c.digest = digits[:digestLength]
		}
		// Since builds moved to Konflux, a tag is only a time.
		if match := commitInTag.FindStringSubmatch(qualifiers["tag"]); match != nil {
			c.commit = match[1]
		}
		return c
	case p.Type == packageurl.TypeRPM:
		c := &component{rpm: p.Name, version: p.Version, isSource: qualifiers["arch"] == "src", isBuild: p.Version != ""}
		if epoch := cmp.Or(qualifiers["epoch"], "0"); epoch != "0" && c.isBuild {
			c.version = epoch + ":" + c.version
		}
		return c
	}
	return &component{}
}

// namesImage also knows the images that have an RPM's purl, such as
// pkg:rpm/redhat/openshift4/ose-cli-rhel9?arch=src.
func namesImage(p packageurl.PackageURL) bool {
	if p.Type == packageurl.TypeOCI || p.Name == "rhcos" {
		return true
	}
	if p.Type != packageurl.TypeRPM {
		return false
	}
	// A module's package has a deeper namespace too: pkg:rpm/redhat/nodejs:18/npm.
	_, name, _ := strings.Cut(p.Namespace+"/"+p.Name, "/")
	return !strings.Contains(name, ":") && isImageName(name)
}

// isImageName knows an image's repository, and the build system's name for it: ose-installer-container.
func isImageName(name string) bool {
	isOfBuildSystem := strings.HasPrefix(name, "ose-") && strings.HasSuffix(name, "-container")
	return name == "rhcos" || strings.Contains(name, "/") || isOfBuildSystem
}

// componentNamed reads the id of a component with no purl, as older VEX files have
// for what is not fixed: "kernel", "rhcos" or "openshift4/ose-console".
func componentNamed(id string) *component {
	switch {
	case strings.ContainsAny(id, ":@ "): // some build, or a module's package
		return &component{}
	case isImageName(id):
		return &component{image: path.Base(id)}
	}
	return &component{rpm: strings.TrimSuffix(id, ".src"), isSource: true}
}
