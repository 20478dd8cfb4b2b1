package vuln

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/held"
)

// join returns a release's names for an image that Red Hat fixed: by digest, else by commit.
// The name alone counts if there is no commit to go by, as in another release than the erratum's own.
func (e *Engine) join(s *fact.FlawStatement, position int, isOwn bool) ([]string, error) {
	payload, err := e.release(position)
	if err != nil {
		return nil, err
	}
	if names := imagesWithDigest(payload, s); len(names) > 0 {
		return names, nil
	}
	if strings.Contains(s.Image, "-rhel8") && e.twinIn(release.StreamOf(payload.Version), s.Image) == otherTwin {
		return nil, nil // it has the same name and commit as the image that is shipped
	}
	if names := e.imagesWithCommit(payload, s); len(names) > 0 {
		return names, nil
	}
	named := e.imagesNamed(payload, s.Image)
	canCompare := s.Commit != "" && isOwn && held.Commits(payload)
	if len(named) == 0 || !canCompare {
		return named, nil
	}
	// The image of that name may be built from a later commit.
	nodes, err := e.ix.Commits(s.Commit)
	for _, node := range nodes {
		reach, err := e.ix.Reach(node)
		if err != nil || slices.Contains(reach.Images(position), named[0]) {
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

func imagesWithDigest(payload *index.Release, s *fact.FlawStatement) []string {
	if len(s.Digests) == 0 {
		return nil
	}
	return imagesWhere(payload, func(image index.Image) bool {
		digits := strings.TrimPrefix(image.Digest(), "sha256:")
		return slices.ContainsFunc(s.Digests, func(digest string) bool { return strings.HasPrefix(digits, digest) })
	})
}

// imagesWithCommit tells the images of one repository apart by name, unless Red Hat fixed them all.
func (e *Engine) imagesWithCommit(payload *index.Release, s *fact.FlawStatement) []string {
	names := imagesWhere(payload, func(image index.Image) bool { return s.Commit != "" && strings.HasPrefix(image.Commit, s.Commit) })
	own := slices.DeleteFunc(e.imagesNamed(payload, s.Image), func(name string) bool { return !slices.Contains(names, name) })
	switch {
	case len(own) > 0:
		return own
	case s.WholeCommit:
		return names
	}
	return nil
}

// imagesNamed returns a release's names for the image that Red Hat calls so. All joining by name is done here.
func (e *Engine) imagesNamed(payload *index.Release, vendorsName string) []string {
	name := payloadName(vendorsName)
	if name == systemsVendorName {
		system, _ := payload.SystemImage()
		name = system.Name
	}
	// An image may inherit its base's label, so the label counts only where the name does not fit it.
	labelled := e.imagesLabelled(release.StreamOf(payload.Version), vendorsName)
	if len(labelled) > 0 && !slices.Contains(labelled, name) {
		return imagesWhere(payload, func(image index.Image) bool { return slices.Contains(labelled, image.Name) })
	}
	return imagesWhere(payload, func(image index.Image) bool { return image.Name == name })
}

// joinedBuilds are some releases, with their names for one of Red Hat's images.
type joinedBuilds struct {
	images   []string
	releases []int
}

// joinOnTrack joins an image by name in each judged release of a track. A question about many whole
// releases reads only the track's two ends if these agree. An image that neither has then stands under
// Red Hat's name, and counts against each release all the same.
func (j *Judgement) joinOnTrack(t *fix.Track, vendorsName string) (groups []joinedBuilds, err error) {
	if isAboutWholeReleases := j.asked == nil; isAboutWholeReleases && !j.judgesFew() {
		oldest, errOldest := j.release(t.Releases[0])
		latest, errLatest := j.release(t.Latest())
		if err := cmp.Or(errOldest, errLatest); err != nil {
			return nil, err
		}
		if images := j.imagesNamed(latest, vendorsName); slices.Equal(images, j.imagesNamed(oldest, vendorsName)) {
			return []joinedBuilds{{images, j.judgedOn(t)}}, nil
		}
	}
	for _, position := range j.judgedOn(t) {
		payload, err := j.release(position)
		if err != nil {
			return nil, err
		}
		groups = append(groups, joinedBuilds{j.imagesNamed(payload, vendorsName), []int{position}})
	}
	return groups, nil
}

// systemsVendorName is Red Hat's name for the operating system's image.
const systemsVendorName = "rhcos"

var rhelMark = regexp.MustCompile(`-rhel\d+\b`)

// payloadName makes machine-config-operator of ose-machine-config-rhel9-operator.
func payloadName(vendorsName string) string {
	name := strings.TrimSuffix(rhelMark.ReplaceAllString(strings.TrimPrefix(vendorsName, "ose-"), ""), "-container")
	return cmp.Or(irregularNames[name], name)
}

// irregularNames has the payload's names for the images that Red Hat calls otherwise.
var irregularNames = map[string]string{
	"assisted-installer-ui":              "agent-installer-ui",
	"cluster-api":                        "cluster-capi-controllers",
	"frr":                                "metallb-frr",
	"image-customization-controller":     "machine-image-customization-controller",
	"machine-api-provider-aws":           "aws-machine-controllers",
	"machine-api-provider-azure":         "azure-machine-controllers",
	"machine-api-provider-gcp":           "gcp-machine-controllers",
	"machine-api-provider-openstack":     "openstack-machine-api-provider",
	"oc-mirror-plugin":                   "oc-mirror",
	"openshift-route-controller-manager": "route-controller-manager",
	"vmware-vsphere-csi-driver":          "vsphere-csi-driver",
	"vmware-vsphere-csi-driver-operator": "vsphere-csi-driver-operator",

	"container-networking-plugins-microshift": "containernetworking-plugins-microshift",
}

// A twin says whether a stream ships an image, or its twin for another major of RHEL.
// ose-console is built on RHEL 8 and ose-console-rhel9 on RHEL 9, and both are the payload's console.
type twin int

const (
	shippedTwin twin = iota
	eitherTwin       // the stream has images of both kinds, and its payloads do not say which this is
	otherTwin
)

// earlyOnRHEL9 are the images that moved to RHEL 9 between 4.12 and 4.14. Most others
// moved in 4.15, and the rest in 4.16.
var earlyOnRHEL9 = []string{
	"agent-installer-node-agent", "agent-installer-utils", "cluster-node-tuning-operator", "driver-toolkit", "etcd", "hyperkube",
	"ironic", "ironic-agent", "ironic-machine-os-downloader", "ironic-static-ip-manager", "ovn-kubernetes", "ovn-kubernetes-microshift",
}

// isOnRHEL8 goes by an image's name. Only since RHEL 9 do all names have a mark.
func isOnRHEL8(vendorsName string) bool {
	return strings.Contains(vendorsName, "-rhel8") || !strings.Contains(vendorsName, "-rhel")
}

// twinIn goes by the RHEL of an image that was read. Otherwise it goes by when the images moved.
func (e *Engine) twinIn(stream release.Stream, vendorsName string) twin {
	switch majors := e.rhelOfLabelled(stream, vendorsName); {
	case len(majors) > 1:
		return eitherTwin
	case len(majors) == 1 && (majors[0] <= 8) == isOnRHEL8(vendorsName):
		return shippedTwin
	case len(majors) == 1 && strings.Contains(vendorsName, "-rhel"):
		return otherTwin
	}
	return usualTwin(stream, vendorsName)
}

func usualTwin(stream release.Stream, vendorsName string) twin {
	if vendorsName == systemsVendorName {
		return shippedTwin
	}
	shipsRHEL8 := stream.Major == 4 && stream.Minor < 16
	mayHaveMoved := shipsRHEL8 && stream.Minor >= 12 && slices.Contains(earlyOnRHEL9, payloadName(vendorsName))
	isMixed := shipsRHEL8 && stream.Minor == 15
	switch {
	case isMixed, mayHaveMoved:
		return eitherTwin
	case shipsRHEL8 == isOnRHEL8(vendorsName):
		return shippedTwin
	}
	return otherTwin
}
