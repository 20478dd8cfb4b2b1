package csaf

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/reldex/reldex/index/fact"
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

// A pair is a component of a product.
type pair struct {
	product fact.Product
	*component
}

// A catalog has the pairs of the products that matter, by their ids.
type catalog struct {
	pairs        map[string]pair
	hasOpenShift bool

	products map[string]fact.Product
	purls    map[string]string
}

func newCatalog(tree *productTree) *catalog {
	c := &catalog{pairs: map[string]pair{}, products: map[string]fact.Product{}, purls: map[string]string{}}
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

var (
	productCPE = regexp.MustCompile(`^cpe:/[ao]:redhat:(openshift|openshift_ironic|enterprise_linux|enterprise_linux_eus|rhel_(?:eus|e4s|aus|tus|els)\w*):(\d{1,3})(?:\.(\d{1,3}))?(?::|$)`)
	minorInID  = regexp.MustCompile(`-\d+\.(\d{1,3})\b`)
)

// parseProduct reads a product's CPE. That of RHEL's main line has no minor, but an id
// such as BaseOS-9.4.0.Z.MAIN or rhel-9.4.z has.
func parseProduct(id, cpe string) (p fact.Product, matters bool) {
	match := productCPE.FindStringSubmatch(cpe)
	if match == nil {
		return p, false
	}
	name, major, minor := match[1], match[2], match[3]
	if inID := minorInID.FindStringSubmatch(id); inID != nil && name == "enterprise_linux" {
		minor = cmp.Or(minor, inID[1])
	}
	p = fact.Product{OpenShift: strings.HasPrefix(name, "openshift"), Minor: fact.AnyMinor}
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
