package release

import (
	"slices"
	"strings"
)

// systemNames are the names that the operating system's image has had, the best first.
// 4.12 has two of them, and later releases may offer the next RHEL besides.
var systemNames = []string{"rhel-coreos", "stream-coreos", "rhel-coreos-9", "rhel-coreos-8", "centos-stream-coreos-9", "fedora-coreos"}

// SystemImage returns the image of the release's operating system.
func (r *Release) SystemImage() (image Image, found bool) {
	for _, name := range systemNames {
		if i := slices.IndexFunc(r.Images, func(im Image) bool { return im.Name == name }); i >= 0 {
			return r.Images[i], true
		}
	}
	for _, im := range slices.Backward(r.Images) {
		if im.Name == "machine-os-content" || strings.Contains(im.Versions, "machine-os=") {
			return im, true
		}
	}
	return Image{}, false
}
