package render

import (
	"fmt"
	"strings"

	"github.com/reldex/reldex/query"
)

// PackageChange words how an RPM changed, less its name.
func PackageChange(c query.PackageChange) string {
	switch {
	case c.From == "":
		return c.To + " added"
	case c.To == "":
		return c.From + " removed"
	}
	return c.From + " → " + c.To
}

// foldPackages makes one component of the RPMs of an image that stand alike, as the kernel's five do.
func foldPackages(components []query.Component) (folded []query.Component) {
	var names []string // of the packages in the last of them
	for _, c := range components {
		isRPM := c.Package != "" && !strings.Contains(c.Package, "/")
		if len(names) == 0 || !isRPM || !standAlike(folded[len(folded)-1], c) {
			folded, names = append(folded, c), nil
		}
		if isRPM {
			names = append(names, c.Package)
		}
		if len(names) > 1 {
			folded[len(folded)-1].Package = fmt.Sprint(names[0], " (and ", len(names)-1, " more)")
		}
	}
	return folded
}

func standAlike(a, b query.Component) bool {
	a.Package = b.Package
	return a.Image == b.Image && a.Claim == b.Claim
}
