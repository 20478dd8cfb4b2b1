package query_test

import (
	"testing"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/rig"
)

var (
	issuerCheck   = patch("Check the token's issuer")
	audienceCheck = patch("Check the token's audience")
	expiryCheck   = patch("Check the token's expiry")
)

// tokenWorld has a fix of three commits, and a backport to 4.2.1 that leaves the last out.
func tokenWorld(t *testing.T, backportID string) (w *world, backport string) {
	w = newWorld(t)
	w.a.Merge("main", 1, "fork/x", "OCPBUGS-1: Refuse foreign tokens", issuerCheck, audienceCheck, expiryCheck)
	backport = w.a.Merge("release-4.2", 2, "fork/x", backportID+": Refuse foreign tokens", issuerCheck, audienceCheck)
	w.release("4.2.1")
	return w, backport
}

func TestATitleDoesNotVouchForACommitThatIsLeftOut(t *testing.T) {
	for _, id := range []string{"OCPBUGS-1", "OCPBUGS-2"} {
		w, _ := tokenWorld(t, id)
		w.a.Merge("release-4.1", 3, "robot/cherry-pick-2-to-release-4.1", "OCPBUGS-3: Refuse foreign tokens", issuerCheck, audienceCheck)
		w.release("4.1.1")
		for _, v := range w.expect("OCPBUGS-1", "4.1 partial, 4.2 partial").Streams {
			if len(v.Lacks) != 1 || v.Lacks[0].Title != "Check the token's expiry" || v.Lacks[0].Commit == "" {
				t.Errorf("backported as %s, %s lacks %v", id, v.Stream, v.Lacks)
			}
		}
	}
}

func TestABackportsOwnBugNeedsOnlyItsCommits(t *testing.T) {
	w, _ := tokenWorld(t, "OCPBUGS-2")
	w.a.Merge("release-4.1", 3, "fork/x", "OCPBUGS-3: Refuse foreign tokens", issuerCheck, audienceCheck)
	w.release("4.1.1")
	w.expect("OCPBUGS-3", "4.1.1, 4.2.1")
	losses, err := query.Missing(t.Context(), w.index(), "4.1.1", "4.2.1", query.MissingOptions{})
	if err != nil || len(losses.Fixes)+len(losses.Unmatched) > 0 {
		t.Errorf("%+v, %v", losses, err)
	}
}

func TestPartialBackportsAddUp(t *testing.T) {
	w, _ := tokenWorld(t, "OCPBUGS-2")
	w.a.Merge("release-4.2", 3, "fork/y", "Old sessions stay open", expiryCheck)
	w.release("4.2.2")
	// The second piece alone completes nothing.
	w.a.Merge("release-4.1", 4, "robot/cherry-pick-3-to-release-4.1", "Old sessions stay open", expiryCheck)
	w.release("4.1.1")
	streams := w.expect("OCPBUGS-1", "4.1 partial, 4.2.2").Streams
	if len(streams[0].Lacks) != 2 || len(streams[1].Lacks) != 0 || len(streams[1].Changes) != 2 {
		t.Errorf("%+v", streams)
	}
	w.expectIn("OCPBUGS-1", "4.2.1", query.Partial, "4.2.2")
}

func TestPartialBackportsNeedTheirFollowUps(t *testing.T) {
	w, _ := tokenWorld(t, "OCPBUGS-2")
	w.a.Merge("release-4.2", 3, "fork/y", "Old sessions stay open", expiryCheck)
	w.release("4.2.2")
	w.a.Merge("release-4.2", 4, "fork/z", "OCPBUGS-2: Mind the legacy listener")
	w.release("4.2.3")
	w.expect("OCPBUGS-1", "4.2.3")
}

func TestARevertedPieceCompletesNothing(t *testing.T) {
	for _, revertFirst := range []bool{true, false} {
		w, backport := tokenWorld(t, "OCPBUGS-2")
		steps := []rig.Object{expiryCheck, undo(backport)}
		if revertFirst {
			steps[0], steps[1] = steps[1], steps[0]
		}
		for i, step := range steps {
			w.a.Merge("release-4.2", 3+i, "fork/y", "Next step", step)
		}
		w.release("4.2.2")
		if status := w.which("OCPBUGS-1", "4.2.2").In.Status; status != query.Partial && status != query.Reverted {
			t.Errorf("with the revert first (%t), it is %s", revertFirst, status)
		}
	}
}

func TestABackportOfARevertUndoesThoughItLeavesACommitOut(t *testing.T) {
	w := newWorld(t)
	w.a.Merge("main", 1, "fork/x", "OCPBUGS-1: Scale down sooner", patch("Scale down sooner"))
	w.branch("4.3")
	out := patch("Wait as long as before")
	w.a.Merge("main", 2, "fork/y", `Revert "OCPBUGS-1: Scale down sooner"`, out, patch("Quote the node's name"))
	w.a.Merge("release-4.3", 3, "fork/y", `Revert "OCPBUGS-1: Scale down sooner"`, out)
	w.release("4.3.1")
	w.expect("OCPBUGS-1", "4.3 reverted")
}
