package gocode

import (
	"slices"
	"sort"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/vuln/claim"
)

// IsIn reports whether a main module is the target's, or depends on it.
func (t *Target) IsIn(main fact.MainModule) bool {
	return main.Path == t.Path || moduleOf(main, t.Path) != nil
}

func moduleOf(main fact.MainModule, path string) *fact.Module {
	i := sort.Search(len(main.Modules), func(i int) bool { return main.Modules[i].Path >= path })
	if i == len(main.Modules) || main.Modules[i].Path != path {
		return nil
	}
	return &main.Modules[i]
}

// OnSource returns what a main module says of the target, if it has anything to do with it.
func (t *Target) OnSource(main fact.MainModule) (c claim.Claim, concerned bool) {
	c.Status = claim.Unknown
	switch m := moduleOf(main, t.Path); {
	case main.Path == t.Path:
		c.Why = "is the image's own code, and a commit has no version"
	case m == nil, t.Advisory == "" && t.presenceInSource(main, m) == notVendored:
		return c, false
	case m.ShippedVersion() == "":
		if c.Why = whyReplaced(m); t.presenceInSource(main, m) == notVendored {
			c.Why += "; none of the advisory's packages is vendored"
		}
	case !semver.IsValid(m.ShippedVersion()):
		c.Version, c.Why = m.ShippedVersion(), incomparable
	default:
		c = t.onVersion(m.ShippedVersion(), t.presenceInSource(main, m))
	}
	c.Basis, c.Package, c.Advisory, c.Directory = claim.ByVersion, t.Path, t.Advisory, strings.TrimPrefix(main.Dir, ".")
	return c, true
}

func (t *Target) presenceInSource(main fact.MainModule, m *fact.Module) presence {
	switch {
	case !main.Vendored:
		return required
	case m.IsDirectory() && !m.VendorsAny():
		return vendored // A member of a workspace is built in place, with all of its packages.
	case len(t.Packages) == 0 && m.VendorsAny(), slices.ContainsFunc(t.Packages, m.Vendors):
		return vendored
	}
	return notVendored
}
