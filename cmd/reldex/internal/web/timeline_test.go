package web

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

func TestTimeline(t *testing.T) {
	ix := must(index.Open(newSite(t).dir))
	defer ix.Close()
	for id, want := range map[string][]string{
		"OCPBUGS-102": {"main: merge #11", "4.1: backport #12, present 4.1.1", "4.2: present 4.2.0-rc.0", "4.3: present 4.3.0"},
		"OCPBUGS-160": {"4.2: merge #16, revert #17, present 4.2.1, reverted 4.2.2"},
		"OCPBUGS-180": {"4.3: merge #33"},
	} {
		answer := must(query.Which(t.Context(), ix, id, query.WhichOptions{}))
		var got []string
		for _, l := range timelineOf(ix, rowsOf(ix, answer.Streams), answer.Matches).Lanes {
			line, separator := l.Name, ": "
			for _, m := range slices.Concat(l.Merges, l.Steps) {
				line, separator = fmt.Sprint(line, separator, m.Kind, " ", m.Text), ", "
			}
			got = append(got, line)
			// A band that says yes starts at a release with the fix, and ends at the next step.
			for _, b := range l.Bands {
				at := slices.IndexFunc(l.Steps, func(m mark) bool { return m.X == b.From })
				missesNext := at+1 < len(l.Steps) && b.To != l.Steps[at+1].X
				if at < 0 || l.Steps[at].Kind != b.Kind || missesNext {
					t.Errorf("%s in %s: band %+v among %+v", id, l.Name, b, l.Steps)
				}
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}
}

func TestAxisHasAFewDates(t *testing.T) {
	start := time.Date(2024, 12, 30, 9, 0, 0, 0, time.UTC)
	for days := 0; days < 20*365; days += days/8 + 1 {
		if dates := axisAround([]time.Time{start, start.AddDate(0, 0, days)}).dates(); len(dates) < 1 || len(dates) > 8 {
			t.Errorf("%d days have the dates %v", days, dates)
		}
	}
}
