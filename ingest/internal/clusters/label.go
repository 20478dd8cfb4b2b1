package clusters

import (
	"cmp"
	"path/filepath"
	"regexp"

	"github.com/reldex/reldex/index/update"
)

var (
	extensions = regexp.MustCompile(`(?i)(\.(ya?ml|json|txt|out|log|csv|tar|tgz|gz|xz|bz2|zst|zip))+$`)
	// toolsName matches the names that say what a file is, and not whose.
	toolsName = regexp.MustCompile(`(?i)^(-|\.|cv|(oc[-_]?|cluster[-_]?)?versions?|must-gather(\.local.*)?|insights(-[-\d]+)?|.*sha256-[0-9a-f]+)$`)
)

// label names a cluster after its file, unless a list has named it. A file called
// clusterversion.yaml or must-gather.tar.gz says nothing. The cluster's own name then
// counts, which may be "", and after it that of the file's directory, and its id.
func label(c *update.Cluster, source, ownName string) {
	c.Source = source
	base := filepath.Base(source)
	c.Label = cmp.Or(c.Label, telling(base), ownName, telling(filepath.Base(filepath.Dir(source))), c.ID, base)
}

// telling returns a file's name less its extensions, or "" if any cluster's file could have it.
func telling(base string) string {
	if stem := extensions.ReplaceAllString(base, ""); !toolsName.MatchString(stem) {
		return stem
	}
	return ""
}
