package gocode

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/vuln/claim"
)

// A nodeProgram is a Go program that the operating system ships as an RPM. An advisory of its
// module concerns every node, whatever the images have of that module.
type nodeProgram struct {
	modules []string // without the suffix of a major version
	rpm     string
}

var nodePrograms = []nodeProgram{
	{[]string{"github.com/opencontainers/runc"}, "runc"},
	{[]string{"github.com/cri-o/cri-o"}, "cri-o"},
	{[]string{"github.com/containers/podman", "github.com/containers/libpod", "go.podman.io/podman"}, "podman"},
	{[]string{"github.com/containers/skopeo", "go.podman.io/skopeo"}, "skopeo"},
	{[]string{"github.com/containers/buildah", "go.podman.io/buildah"}, "buildah"},
	{[]string{"github.com/containers/toolbox"}, "toolbox"},
	{[]string{"github.com/kubernetes-sigs/cri-tools", "sigs.k8s.io/cri-tools"}, "cri-tools"},
	{[]string{"github.com/containernetworking/plugins"}, "containernetworking-plugins"},
	{[]string{"github.com/coreos/ignition"}, "ignition"},
	{[]string{kubernetes}, "openshift-kubelet"},
	{[]string{kubernetes}, "openshift-hyperkube"}, // the kubelet's name before 4.16
}

const kubernetes = "k8s.io/kubernetes"

func (p nodeProgram) isBuiltFrom(path string) bool {
	bare, _, _ := module.SplitPathVersion(path)
	return slices.Contains(p.modules, bare)
}

// ByNodeRPM returns those targets that are programs of the operating system, by the names of their RPMs.
func ByNodeRPM(targets []Target) map[string][]Target {
	byRPM := map[string][]Target{}
	for _, p := range nodePrograms {
		if own := slices.DeleteFunc(slices.Clone(targets), func(t Target) bool { return !p.isBuiltFrom(t.Path) }); len(own) > 0 {
			byRPM[p.rpm] = own
		}
	}
	return byRPM
}

// IsNodeProgram reports whether the operating system ships a module's program as an RPM.
func IsNodeProgram(path string) bool {
	return slices.ContainsFunc(nodePrograms, func(p nodeProgram) bool { return p.isBuiltFrom(path) })
}

// OnNodeRPM never says "affected", for Red Hat patches old versions without raising them.
func OnNodeRPM(installed fact.RPM, targets []Target) claim.Claim {
	lowest, highest := upstreamVersions(installed, targets[0].Path)
	targets = ofNearestMajor(targets, majorOf(lowest))
	var claims []claim.Claim
	for _, t := range targets {
		c := claim.Claim{Status: claim.Unknown, Basis: claim.ByVersion, Package: installed.Name, Version: installed.Version, Advisory: t.Advisory, RPM: true}
		found, fixedIn := t.standingOf(lowest)
		// runc's release candidates were all packaged as 1.0.0.
		mayBeCandidate := strings.HasPrefix(fixedIn, lowest+"-")
		switch {
		case !semver.IsValid(lowest), t.Vague:
			c.Why = "cannot be held against the advisory's ranges, and the index has no word from Red Hat on it"
		case found == inRange, found == misnumbered, mayBeCandidate, t.startsWithin(lowest, highest):
			c.Why = "is in range, or may be; Red Hat patches old versions, and the index has no word from Red Hat on it"
		case found == beforeFlaw:
			c.Status, c.Why = claim.NotAffected, "is from before the flaw came in"
		default:
			c.Status, c.Why = claim.Fixed, "is outside the advisory's ranges"
		}
		claims = append(claims, c)
	}
	return *claim.Worst(claims)
}

// ofNearestMajor keeps the targets of a program's own major version, or else of the last before it. An advisory lists
// podman/v3 with no fix if that came only in podman/v4, and this says nothing against podman 5.
func ofNearestMajor(targets []Target, own int) []Target {
	major := func(t Target) int {
		_, suffix, _ := module.SplitPathVersion(t.Path)
		return majorOf(strings.TrimPrefix(suffix, "/"))
	}
	earlier := slices.DeleteFunc(slices.Clone(targets), func(t Target) bool { return major(t) > own })
	if len(earlier) == 0 {
		return targets
	}
	nearest := major(slices.MaxFunc(earlier, func(a, b Target) int { return major(a) - major(b) }))
	return slices.DeleteFunc(earlier, func(t Target) bool { return major(t) != nearest })
}

// majorOf returns 0 for what is no version.
func majorOf(version string) int {
	major, _ := strconv.Atoi(strings.TrimPrefix(semver.Major(version), "v"))
	return major
}

// upstreamVersions returns the bounds of the version that an RPM was built from, such as v1.2.4 for 4:1.2.4-2.el9.
func upstreamVersions(installed fact.RPM, path string) (lowest, highest string) {
	version, _, _ := strings.Cut(installed.Version[strings.IndexByte(installed.Version, ':')+1:], "-")
	if path != kubernetes {
		version = "v" + strings.Replace(version, "~", "-", 1)
		return version, version
	}
	// The kubelet's RPM has OpenShift's version, which tells only the minor of Kubernetes.
	minor := kubernetesOf(release.StreamOf(version))
	return minor + ".0", minor + ".999"
}

// kubernetesOf returns the minor of Kubernetes that a stream ships, or "" if that is not known.
func kubernetesOf(stream release.Stream) string {
	const behind = 13 // OpenShift 4.3 has Kubernetes 1.16, and each has gained one since
	if stream.Major != 4 || stream.Minor < 3 {
		return ""
	}
	return "v1." + strconv.Itoa(stream.Minor+behind)
}

// startsWithin reports whether one of the ranges starts after one version, and no later than another.
func (t *Target) startsWithin(lowest, highest string) bool {
	return slices.ContainsFunc(t.Ranges, func(r fact.AffectedRange) bool {
		return semver.Compare(lowest, r.Introduced) < 0 && semver.Compare(r.Introduced, highest) <= 0
	})
}
