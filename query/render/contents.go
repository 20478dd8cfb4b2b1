package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/query"
)

// namedAtMost is how many images or packages a line of a changelog names.
const namedAtMost = 4

func someOf(names []string) string {
	if len(names) > namedAtMost {
		return fmt.Sprint(strings.Join(names[:namedAtMost-1], ", "), " and ", len(names)-namedAtMost+1, " more")
	}
	return strings.Join(names, ", ")
}

// ContentChange words a change inside some images, less its name.
func ContentChange(c query.ContentChange) string {
	return PackageChange(c.Change) + ", in " + someOf(c.Images)
}

// WhyRebuilt words what changed inside an image, or is "" if nothing is known to have.
func WhyRebuilt(log *query.Log, image string) string {
	var reasons, packages []string
	for _, c := range log.Contents {
		switch {
		case !slices.Contains(c.Images, image):
		case c.Kind == query.ContentRPM:
			packages = append(packages, c.Name)
		default:
			reasons = append(reasons, c.Name+" "+PackageChange(c.Change))
		}
	}
	if len(packages) > 0 {
		reasons = append(reasons, "RPMs: "+someOf(packages))
	}
	return strings.Join(reasons, "; ")
}
