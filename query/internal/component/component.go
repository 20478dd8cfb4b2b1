// Package component finds the versions of a release's components, such as
// Kubernetes and the operating system, in the annotations of its images.
package component

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
)

// Version is the version of one component.
type Version struct {
	Key         string // such as "machine-os"
	Version     string // semantic, with no build label
	DisplayName string // may be empty
}

// Versions returns the components that the images declare, ordered by key, and
// oc's warnings about them, sorted.
//
// An image with an invalid annotation declares nothing. Where images disagree,
// the version and the display name that sort first as strings win, with a warning.
// The operating system gets none, for a release may have several. Many images
// bundle a kubectl, but only that of the command line's images counts.
func Versions(images []index.Image) (versions []Version, warnings []string) {
	var all []Version
	for _, im := range images {
		declared, err := parse(im.Versions, im.DisplayNames)
		if err != nil {
			warnings = append(warnings, fmt.Sprintf("the referenced image %s had an invalid version annotation: %v", im.Name, err))
		}
		for _, v := range declared {
			if v.Key != "kubectl" || im.Name == "cli" || im.Name == "cli-artifacts" {
				all = append(all, v)
			}
		}
	}

	slices.SortFunc(all, byKey)
	var disputed []string
	for _, v := range all {
		if len(versions) == 0 || versions[len(versions)-1].Key != v.Key {
			versions = append(versions, v)
		} else if kept := &versions[len(versions)-1]; *kept != v {
			kept.Version, kept.DisplayName = min(kept.Version, v.Version), min(kept.DisplayName, v.DisplayName)
			if v.Key != "machine-os" {
				disputed = append(disputed, v.Key)
			}
		}
	}
	if disputed != nil {
		warnings = append(warnings, "multiple versions or display names reported for the following component(s): "+
			strings.Join(slices.Compact(disputed), ",  "))
	}
	slices.Sort(warnings)
	return versions, warnings
}

// Images maps each component's key to the name of the last image that declares it.
func Images(images []index.Image) map[string]string {
	names := map[string]string{}
	for _, im := range images {
		declared, _ := parse(im.Versions, im.DisplayNames) // Versions warns of the invalid ones
		for _, v := range declared {
			names[v.Key] = im.Name
		}
	}
	return names
}

func byKey(a, b Version) int { return strings.Compare(a.Key, b.Key) }
