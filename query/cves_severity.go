package query

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reldex/reldex/query/internal/scan"
)

// leastSeverity reads a list of severities, and returns the lowest. It is unrated if the list is empty.
func leastSeverity(list string) (least scan.Severity, err error) {
	for _, word := range wordsOfList(list) {
		severity := scan.SeverityOf(word)
		if severity == scan.Unrated {
			return 0, fmt.Errorf("severity %q is %w: use low, moderate (or medium), important (or high) or critical", word, ErrInvalid)
		}
		least = min(cmp.Or(least, severity), severity)
	}
	return least, nil
}

// keepSevere narrows a list to the vulnerabilities of some severity or a worse one, and says how many have none.
func (l *CVEList) keepSevere(least scan.Severity) {
	withNone := 0
	for _, list := range []*[]CVE{&l.Closed, &l.Opened, &l.Spread, &l.Open, &l.Unknown} {
		*list = slices.DeleteFunc(*list, func(cve CVE) bool {
			if cve.Severity == "" {
				withNone++
			}
			return scan.SeverityOf(cve.Severity) < least
		})
	}
	if withNone > 0 {
		l.Caveat += fmt.Sprintf(" Left out, as the index has no rating of them: %d.", withNone)
	}
}
