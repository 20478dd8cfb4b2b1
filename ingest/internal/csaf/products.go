package csaf

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/package-url/packageurl-go"

	"github.com/reldex/reldex/index"
)

// productTree names products and components, and then each pair of the two.
type productTree struct {
	Branches      []branch  `json:"branches"`
	Products      []product `json:"full_product_names"`
	Relationships []struct {
		Pair struct {
			ID string `json:"product_id"`
		} `json:"full_product_name"`
		Component string `json:"product_reference"`
		Product   string `json:"relates_to_product_reference"`
	} `json:"relationships"`
}

type branch struct {
	Branches []branch `json:"branches"`
	Product  product  `json:"product"`
}

type product struct {
	ID     string `json:"product_id"`
	Helper struct {
		CPE  string `json:"cpe"`
		PURL string `json:"purl"`
	} `json:"product_identification_helper"`
}

// A component is a package or an image. Without a version or a digest, it means every build.
type component struct {
	rpm, version string
	isSource     bool

	image, digest, commit string
	isBuild               bool
}

// A pair is a component of a product.
type pair struct {
	product index.Product
	*component
}

// A catalog has the pairs of the products that matter, by their ids.
type catalog struct {
	pairs        map[string]pair
	hasOpenShift bool

	products map[string]index.Product
	purls    map[string]string
}

func newCatalog(tree *productTree) *catalog {
	c := &catalog{pairs: map[string]pair{}, products: map[string]index.Product{}, purls: map[string]string{}}
	c.addBranches(tree.Branches)
	for _, p := range tree.Products {
		c.add(p)
	}
	// A module of RHEL 8 is a component of its product, and the product of its packages.
	for _, r := range tree.Relationships {
		if of, matters := c.products[r.Product]; matters && strings.Contains(c.purls[r.Component], "pkg:rpmmod/") {
			c.products[r.Pair.ID] = of
		}
	}
	components := map[string]*component{}
	for _, r := range tree.Relationships {
		of, matters := c.products[r.Product]
		if !matters {
			continue
		}
		if components[r.Component] == nil {
			components[r.Component] = parseComponent(r.Component, c.purls[r.Component])
		}
		if it := components[r.Component]; it.mattersIn(of) {
			c.pairs[r.Pair.ID] = pair{of, it}
		}
	}
	return c
}

func (c *catalog) addBranches(branches []branch) {
	for _, b := range branches {
		c.add(b.Product)
		c.addBranches(b.Branches)
	}
}

func (c *catalog) add(p product) {
	if p.Helper.PURL != "" {
		c.purls[p.ID] = p.Helper.PURL
	}
	if parsed, matters := parseProduct(p.ID, p.Helper.CPE); matters {
		c.products[p.ID], c.hasOpenShift = parsed, c.hasOpenShift || parsed.OpenShift
	}
}

func (c *component) mattersIn(p index.Product) bool {
	if c.image != "" {
		return p.OpenShift
	}
	isForDebugging := strings.Contains(c.rpm, "-debuginfo") || strings.HasSuffix(c.rpm, "-debugsource")
	return c.rpm != "" && !isForDebugging
}

var (
	productCPE = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^cpe:/[ao]:redhat:(openshift|openshift_ironic|enterprise_linux|enterprise_linux_eus|rhel_(?:eus|e4s|aus|tus|els)\w*):(\d{1,3})(?:\.(\d{1,3}))?(?::|$)`)
	})
	minorInID   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-\d+\.(\d{1,3})\b`) })
	commitInTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.g(?:it\.)?([0-9a-f]{7,40})\b`) })
)

// parseProduct reads a product's CPE. That of RHEL's main line has no minor, but an id
// such as BaseOS-9.4.0.Z.MAIN has.
func parseProduct(id, cpe string) (p index.Product, matters bool) {
	match := productCPE().FindStringSubmatch(cpe)
	if match == nil {
		return p, false
	}
	name, major, minor := match[1], match[2], match[3]
	if inID := minorInID().FindStringSubmatch(id); inID != nil && name == "enterprise_linux" {
		minor = cmp.Or(minor, inID[1])
	}
	p = index.Product{OpenShift: strings.HasPrefix(name, "openshift"), Minor: index.AnyMinor}
	p.Major, _ = strconv.Atoi(major) // the pattern allows only digits
	if minor != "" {
		p.Minor, _ = strconv.Atoi(minor)
	}
	if p.OpenShift {
		return p, p.Major >= 4
	}
	p.Extended = name != "enterprise_linux"
	return p, p.Major >= 8
}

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
	case p.Type == packageurl.TypeOCI, p.Name == "rhcos":
		c := &component{image: path.Base(p.Name), isBuild: p.Version != ""}
		if digits, isDigest := strings.CutPrefix(p.Version, "sha256:"); isDigest && len(digits) > digestLength {
			c.digest = digits[:digestLength]
		}
		if match := commitInTag().FindStringSubmatch(qualifiers["tag"]); match != nil {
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

// componentNamed reads the id of a component with no purl, as older VEX files have
// for what is not fixed: "kernel", "rhcos" or "openshift4/ose-console".
func componentNamed(id string) *component {
	switch {
	case strings.ContainsAny(id, ":@ "): // some build, or a module's package
		return &component{}
	case id == "rhcos", strings.Contains(id, "/"):
		return &component{image: path.Base(id)}
	}
	return &component{rpm: strings.TrimSuffix(id, ".src"), isSource: true}
}
