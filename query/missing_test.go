package query_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/rig"
)

func TestMissing(t *testing.T) {
	w := newWorld(t)
	both, late := patch("Close the socket"), patch("Lower the MTU")
	w.a.Merge("main", 1, "fork/x", "OCPBUGS-1: Stop the leak", both)
	w.a.Merge("main", 2, "fork/y", "OCPBUGS-2: Keep large packets", late)
	w.a.Merge("release-4.1", 3, "fork/x", "OCPBUGS-3: Stop the leak", both)
	w.a.Merge("release-4.1", 4, "fork/y", "OCPBUGS-4: Keep large packets", late)
	w.b.Merge("release-4.1", 5, "fork/z", "OCPBUGS-5: Mend the old login page")
	mistake := w.b.Merge("release-4.1", 6, "fork/w", "OCPBUGS-6: A mistake")
	w.b.Merge("release-4.1", 7, "fork/v", `Revert "OCPBUGS-6: A mistake"`, undo(mistake))
	w.release("4.1.1")
	kept := w.a.Merge("release-4.2", 8, "fork/x", "OCPBUGS-8: Stop the leak", both)
	w.release("4.2.1")
	w.a.Merge("release-4.2", 9, "fork/y", "OCPBUGS-9: Keep large packets", late)
	w.release("4.2.2")
	w.a.Merge("release-4.2", 10, "fork/u", "Undo it", undo(kept))
	w.release("4.2.3")
	w.release("4.2.4").Images[1].Commit = strings.Repeat("1", 40)

	for pair, want := range map[string]string{
		"4.1.1 4.2.1": "#4 absent 4.2.2 | #5 absent  |",
		"4.1.1 4.2.2": "| #5 absent  |",
		"4.1.1 4.2.3": "#3 reverted  | #5 absent  |",
		"4.2.2 4.2.3": "| | #8 reverted",
		"4.2.1 4.2.2": "| |",
		"4.2.2 4.2.1": "#9 absent 4.2.2 | |",
		"4.1.1 4.2.4": "#3 reverted  | | gap",
	} {
		from, to, _ := strings.Cut(pair, " ")
		losses, err := query.Missing(t.Context(), w.index(), from, to, query.MissingOptions{})
		rig.Must(t, err)
		var got []string
		for _, list := range [][]query.Loss{losses.Fixes, losses.Unmatched, losses.Reverted} {
			for _, loss := range list {
				got = append(got, loss.Label(), string(loss.Status), loss.ArrivesIn)
			}
			got = append(got, "|")
		}
		if got = got[:len(got)-1]; len(losses.Gaps) > 0 {
			got = append(got, "gap")
		}
		if text := strings.TrimSpace(strings.Join(got, " ")); text != want {
			t.Errorf("%s: got %q, want %q", pair, text, want)
		}
	}
}

func TestMissingListsAsLostOnlyWhatIs(t *testing.T) {
	w := newWorld(t)
	pr := 0
	// backport merges a change into main and into 4.1, and returns its number there.
	backport := func(title string, commits ...rig.Object) int {
		pr += 2
		w.a.Merge("main", pr-1, "fork/x", title, commits...)
		w.a.Merge("release-4.1", pr, "fork/x", title, commits...)
		return pr
	}
	skipped := backport("OCPBUGS-1: Stop the leak", patch("Close the socket"))
	owners := backport("OCPBUGS-2: Add Ann to OWNERS", patch("Add Ann"))
	bump := backport("OCPBUGS-3: Bump the parser to 1.2.3", patch("Bump the parser"))
	half := backport("OCPBUGS-4: Refuse foreign tokens", issuerCheck, audienceCheck)
	w.a.Merge("release-4.2", 50, "fork/x", "Prepare for later work", issuerCheck)
	other := backport("OCPBUGS-5: Lower the MTU", patch("Lower the MTU"))
	w.a.Merge("release-4.2", 51, "fork/x", "OCPBUGS-5: Fragment large packets")
	w.a.Merge("release-4.2", 52, "fork/x", "OCPBUGS-5: Mind the old kernel")
	w.release("4.1.1")
	w.release("4.2.1")
	w.branch("4.3")

	losses, err := query.Missing(t.Context(), w.index(), "4.1.1", "4.2.1", query.MissingOptions{})
	rig.Must(t, err)
	var got [][]int
	for _, list := range [][]query.Loss{losses.Fixes, losses.Housekeeping, losses.Uncertain, losses.Unmatched} {
		var numbers []int
		for _, loss := range list {
			numbers = append(numbers, loss.PR)
			if loss.ArrivesIn != "4.3.0" {
				t.Errorf("#%d arrives in %q", loss.PR, loss.ArrivesIn)
			}
		}
		got = append(got, numbers)
	}
	if want := [][]int{{skipped}, {owners}, {other, half, bump}, nil}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
