package query_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/rig"
)

// commitOf returns a commit of a merged pull request, counted back from its last.
func (w *world) commitOf(merge string, back int) string {
	return rig.RunGit(w.t, w.a.Dir, "", "rev-parse", fmt.Sprint(merge, "^2~", back))
}

// expectLost checks which pull requests an upgrade finds reverted.
func (w *world) expectLost(from, to string, prs ...int) {
	w.t.Helper()
	losses, err := query.Missing(w.t.Context(), w.index(), from, to, query.MissingOptions{})
	rig.Must(w.t, err)
	if !slices.EqualFunc(losses.Reverted, prs, func(l query.Loss, pr int) bool { return l.PR == pr }) {
		w.t.Errorf("from %s to %s: %+v, want %v reverted", from, to, losses, prs)
	}
}

func TestEachRevertMustBeLifted(t *testing.T) {
	w := newWorld(t)
	fix := w.a.Merge("release-4.1", 1, "fork/x", "OCPBUGS-1: Refuse foreign tokens", issuerCheck, audienceCheck)
	w.release("4.1.1")
	one := w.a.Merge("release-4.1", 2, "fork/x", "Unblock logins", undo(w.commitOf(fix, 0)))
	two := w.a.Merge("release-4.1", 3, "fork/x", "Unblock the payload", undo(w.commitOf(fix, 1)))
	w.a.Merge("release-4.1", 4, "fork/x", "Try again", undo(one))
	w.release("4.1.2")
	w.a.Merge("release-4.1", 5, "fork/x", "Try the rest again", undo(two))
	w.release("4.1.3")
	w.expectIn("OCPBUGS-1", "4.1.2", query.Partial, "4.1.3")
	w.expectLost("4.1.1", "4.1.2", 1)
	w.expectLost("4.1.1", "4.1.3")
}

func TestEveryCommitThatNamesAnIDCounts(t *testing.T) {
	w := newWorld(t)
	read, write := patch("OCPBUGS-1: Close the read socket"), patch("Stop the write loop\n\nFixes: OCPBUGS-1")
	fix := w.a.Merge("main", 1, "fork/x", "Tidy the router", read, write, patch("Sort the imports"))
	w.a.Merge("release-4.1", 2, "fork/y", "Take one", read)
	w.a.Merge("release-4.2", 3, "fork/y", "Take both", read, write)
	w.release("4.1.1")
	w.release("4.2.1")
	w.a.Merge("main", 4, "fork/z", "Unblock the payload", undo(w.commitOf(fix, 1)))
	w.branch("4.3")
	if issues := w.expect("OCPBUGS-1", "4.1 partial, 4.2.1, 4.3 partial").Matches[0].Issues; len(issues) != 1 {
		t.Errorf("it fixes %v", issues)
	}
}

func TestWhatAPullRequestRevertsItselfIsNotThere(t *testing.T) {
	w := newWorld(t)
	bump := patch("Bump the parser")
	takeBack := patch(`Revert "Bump the parser"`)
	merge := w.a.Merge("release-4.1", 1, "fork/x", "Tidy the router", bump, patch("Sort the imports"), takeBack)
	w.a.Merge("release-4.1", 2, "fork/x", "OCPBUGS-1: Bump the parser", bump, takeBack)
	w.release("4.1.1")
	w.expect(w.commitOf(merge, 2), "4.1 reverted")
	w.expect(w.commitOf(merge, 1), "4.1.1")
	w.expect("OCPBUGS-1", "")
}

func TestATestOfABugIsNoBackportOfItsFix(t *testing.T) {
	w := newWorld(t)
	w.a.Merge("main", 1, "fork/x", "OCPBUGS-1: Stop the leak")
	w.a.Merge("release-4.1", 2, "fork/y", "OCPBUGS-1: Skip the flaky test")
	w.release("4.1.1")
	w.expect("OCPBUGS-1", "4.1 partial")
}

func TestRevertingASyncLeavesWhatWasThereBefore(t *testing.T) {
	w := newWorld(t)
	fix := patch("Close the socket")
	w.a.Merge("main", 1, "fork/x", "OCPBUGS-1: Stop the leak", fix)
	w.a.Merge("release-4.1", 2, "fork/x", "OCPBUGS-2: Stop the leak", fix)
	w.release("4.1.1")
	for i, branch := range []string{"release-4.1", "release-4.2"} {
		sync := w.a.Merge(branch, 3+2*i, "fork/y", "Take upstream in", fix, rig.Object{Message: "Oil the gears"})
		w.a.Merge(branch, 4+2*i, "fork/z", "Unblock the payload", undo(sync))
	}
	w.release("4.1.2")
	w.release("4.2.1")
	if changes := w.expect("OCPBUGS-1", "4.1.1, 4.2 reverted").Streams[0].Changes; len(changes) != 1 || changes[0].PR != 2 {
		t.Errorf("4.1 has it by %+v", changes)
	}
}

func TestRestoringOneChangeDoesNotStandInForAnother(t *testing.T) {
	w := newWorld(t)
	one, two := w.a.Merge("release-4.1", 1, "fork/x", "OCPBUGS-1: Tune the probes"), w.a.Merge("release-4.1", 2, "fork/x", "OCPBUGS-1: Retry the detach")
	w.a.Merge("release-4.1", 3, "fork/x", "Unblock the payload", undo(two))
	w.a.Merge("release-4.1", 5, "fork/x", "Try again", undo(w.a.Merge("release-4.1", 4, "fork/x", "Unblock logins", undo(one))))
	w.release("4.1.1")
	w.expect("OCPBUGS-1", "4.1 partial")
}

func TestRestoringAPartialBackportLeavesItPartial(t *testing.T) {
	w := newWorld(t)
	const title = "Refuse foreign tokens"
	for i, branch := range []string{"main", "release-4.1"} {
		fix := w.a.Merge(branch, 10*i+1, "fork/x", fmt.Sprint("OCPBUGS-", i+1, ": ", title), []rig.Object{issuerCheck, audienceCheck}[i:]...)
		out := w.a.Merge(branch, 10*i+2, "fork/x", `Revert "`+title+`"`, undo(fix))
		w.a.Merge(branch, 10*i+3, "fork/x", `Revert "Revert "`+title+`""`, undo(out))
	}
	w.release("4.1.1")
	w.expect("OCPBUGS-1", "4.1 partial")
}

func TestATitleClaimsAllOfItsCommits(t *testing.T) {
	w := newWorld(t)
	bump, off := patch("CVE-2031-1234: Bump the parser"), patch("Turn pipelining off")
	w.a.Merge("main", 1, "fork/x", "Harden the server", bump, off)
	backport := w.a.Merge("release-4.1", 2, "fork/x", "CVE-2031-1234: Harden the server", bump, off)
	w.a.Merge("release-4.1", 3, "fork/x", "Unblock the payload", undo(w.commitOf(backport, 0)))
	w.release("4.1.1")
	w.expect("CVE-2031-1234", "4.1 partial")
}

func TestCommitsOfARebaseAreRevertedOneByOne(t *testing.T) {
	w := newWorld(t)
	var upstream []rig.Object
	for i := range 41 {
		upstream = append(upstream, rig.Object{Message: fmt.Sprint("Upstream step ", i)})
	}
	rebase := w.a.Merge("release-4.2", 1, "fork/x", "Rebase", append(upstream, issuerCheck, audienceCheck)...)
	w.a.Merge("release-4.1", 2, "fork/x", "OCPBUGS-1: Refuse foreign tokens", issuerCheck, audienceCheck)
	w.release("4.1.1")
	w.release("4.2.1")
	w.a.Merge("release-4.2", 3, "fork/x", "Unblock logins", undo(w.commitOf(rebase, 0)), undo(w.commitOf(rebase, 1)))
	w.release("4.2.2")
	w.expect("OCPBUGS-1", "4.1.1, 4.2 reverted")
	w.expectLost("4.2.1", "4.2.2", 0, 0) // the rebase's number would name all of it
}

func TestMissingSeesWhatWhichCallsReverted(t *testing.T) {
	t.Run("piece by piece", func(t *testing.T) {
		w := newWorld(t)
		fix := w.a.Merge("release-4.1", 1, "fork/x", "OCPBUGS-1: Refuse foreign tokens", issuerCheck, audienceCheck, expiryCheck)
		for i := range 2 {
			w.a.Merge("release-4.1", 2+i, "fork/x", "Unblock logins", undo(w.commitOf(fix, i)))
			w.release(fmt.Sprint("4.1.", 1+i))
		}
		w.expectLost("4.1.1", "4.1.2", 1)
	})
	t.Run("by a backport of a revert", func(t *testing.T) {
		w := newWorld(t)
		fix, out := patch("Close the socket"), patch("Keep it open")
		w.a.Merge("main", 1, "fork/x", "OCPBUGS-1: Stop the leak", fix)
		w.a.Merge("release-4.1", 2, "fork/x", "OCPBUGS-2: Stop the leak", fix)
		w.release("4.1.1")
		w.a.Merge("main", 3, "fork/revert-1-x", "Unblock the payload", out)
		w.a.Merge("release-4.1", 4, "fork/y", "Unblock the payload", out)
		w.release("4.1.2")
		w.expectLost("4.1.1", "4.1.2", 2)
	})
	t.Run("down a chain", func(t *testing.T) {
		w := newWorld(t)
		last := w.a.Merge("release-4.1", 1, "fork/x", "OCPBUGS-1: Stop the leak")
		for pr := 2; pr <= 4; pr++ {
			last = w.a.Merge("release-4.1", pr, "fork/x", "Revert the last", undo(last))
			w.release(fmt.Sprint("4.1.", pr))
		}
		w.expectLost("4.1.2", "4.1.3", 2)
		w.expectLost("4.1.3", "4.1.4", 1)
	})
}
