package query

import (
	"fmt"
	"slices"
)

// keepSevere narrows a list to the vulnerabilities of some severity or a worse one, and says how many have none.
func (l *CVEList) keepSevere(least severity) {
	withNone := 0
	for _, list := range []*[]CVE{&l.Closed, &l.Opened, &l.Spread, &l.Open, &l.Unknown} {
		*list = slices.DeleteFunc(*list, func(cve CVE) bool {
			if cve.Severity == "" {
				withNone++
			}
			return severityOf(cve.Severity) < least
		})
	}
	if withNone > 0 {
		l.Caveat += fmt.Sprintf(" Left out, as the index has no rating of them: %d.", withNone)
	}
}
