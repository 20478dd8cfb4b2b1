package vuln

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index"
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

func isNodeProgram(path string) bool {
	return slices.ContainsFunc(nodePrograms, func(p nodeProgram) bool { return p.isBuiltFrom(path) })
}

// claimNodePrograms holds the operating system's programs against their modules' advisories, where Red Hat is silent on them.
func (j *Judgement) claimNodePrograms(targets []target) error {
	byRPM := map[string][]target{}
	var names []string
	for _, p := range nodePrograms {
		if own := slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return !p.isBuiltFrom(t.Path) }); len(own) > 0 {
			byRPM[p.rpm], names = own, append(names, p.rpm)
		}
	}
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	lists := &claimsOfLists{j: j, names: names, judge: func(p index.RPM, _ Platform) (Claim, bool) { return claimOnProgram(p, byRPM[p.Name]), true }}
	isOnProgram := func(c Claim) bool { return slices.Contains(names, c.Package) }
	systems, err := j.systemsWith(names)
	for _, s := range systems {
		// That Red Hat speaks only of other streams is no word on this one.
		j.retract(s.image, s.release, func(c Claim) bool { return isOnProgram(c) && c.Status == Unknown && c.Basis == ByVersion })
		if slices.ContainsFunc(j.claimsAt(ByVersion, s.image, s.release), isOnProgram) {
			continue
		}
		claims, settled := lists.in(s)
		if !settled {
			claims = j.note(noList)
		}
		j.claim(ByVersion, []string{s.image}, []int{s.release}, claims)
	}
	return err
}

// claimOnProgram never says "affected", for Red Hat patches old versions without raising them.
func claimOnProgram(installed index.RPM, targets []target) Claim {
	lowest, highest := upstreamVersions(installed, targets[0].Path)
	targets = ofNearestMajor(targets, majorOf(lowest))
	var claims []Claim
	for _, t := range targets {
		c := Claim{Status: Unknown, Basis: ByVersion, Package: installed.Name, Version: installed.Version, Advisory: t.advisory, RPM: true}
		found, fixedIn := t.standingOf(lowest)
		// runc's release candidates were all packaged as 1.0.0.
		mayBeCandidate := strings.HasPrefix(fixedIn, lowest+"-")
		switch {
		case !semver.IsValid(lowest), t.Vague:
			c.Why = "cannot be held against the advisory's ranges, and the index has no word from Red Hat on it"
		case found == inRange, found == misnumbered, mayBeCandidate, t.startsWithin(lowest, highest):
			c.Why = "is in range, or may be; Red Hat patches old versions, and the index has no word from Red Hat on it"
		case found == beforeFlaw:
			c.Status, c.Why = NotAffected, "is from before the flaw came in"
		default:
			c.Status, c.Why = Fixed, "is outside the advisory's ranges"
		}
		claims = append(claims, c)
	}
	return *worst(claims)
}

// ofNearestMajor keeps the targets of a program's own major version, or else of the last before it. An advisory lists
// podman/v3 with no fix if that came only in podman/v4, and this says nothing against podman 5.
func ofNearestMajor(targets []target, own int) []target {
	major := func(t target) int {
		_, suffix, _ := module.SplitPathVersion(t.Path)
		return majorOf(strings.TrimPrefix(suffix, "/"))
	}
	earlier := slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return major(t) > own })
	if len(earlier) == 0 {
		return targets
	}
	nearest := major(slices.MaxFunc(earlier, func(a, b target) int { return major(a) - major(b) }))
	return slices.DeleteFunc(earlier, func(t target) bool { return major(t) != nearest })
}

// majorOf returns 0 for what is no version.
func majorOf(version string) int {
	major, _ := strconv.Atoi(strings.TrimPrefix(semver.Major(version), "v"))
	return major
}

// upstreamVersions returns the bounds of the version that an RPM was built from, such as v1.2.4 for 4:1.2.4-2.el9.
func upstreamVersions(installed index.RPM, path string) (lowest, highest string) {
	version, _, _ := strings.Cut(installed.Version[strings.IndexByte(installed.Version, ':')+1:], "-")
	if path != kubernetes {
		version = "v" + strings.Replace(version, "~", "-", 1)
		return version, version
	}
	// The kubelet's RPM has OpenShift's version, which tells only the minor of Kubernetes.
	minor := kubernetesOf(index.StreamOf(version))
	return minor + ".0", minor + ".999"
}

// kubernetesOf returns the minor of Kubernetes that a stream ships, or "" if that is not known.
func kubernetesOf(stream index.Stream) string {
	const behind = 13 // OpenShift 4.3 has Kubernetes 1.16, and each has gained one since
	if stream.Major != 4 || stream.Minor < 3 {
		return ""
	}
	return "v1." + strconv.Itoa(stream.Minor+behind)
}

// startsWithin reports whether one of the ranges starts after one version, and no later than another.
func (t *target) startsWithin(lowest, highest string) bool {
	return slices.ContainsFunc(t.Ranges, func(r index.AffectedRange) bool {
		return semver.Compare(lowest, r.Introduced) < 0 && semver.Compare(r.Introduced, highest) <= 0
	})
}
