package fact

import (
	_ "embed" // for nodePackages
	"slices"
	"strings"
)

//go:embed flaws_node.txt
var nodePackages string

// sourcePackages knows which RPMs are built from a source package, for Red Hat often names
// only the source: python3.9 for python3-libs. It knows a node's packages from the start, and
// learns the others from fixes, which list both. No bulletin can take an RPM away.
type sourcePackages struct {
	ofNodes map[string][]string // by source
	onNodes map[string]bool     // by RPM
	learned map[familySource]map[string]bool
}

// A familySource is a source package of one major version. Majors are kept apart, as
// python3-libs is built from python3.9 in RHEL 9, and from python3.12 in RHEL 10.
type familySource struct {
	family Product
	name   string
}

func newSourcePackages(all []Bulletin) sourcePackages {
	p := sourcePackages{map[string][]string{}, map[string]bool{}, map[familySource]map[string]bool{}}
	for line := range strings.Lines(nodePackages) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		names := strings.Fields(line)
		p.ofNodes[names[0]] = names
		for _, name := range names {
			p.onNodes[name] = true
		}
	}
	for i := range all {
		for _, s := range all[i].Statements {
			if s.Version != "" {
				p.learn(familySource{s.Product.Family(), s.Package}, s.Binaries)
			}
		}
	}
	return p
}

func (p sourcePackages) learn(source familySource, binaries []string) {
	if p.learned[source] == nil {
		p.learned[source] = map[string]bool{}
	}
	for _, name := range binaries {
		p.learned[source][name] = true
	}
}

// binariesOf returns the RPMs of a source package, sorted. One has the source's own name.
func (p sourcePackages) binariesOf(source familySource) []string {
	names := append([]string{source.name}, p.ofNodes[source.name]...)
	for name := range p.learned[source] {
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (p sourcePackages) isOnNodes(name string) bool { return p.onNodes[name] }
