package query_test

import (
	"fmt"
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
		"4.1.1 4.2.3": "| #5 absent  | #3 reverted",
		"4.2.2 4.2.3": "| | #8 reverted",
		"4.2.1 4.2.2": "| |",
		"4.2.2 4.2.1": "#9 absent 4.2.2 | |",
		"4.1.1 4.2.4": "| | #3 reverted  gap",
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

func (w *world) missing(from, to string, o query.MissingOptions) *query.Losses {
	w.t.Helper()
	losses, err := query.Missing(w.t.Context(), w.index(), from, to, o)
	rig.Must(w.t, err)
	return losses
}

func namesOfLosses(losses []query.Loss) string {
	var names []string
	for _, loss := range losses {
		names = append(names, loss.Name())
	}
	return strings.Join(names, " ")
}

func TestARemovalIsShownWithItsRevertsWords(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	workaround := w.a.Merge("main", 1, "fork/x", "OCPBUGS-1: Turn the cache off", patch("Turn the cache off"))
	w.a.Merge("release-4.1", 2, "fork/x", "OCPBUGS-2: Turn the cache off", patch("Turn the cache off"))
	w.release("4.1.1")
	w.a.Merge("main", 3, "fork/y", "Cache again", rig.Object{Message: "The cause is mended\n\nThis reverts commit " + w.commitOf(workaround, 0) + ".\n"})
	w.branch("4.3")
	l := w.missing("4.1.1", "4.3.0", query.MissingOptions{})
	if len(l.Fixes) > 0 || namesOfLosses(l.Reverted) != "org/a#2" {
		t.Fatalf("the losses are %+v", l)
	}
	if r := l.Reverted[0].Revert; r.PR != 3 || r.Reason != "The cause is mended." || r.Since != "4.3.0" {
		t.Errorf("the revert is %+v", r)
	}
}

func TestMissingDoesNotContradictTheVendor(t *testing.T) {
	t.Parallel()
	w := disputedWorld(t)
	l := w.missing("4.1.3", "4.1.1", query.MissingOptions{Images: []string{"a"}})
	if namesOfLosses(l.Fixes) != "org/a#5" {
		t.Errorf("under a bug that the vendor does not list, the losses are %+v", l)
	}
	w = newWorld(t)
	w.release("4.1.1")
	w.a.Merge("release-4.1", 1, "fork/door", "OCPBUGS-50001: Oil the hinges", patch("Oil the hinges"))
	w.release("4.1.2")
	w.withFiles(map[string]string{"notes.txt": disputedNotes})
	l = w.missing("4.1.2", "4.1.1", query.MissingOptions{})
	if len(l.Fixes) > 0 || len(l.Uncertain) != 1 || !l.Uncertain[0].Disputed {
		t.Errorf("under a bug that it lists, the losses are %+v", l)
	}
}

func TestMissingBackports(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for i, repo := range []*rig.Repo{w.a, w.b} {
		repo.Merge("main", 1, "fork/x", fmt.Sprint("OCPBUGS-", i+1, ": Stop the leak"), patch("Close the socket"))
		repo.Merge("release-4.2", 2, "fork/x", fmt.Sprint("OCPBUGS-", i+3, ": Stop the leak"), patch("Close the socket"))
	}
	w.a.Merge("release-4.2", 3, "fork/y", "Paint the shed")
	w.release("4.2.1")
	w.release("4.1.1")
	w.b.Merge("release-4.1", 4, "fork/x", "OCPBUGS-5: Stop the leak", patch("Close the socket"))
	for _, pair := range [][2]string{{"4.1.1", "4.2.1"}, {"4.2.1", "4.1.1"}} {
		l := w.missing(pair[0], pair[1], query.MissingOptions{Backports: true})
		if namesOfLosses(l.Fixes) != "org/a#2 org/b#2" || len(l.Unmatched) > 0 || l.To != "4.1.1" || l.Reversed {
			t.Fatalf("%s gives %+v", pair, l)
		}
		if l.Fixes[0].Awaited || !l.Fixes[0].Backport || !l.Fixes[1].Awaited {
			t.Errorf("%s gives %+v", pair, l.Fixes)
		}
	}
	if l := w.missing("4.1.1", "4.2.1", query.MissingOptions{Backports: true, Images: []string{"b*"}}); namesOfLosses(l.Fixes) != "org/b#2" {
		t.Errorf("for one image, it gives %+v", l)
	}
}
