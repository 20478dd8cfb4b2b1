package naming

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/subject"
)

// MatchImages returns a test for the images that some names or patterns, such as
// "*network*", choose. It is nil if there are none. Each must fit a known image.
func MatchImages(patterns, known []string) (func(image string) bool, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	chosen := map[string]bool{}
	for _, pattern := range patterns {
		pattern, fits := strings.ToLower(strings.TrimSpace(pattern)), false
		for _, name := range known {
			matched, err := path.Match(pattern, name)
			if err != nil {
				return nil, fmt.Errorf("the image pattern %q is %w: %w", pattern, subject.ErrInvalid, err)
			}
			if matched {
				chosen[name], fits = true, true
			}
		}
		if !fits {
			return nil, fmt.Errorf("image %q is %w%s", pattern, ErrNotIndexed, suggestImages(pattern, known))
		}
	}
	return func(image string) bool { return chosen[image] }, nil
}

// suggestImages names the images that share the most runs of three letters with a
// name, which a part of one and a slip of the fingers both keep.
func suggestImages(name string, known []string) string {
	const run = 3
	name = strings.ReplaceAll(strings.Trim(name, "*?"), "_", "-")
	best, most := []string{}, max(1, (len(name)-run)/3)
	for _, image := range slices.Compact(slices.Sorted(slices.Values(known))) {
		shared := 0
		for i := range len(name) - run + 1 {
			if strings.Contains(image, name[i:i+run]) {
				shared++
			}
		}
		if shared > most {
			best, most = best[:0], shared
		}
		if shared == most {
			best = append(best, image)
		}
	}
	if len(best) == 0 {
		return "; `reldex info RELEASE` lists a release's images"
	}
	return suggest(best)
}

func suggest(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "; did you mean " + strings.Join(names[:min(len(names), 5)], ", ") + "?"
}

// IndexedImages is MatchImages for the images of the whole index.
func IndexedImages(ix *index.Index, patterns []string) (func(image string) bool, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	repos, err := ix.Repos()
	if err != nil {
		return nil, err
	}
	var known []string
	for _, repo := range repos {
		known = append(known, repo.Images...)
	}
	// Some images, such as the operating system's, have no repository.
	last := -1
	for _, stream := range ix.Streams() {
		last += stream.Releases
		r, err := ix.Release(last)
		if err != nil {
			return nil, err
		}
		for _, image := range r.Images {
			known = append(known, image.Name)
		}
	}
	return MatchImages(patterns, known)
}
