package render

import "github.com/reldex/reldex/query"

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
