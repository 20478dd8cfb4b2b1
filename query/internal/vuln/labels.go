package vuln

import (
	"path"
	"slices"

	"github.com/reldex/reldex/index/release"
)

// labelled returns a stream's builds whose label is Red Hat's name for an image. A label
// may lack the mark of its RHEL, so names are compared as [payloadName] makes them.
func (e *Engine) labelled(stream release.Stream, vendorsName string) []*build {
	if len(e.labels) == 0 {
		return nil
	}
	return e.labels[labelKey{stream, payloadName(vendorsName)}]
}

type labelKey struct {
	stream release.Stream
	name   string
}

func (e *Engine) addLabel(b *build) {
	key := labelKey{b.stream, payloadName(path.Base(b.Name))}
	e.labels[key] = append(e.labels[key], b)
}

func (e *Engine) imagesLabelled(stream release.Stream, vendorsName string) (names []string) {
	for _, b := range e.labelled(stream, vendorsName) {
		names = append(names, b.image)
	}
	return names
}

// rhelOfLabelled returns the majors of RHEL that the builds with a label are made of.
func (e *Engine) rhelOfLabelled(stream release.Stream, vendorsName string) (majors []int) {
	for _, b := range e.labelled(stream, vendorsName) {
		if major := b.host.Platform.RHEL.Major; major != 0 && !slices.Contains(majors, major) {
			majors = append(majors, major)
		}
	}
	return majors
}
