package naming

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
)

// A Name is a name as a user gave it, taken apart. All is in lower case.
type Name struct {
	text    string // the whole name
	digest  string // or its first digits
	Version string // if it has a digest too, the version counts only where that is not indexed
	Arch    string
	Newest  string // a stream such as 4.17, or "latest": it names the newest stable release there
	// indirect is set if the name is an address or a vendor's, which a reader may
	// not expect to mean the version in it.
	indirect bool
}

// AnyStream is the name of the newest stable release of all.
const AnyStream = "latest"

// Parse takes a name apart. Any text is a name, though it may fit no release.
func Parse(name string) Name {
	n := Name{text: strings.ToLower(strings.TrimSpace(name))}
	if fact.ErratumID(name) != "" { // which only the index can resolve
		return Name{text: strings.TrimSpace(name), indirect: true}
	}
	if before, digest, found := strings.Cut(n.text, "sha256:"); found {
		n.digest = "sha256:" + digest
		if !strings.ContainsAny(before, "/:") { // not a pull spec, but VERSION@DIGEST
			n.Version = strings.TrimSuffix(before, "@")
		}
		return n
	}
	if IsHex(n.text) && len(n.text) == 64 {
		n.digest = "sha256:" + n.text
		return n
	}
	if version, arch, ok := versionInAddress(n.text); ok {
		n.Version, n.Arch, n.indirect = version, arch, true
		return n
	}

	tag := n.text[strings.LastIndexByte(n.text, ':')+1:]
	if version, arch, ok := release.ParseTag(tag); ok {
		n.Version, n.Arch = version, arch
		return n
	}
	n.Version = strings.TrimPrefix(tag, "v")
	plain := withoutVendor(tag)
	if version, arch, ok := release.ParseTag(plain); ok {
		n.Version, n.Arch, n.indirect = version, arch, true
	} else if tag == n.text { // in a pull spec, "latest" is a registry's tag
		n.Newest = streamIn(plain)
	}
	return n
}

// withoutVendor drops what managed services add to a version, as in IBM's
// 4.13.15_1543_openshift and in ROSA's openshift-v4.13.15.
func withoutVendor(name string) string {
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "openshift-"), "_")
	return strings.TrimPrefix(name, "v")
}

// streamIn returns the stream that 4.17, 4.17.z, 4.17.x, okd-4.17 or latest names, or "".
func streamIn(name string) string {
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".z"), ".x")
	number := strings.TrimPrefix(name, "okd-")
	if name == AnyStream || release.StreamOf(number+".0").String() == number {
		return name
	}
	return ""
}

// versionInAddress reads the address of a release's page, such as the release
// controller's https://arm64.HOST/releasestream/4-stable-arm64/release/4.17.3.
func versionInAddress(text string) (version, arch string, ok bool) {
	u, err := url.Parse(text)
	if err != nil || !strings.HasPrefix(u.Scheme, "http") {
		return "", "", false
	}
	host, _, _ := strings.Cut(u.Host, ".")
	for _, part := range append([]string{host}, strings.Split(u.Path, "/")...) {
		if named, isArch := release.ParseArch(part[strings.LastIndexByte(part, '-')+1:]); isArch {
			arch = named
		}
		if tagged, _, isTag := release.ParseTag(part); isTag {
			version = tagged
		}
	}
	return version, arch, version != ""
}

// fits returns the positions of the releases that the name fits.
func (n Name) fits(ix *index.Index, arch string) ([]int, error) {
	arch = cmp.Or(n.Arch, arch)
	if n.Newest != "" {
		return newestStable(ix, n.Newest, arch), nil
	}
	if same := where(ix, n.hasDigest); len(same) > 0 {
		return ofArch(ix, same, arch), nil
	}
	if same := where(ix, n.hasVersion); len(same) > 0 {
		return ofArch(ix, same, arch), nil
	}
	if n.digest == "" && strings.Contains(n.text, ":") {
		return readFrom(ix, n.text)
	}
	return nil, nil
}

func (n Name) hasDigest(s index.Summary) bool {
	if len(n.digest) < len("sha256:")+7 {
		return false
	}
	return strings.HasPrefix(s.Digest, n.digest) || strings.HasPrefix(s.ListDigest, n.digest)
}

func (n Name) hasVersion(s index.Summary) bool {
	return strings.EqualFold(s.Version, n.Version) || strings.EqualFold(s.Version, n.text)
}

// readFrom returns the releases that were read from a pull spec.
func readFrom(ix *index.Index, pullSpec string) (positions []int, err error) {
	for position := range ix.Releases() {
		r, err := ix.Release(position)
		if err != nil {
			return nil, err
		}
		if strings.EqualFold(r.Location, pullSpec) {
			positions = append(positions, position)
		}
	}
	return positions, nil
}

// newestStable returns the builds of a stream's newest stable version. OKD's
// releases count only where OpenShift has none.
func newestStable(ix *index.Index, stream, arch string) []int {
	all := ix.Releases()
	for _, product := range []string{"ocp", "okd"} {
		for _, s := range slices.Backward(all) {
			own := release.StreamOf(s.Version)
			inStream := stream == AnyStream || stream == own.String() || "okd-"+stream == own.String()
			if inStream && own.Product == product && s.Stable() && MayBeSameArch(s.Arch, arch) {
				return ofArch(ix, WithVersion(ix, s.Version), arch)
			}
		}
	}
	return nil
}

// Note says which release a name was taken for, unless the name itself says that.
func (n Name) Note(taken index.Summary) string {
	switch {
	case n.Newest != "":
		return fmt.Sprintf("%s stands for %s, the newest such stable release in the index.", n.text, taken.Version)
	case n.indirect:
		return fmt.Sprintf("%s stands for %s.", n.text, taken.Version)
	case n.digest != "" && !n.hasDigest(taken):
		return "The index has no release with the cluster's digest, so its version stands for it: " + taken.Version + "."
	}
	return ""
}

// hint helps with a name that fits no release.
func (n Name) hint(ix *index.Index) string {
	version := n.Version
	if n.Newest != "" {
		version = strings.TrimPrefix(n.Newest, "okd-") + ".999"
	}
	stream := release.StreamOf(version)
	if strings.HasPrefix(n.Newest, "okd-") {
		stream.Product = "okd"
	}
	switch {
	case len(ix.Releases()) == 0:
		return "it is empty: run `reldex ingest`"
	case n.Version == "":
		return "no release has that digest; `reldex list` shows those that are"
	case n.Newest == AnyStream:
		return "it has no stable release that fits; `reldex list` shows what it has"
	case stream.Product == "":
		return "name a release by a version such as 4.17.3, a stream such as 4.17, a digest or a pull spec; `reldex list` shows those that are"
	}
	return nearest(ix, stream, version)
}

// nearest names the releases of a stream around where a version would stand.
func nearest(ix *index.Index, stream release.Stream, version string) string {
	all := ix.Releases()
	members := where(ix, func(s index.Summary) bool { return release.StreamOf(s.Version) == stream })
	if len(members) == 0 {
		return fmt.Sprintf("no release of the stream %s is indexed (add it with `reldex backfill`, or see `reldex status` for the streams that are)", stream)
	}
	at, _ := slices.BinarySearchFunc(members, version, func(p int, v string) int { return release.CompareVersions(all[p].Version, v) })
	var names []string
	for _, position := range members[max(0, at-3):min(len(members), at+3)] {
		names = append(names, all[position].Tag())
	}
	return "the nearest that are: " + strings.Join(slices.Compact(names), ", ")
}
