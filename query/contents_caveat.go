package query

import (
	"fmt"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/vuln"
)

const (
	byBinaries = "A linked package does not show that its flawed code is reached. npm and Python packages are not known."
	readInOne  = "Some images were read in only one of the two releases. What that alone shows is not listed as a change."
)

// withCoverage mends a caveat that says what cannot be known without reading images, if some releases' images were read.
func withCoverage(caveat string, ix *index.Index, engine *vuln.Engine, keep func(image string) bool, releases ...int) string {
	var whole, partly []string
	for _, release := range releases {
		switch read, unread := engine.Coverage(release, keep); {
		case read > 0 && unread == 0:
			whole = append(whole, versionOf(ix, release))
		case read > 0:
			partly = append(partly, fmt.Sprintf("%d of the %d in %s", read, read+unread, versionOf(ix, release)))
		}
	}
	switch {
	case len(whole)+len(partly) == 0:
		return caveat
	case len(whole) == len(releases):
		return strings.TrimSpace(strings.NewReplacer(byVersions, byBinaries, onlySystemRPMs, "").Replace(caveat))
	}
	for i := range whole {
		whole[i] = "all in " + whole[i]
	}
	coverage := "Go itself and the RPMs inside images are known only for the images that were read: " + strings.Join(append(whole, partly...), ", ") + "."
	return strings.NewReplacer(byVersions, byBinaries+" "+coverage, onlySystemRPMs, coverage).Replace(caveat)
}
