package rpm

import (
	"time"

	"github.com/reldex/reldex/index/fact"
)

// ReleaseDate estimates when a minor of RHEL or a stream of OpenShift 4 came out, from Red Hat's
// cadence. RHEL has a minor each May and November, and a major every three years from May 2019.
// OpenShift has a stream every four months, and 4.16 came in June 2024. The estimate is good to a
// month for RHEL and from OpenShift 4.12 on, and does not depend on what an index holds.
func ReleaseDate(p fact.Product) time.Time {
	if p.OpenShift {
		return time.Date(2024, time.June, 15, 0, 0, 0, 0, time.UTC).AddDate(0, 4*(p.Minor-16), 0)
	}
	return time.Date(2019, time.May, 1, 0, 0, 0, 0, time.UTC).AddDate(3*(p.Major-8), 6*p.Minor, 0)
}
