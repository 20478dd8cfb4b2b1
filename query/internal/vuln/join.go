package vuln

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/held"
)

// join returns a release's names for an image that Red Hat fixed: by digest, else by commit.
// The name alone counts if there is no commit to go by, as in another release than the erratum's own.
func (e *Engine) join(s *index.FlawStatement, release int, isOwn bool) ([]string, error) {
	payload, err := e.release(release)
	if err != nil {
		return nil, err
	}
	if names := imagesWithDigest(payload, s); len(names) > 0 {
		return names, nil
	}
	if names := imagesWithCommit(payload, s); len(names) > 0 {
		return names, nil
	}
	named := imagesNamed(payload, s.Image)
	canCompare := s.Commit != "" && isOwn && held.Commits(payload)
	if len(named) == 0 || !canCompare {
		return named, nil
	}
	// The image of that name may be built from a later commit.
	nodes, err := e.ix.Commits(s.Commit)
	for _, node := range nodes {
		reach, err := e.ix.Reach(node)
		if err != nil || slices.Contains(reach.Images(release), named[0]) {
			return named, err
		}
	}
	return nil, err
}

func imagesWhere(payload *index.Release, fits func(index.Image) bool) (names []string) {
	for _, image := range payload.Images {
		if fits(image) {
			names = append(names, image.Name)
		}
	}
	return names
}

func imagesWithDigest(payload *index.Release, s *index.FlawStatement) []string {
	return imagesWhere(payload, func(image index.Image) bool {
		digits := strings.TrimPrefix(image.Digest(), "sha256:")
		return slices.ContainsFunc(s.Digests, func(digest string) bool { return strings.HasPrefix(digits, digest) })
	})
}

// imagesWithCommit tells the images of one repository apart by name, unless Red Hat fixed them all.
func imagesWithCommit(payload *index.Release, s *index.FlawStatement) []string {
	names := imagesWhere(payload, func(image index.Image) bool { return s.Commit != "" && strings.HasPrefix(image.Commit, s.Commit) })
	switch own := payloadName(s.Image); {
	case slices.Contains(names, own):
		return []string{own}
	case s.WholeCommit:
		return names
	}
	return nil
}

func imagesNamed(payload *index.Release, vendorsName string) []string {
	name := payloadName(vendorsName)
	if name == "rhcos" {
		system, _ := payload.SystemImage()
		name = system.Name
	}
	return imagesWhere(payload, func(image index.Image) bool { return image.Name == name })
}

var rhelMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-rhel\d+\b`) })

// payloadName makes machine-config-operator of ose-machine-config-rhel9-operator. Not every name is so regular.
func payloadName(vendorsName string) string {
	return rhelMark().ReplaceAllString(strings.TrimPrefix(vendorsName, "ose-"), "")
}
