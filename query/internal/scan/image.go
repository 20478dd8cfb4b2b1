package scan

import (
	"cmp"
	"regexp"
	"strings"
)

// An Image is an image as a report names it.
type Image struct {
	Name string // a pull spec, or less
	// Digests are those that it goes by: a mirror or a manifest list gives it another.
	Digests []string
	// OnlyID is set if the digest is an "image id". That is mostly the digest of the image's
	// configuration, which no payload states. So it can tie the image to a payload, but not rule one out.
	OnlyID bool
}

// HasDigest reports whether the image can be told for sure from a payload's.
func (i Image) HasDigest() bool { return len(i.Digests) > 0 && !i.OnlyID }

// Key tells images apart. Those with only an id may share a name.
func (i Image) Key() string {
	if i.OnlyID {
		return i.Name + "@" + i.Digests[0]
	}
	return i.Name
}

var digestPattern = regexp.MustCompile(`(?i)sha256(?::|-|%3A)([0-9a-f]{64})`)

// ImageOf returns the image that some names stand for. It takes the name of the first with a digest.
func ImageOf(names ...string) (image Image) {
	for _, name := range names {
		if match := digestPattern.FindStringSubmatch(name); match != nil {
			image.Name = cmp.Or(image.Name, name)
			image.Digests = append(image.Digests, "sha256:"+strings.ToLower(match[1]))
		}
	}
	image.Name = cmp.Or(image.Name, cmp.Or(names...))
	return image
}

// ImageWithDigest returns the image of a report that gives its name and its digest apart.
func ImageWithDigest(name, digest string) Image {
	digest = withAlgorithm(digest)
	if name == "" || !strings.HasPrefix(strings.ToLower(digest), "sha256:") { // it may be a whole pull spec
		return ImageOf(name, digest)
	}
	return ImageOf(name, name+"@"+digest)
}

// WithID adds an image id to an image that has no digest.
func (i Image) WithID(id string) Image {
	byID := ImageOf(withAlgorithm(id))
	if i.Digests != nil || byID.Digests == nil {
		return i
	}
	if strings.Contains(id, "@") { // Kubernetes calls a pull spec by digest an image id
		return byID
	}
	return Image{Name: cmp.Or(i.Name, byID.Name), Digests: byID.Digests, OnlyID: true}
}

// withAlgorithm completes a digest that is only its digits.
func withAlgorithm(digest string) string {
	if len(digest) == 64 {
		return "sha256:" + digest
	}
	return digest
}

// PullSpec joins the parts of an image's name, of which any may be empty.
func PullSpec(registry, repository, tag string) string {
	if repository == "" {
		return ""
	}
	if registry != "" && !strings.HasPrefix(repository, registry) {
		repository = registry + "/" + repository
	}
	switch {
	case tag == "", strings.HasSuffix(repository, tag):
		return repository
	case strings.HasPrefix(tag, "sha256:"):
		return repository + "@" + tag
	}
	return repository + ":" + tag
}
