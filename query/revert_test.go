package query_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/rig"
)

func TestEveryWayToRevertTwoFixes(t *testing.T) {
	says := func(text string) []rig.Object { return []rig.Object{{Message: text + "\n"}} }
	for name, revert := range map[string]func(w *world, one, two string){
		"numbers":   func(w *world, _, _ string) { w.a.Merge("release-4.1", 3, "fork/revert-1-x", "Revert #1, #2") },
		"plain PRs": func(w *world, _, _ string) { w.a.Merge("release-4.1", 3, "fork/x", "Revert PRs 1, 2") },
		"ids":       func(w *world, _, _ string) { w.a.Merge("release-4.1", 3, "fork/x", "Revert OCPBUGS-1 and OCPBUGS-2") },
		"other verbs": func(w *world, _, _ string) {
			w.a.Merge("release-4.1", 3, "fork/x", "OCPBUGS-1: Back out the change")
			w.a.Merge("release-4.1", 4, "fork/x", `Rollback "Retry the detach"`)
		},
		"words before the verb": func(w *world, _, _ string) {
			w.a.Merge("release-4.1", 3, "fork/x", `Temporarily revert "OCPBUGS-1: Tune the probes"`)
			w.a.Merge("release-4.1", 4, "fork/x", "OCPBUGS-9: Fix the crash by reverting #2")
		},
		"quotations": func(w *world, _, _ string) {
			w.a.Merge("release-4.1", 3, "fork/x", `Revert "OCPBUGS-1: Tune the probes" and "OCPBUGS-2: Retry the detach"`)
		},
		"short hashes": func(w *world, one, two string) {
			w.a.Merge("release-4.1", 3, "fork/x", "Unblock the payload", says(fmt.Sprintf("Out\n\nThis reverts commits %.9s and %s.", one, two))...)
		},
		"GitHub's lines": func(w *world, _, _ string) {
			w.a.Merge("release-4.1", 3, "fork/x", "Unblock the payload", says("Out\n\nReverts org/a#1\nReverts org/a#2")...)
		},
		"under their own ids": func(w *world, one, two string) {
			w.a.Merge("release-4.1", 3, "fork/x", "OCPBUGS-1: Calm the probes", undo(one))
			w.a.Merge("release-4.1", 4, "fork/OCPBUGS-2", "Unblock the payload", undo(two))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			one, two := w.a.Merge("release-4.1", 1, "fork/x", "OCPBUGS-1: Tune the probes"), w.a.Merge("release-4.1", 2, "fork/y", "OCPBUGS-2: Retry the detach")
			w.release("4.1.1")
			revert(w, one, two)
			w.release("4.1.2")
			w.expect("OCPBUGS-1", "4.1 reverted")
			w.expect("OCPBUGS-2", "4.1 reverted")
		})
	}
}

func TestATestDoesNotBringAFixBack(t *testing.T) {
	w := newWorld(t)
	w.a.Merge("release-4.1", 2, "fork/y", "Unblock the payload", undo(w.a.Merge("release-4.1", 1, "fork/x", "OCPBUGS-1: Tune the probes")))
	w.a.Merge("release-4.1", 3, "fork/z", "OCPBUGS-1: Add an e2e test, skipped for now")
	w.release("4.1.1")
	w.expect("OCPBUGS-1", "4.1 partial")
}

func TestAReplacedAttemptIsNotMissing(t *testing.T) {
	w := newWorld(t)
	w.a.Merge("main", 2, "fork/y", "Unblock the payload", undo(w.a.Merge("main", 1, "fork/x", "OCPBUGS-1: Retry for ever")))
	fix := patch("Back off between tries")
	w.a.Merge("main", 3, "fork/z", "OCPBUGS-1: Back off", fix)
	w.a.Merge("release-4.1", 4, "fork/z", "OCPBUGS-2: Back off", fix)
	w.release("4.1.1")
	w.expect("OCPBUGS-1", "4.1.1")
}

func TestAFixRevertedBeforeAnyReleaseIsNotOnItsWay(t *testing.T) {
	w := newWorld(t)
	w.a.Merge("release-4.1", 2, "fork/y", "Unblock the payload", undo(w.a.Merge("release-4.1", 1, "fork/x", "OCPBUGS-1: Tune the probes")))
	w.expect("OCPBUGS-1", "release-4.1 reverted")
}

func TestARepositoryThatMovedCanRevertOrLackAFix(t *testing.T) {
	w := newWorld(t)
	moved := rig.NewRepo(filepath.Join(w.gitDir, "github.com/org/moved"))
	moved.Commit("main", "Start a")
	w.a.Merge("main", 1, "fork/x", "OCPBUGS-1: Before the move")
	moved.Merge("main", 9, "fork/y", "Unblock the payload", undo(moved.Merge("main", 1, "fork/x", "OCPBUGS-1: Before the move")))
	w.a.Merge("main", 2, "fork/x", "OCPBUGS-2: One half, left behind")
	w.b.Merge("main", 2, "fork/x", "OCPBUGS-2: The other half")
	w.branch("4.3")
	w.payloads[2].Images[0] = rig.Component{Name: "a", Source: "https://github.com/org/moved", Commit: moved.Tip("main")}
	w.release("4.3.1").Images[0] = rig.Component{Name: "a", Source: "https://github.com/org/unreachable", Commit: strings.Repeat("1", 40)}
	w.expectIn("org/a#1", "4.3.0", query.Reverted, "")
	w.expectIn("OCPBUGS-2", "4.3.0", query.Partial, "")
	if answer := w.which("org/a#2", "4.3.1"); answer.In.Status != query.Unknown || len(answer.Gaps) != 1 {
		t.Errorf("%+v", answer)
	}
}

func TestABackportsFollowUpIsPartOfTheFix(t *testing.T) {
	w := newWorld(t)
	fix := patch("Close the socket")
	w.a.Merge("main", 1, "fork/x", "OCPBUGS-1: Stop the leak", fix)
	w.a.Merge("release-4.1", 2, "fork/x", "OCPBUGS-2: Stop the leak", fix)
	w.a.Merge("release-4.2", 3, "fork/x", "OCPBUGS-3: Stop the leak", fix)
	w.release("4.1.1")
	w.release("4.2.1")
	w.b.Merge("release-4.1", 1, "fork/y", "OCPBUGS-2: Take the library into the old daemon")
	w.release("4.1.2")
	w.expect("OCPBUGS-1", "4.1.2, 4.2.1")
}

func TestTwoBuildsOfAVersionMustBothHaveTheFix(t *testing.T) {
	w := newWorld(t)
	w.release("4.1.1")
	w.a.Merge("release-4.1", 1, "fork/x", "OCPBUGS-1: Stop the leak")
	w.release("4.1.1")
	w.release("4.1.2")
	w.expect("OCPBUGS-1", "4.1.2")
}
