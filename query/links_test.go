package query_test

import (
	"fmt"
	"testing"

	"github.com/reldex/reldex/query"
)

func TestAChangeIsNoBackportOfALaterOneForTheSameBug(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.a.Merge("release-4.1", 1, "fork/log", "OCPBUGS-1: Say when a pool is deleted", patch("Say so"))
	w.release("4.1.1")
	w.a.Merge("main", 2, "fork/fix", "OCPBUGS-1: Check the annotation again first", patch("Check it again"))
	w.a.Merge("release-4.1", 3, "fork/fix", "OCPBUGS-2: Check the annotation again first", patch("Check it again"))
	w.release("4.1.2")
	w.expectIn("OCPBUGS-2", "4.1.1", query.Absent, "4.1.2")
	w.expectIn("org/a#2", "4.1.1", query.Absent, "4.1.2")
	w.expectIn("OCPBUGS-1", "4.1.1", query.Partial, "4.1.2")
}

func TestATitleCannotCarryAFixThatNobodyHadWritten(t *testing.T) {
	t.Parallel()
	for days, want := range map[int]query.Standing{3: query.Present, 90: query.Absent} {
		w := newWorld(t)
		w.a.Merge("release-4.1", 1, "fork/x", "OCPBUGS-1: Keep the leases across a restart", patch("One way"))
		w.release("4.1.1")
		w.a.Clock = w.a.Clock.AddDate(0, 0, days)
		w.a.Merge("main", 2, "fork/y", "OCPBUGS-2: Keep the leases across a restart", patch("Another"))
		w.branch("4.3")
		if got := w.which("OCPBUGS-2", "4.1.1").In.Status; got != want {
			t.Errorf("merged %d days before, it is %s, want %s", days, got, want)
		}
		w.expectIn("OCPBUGS-1", "4.3.0", query.Present, "")
	}
}

func TestEveryNameLeadsBackToItsChange(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	upstreams := w.a.Merge("main", 7, "upstream/x", "OCPBUGS-1: Close the querier", patch("Close it"))
	own := w.a.Merge("main", 7, "fork/y", "OCPBUGS-2: Build with the new image", patch("Build it"))
	w.branch("4.3")
	for i, commit := range []string{upstreams, own} {
		name := w.which(fmt.Sprint("OCPBUGS-", i+1), "").Matches[0].Name()
		if back := w.which(name, "").Matches[0]; back.Commit != commit {
			t.Errorf("%s leads to %+v, want %s", name, back.Ref, commit)
		}
	}
	if others := w.which("org/a#7", "").SameNumber; len(others) != 1 || others[0].Name() != "org/a@"+upstreams[:8] {
		t.Errorf("the same number is on %+v", others)
	}
}
