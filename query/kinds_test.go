package query_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/rig"
)

func TestARevertIsNoBackportOfWhatItUndoes(t *testing.T) {
	w := newWorld(t)
	fix := patch("Probe the card")
	w.a.Merge("main", 1, "fork/x", "OCPBUGS-1: Enable the health check", fix)
	backport := w.a.Merge("release-4.2", 2, "robot/cherry-pick-1-to-release-4.2", "OCPBUGS-2: Enable the health check", fix)
	w.release("4.2.1")
	w.a.Merge("release-4.2", 3, "fork/revert-2-cherry-pick-1-to-release-4.2", `OCPBUGS-3: Revert "OCPBUGS-2: Enable the health check"`, undo(backport))
	w.release("4.2.2")
	w.branch("4.3")
	w.expect("OCPBUGS-3", "4.2.2")
	w.expect("OCPBUGS-1", "4.2 reverted, 4.3.0")
}

func TestABackportsExtraCommit(t *testing.T) {
	for _, c := range []struct{ title, extra, want string }{
		{"Diagnostics come back after a restart", "Take the fake client along", "4.1.1, 4.3.0"},
		{"Other words entirely", "Adapt to the older client", "4.1.1, 4.3.0"},
		{"Large packets are dropped", "Keep large packets", "4.1.1, 4.3 partial"}, // the extra commit is the fix
		{"Other words entirely", "Close the socket", "4.1.1, 4.3 partial"},        // and here it may be
	} {
		w := newWorld(t)
		fix := patch("Keep diagnostics off when reconciling")
		w.a.Merge("main", 1, "fork/x", "OCPBUGS-1: Keep diagnostics off when reconciling", fix)
		w.a.Merge("release-4.1", 2, "fork/x", "OCPBUGS-2: "+c.title, fix, patch(c.extra))
		w.release("4.1.1")
		w.branch("4.3")
		if v := w.expect("OCPBUGS-2", c.want).Streams[1]; v.NeedsFiles != (v.Status == query.Partial) {
			t.Errorf("%+v", v)
		}
	}
}

func TestWhatIsNoFurtherPartOfAFix(t *testing.T) {
	fix := patch("OCPBUGS-1: Refuse weak ciphers")
	for name, later := range map[string]func(*world){
		"a squash that quotes it": func(w *world) {
			w.a.Commit("main", "OCPBUGS-2: Add network policies (#2)\n\n* Add the policies\n\n* OCPBUGS-1: Refuse weak ciphers\n")
		},
		"a sync that brings it again":  func(w *world) { w.a.Merge("main", 2, "fork/sync", "Take upstream in", fix, patch("Oil the gears")) },
		"a changelog":                  func(w *world) { w.a.Merge("main", 2, "fork/x", "OCPBUGS-1: Update the changelog") },
		"a branch that was used again": func(w *world) { w.a.Merge("main", 2, "fork/OCPBUGS-1", "OCPBUGS-2: Sort the events") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.a.Merge("main", 1, "fork/x", "OCPBUGS-1: Refuse weak ciphers", fix)
			w.branch("4.3")
			later(w)
			w.branch("4.4")
			if answer := w.expect("OCPBUGS-1", "4.3.0, 4.4.0"); len(answer.Mentions) != 1 {
				t.Errorf("mentions: %+v", answer.Mentions)
			}
		})
	}
}

func TestRevertingALaterRebaseLeavesAnEarlierOne(t *testing.T) {
	w := newWorld(t)
	w.a.Merge("main", 1, "fork/x", "OCPBUGS-1: Refuse foreign tokens", issuerCheck, audienceCheck, expiryCheck)
	w.a.Merge("release-4.1", 2, "fork/x", "Rebase on 3.5.11", issuerCheck, audienceCheck, patch("Tag 3.5.11"))
	w.release("4.1.1")
	w.a.Merge("release-4.1", 4, "fork/x", "Unblock the payload", undo(w.a.Merge("release-4.1", 3, "fork/x", "Rebase on 3.5.13", issuerCheck, patch("Tag 3.5.13"))))
	w.release("4.1.2")
	if v := w.expect("OCPBUGS-1", "4.1 partial").Streams[0]; len(v.History) != 1 || v.Changes[0].PR != 2 {
		t.Errorf("%+v", v)
	}
}

func TestTheTitleIsThatWhichNamesTheID(t *testing.T) {
	w := newWorld(t)
	fix := patch("Close the socket")
	w.a.Merge("release-4.1", 1, "fork/x", "OCPBUGS-2: Sockets, for 4.1", fix)
	w.a.Merge("main", 2, "fork/x", "OCPBUGS-1: Stop the leak", fix)
	for id, want := range map[string]string{"OCPBUGS-1": "OCPBUGS-1: Stop the leak", "OCPBUGS-2": "OCPBUGS-2: Sockets, for 4.1"} {
		if got := w.which(id, "").Title; got != want {
			t.Errorf("%s has the title %q", id, got)
		}
	}
}

func TestARevertOfARevertRestores(t *testing.T) {
	w := newWorld(t)
	last := w.a.Merge("release-4.1", 1, "fork/x", "OCPBUGS-1: Stop the leak")
	for pr := 2; pr <= 3; pr++ {
		last = w.a.Merge("release-4.1", pr, "fork/x", "Revert the last", undo(last))
	}
	w.release("4.1.1")
	if in := w.which("OCPBUGS-1", "4.1.1").In; !strings.HasPrefix(in.Changes[0].Evidence, "restores ") {
		t.Errorf("%+v", in.Changes)
	}
}

func TestAForksOwnPullRequestWins(t *testing.T) {
	w := newWorld(t)
	upstream := w.a.Merge("main", 7, "someone/x", "Upstream's change")
	w.branch("4.3")
	w.a.Merge("release-4.3", 7, "fork/x", "The fork's change")
	w.release("4.3.1")
	if others := w.expect("org/a#7", "4.3.1").SameNumber; len(others) != 1 || others[0].Commit != upstream {
		t.Errorf("%+v", others)
	}
}

func TestTakeNamesAStableRelease(t *testing.T) {
	w := newWorld(t)
	for i, stream := range []string{"4.3", "4.4"} {
		w.a.Merge("main", i+1, "fork/x", fmt.Sprint("OCPBUGS-", i+1, ": Step ", i))
		w.a.Set("release-"+stream, w.a.Tip("main"))
		w.b.Set("release-"+stream, w.b.Tip("main"))
		w.release(stream + ".0-rc.0")
	}
	w.release("4.3.0")
	w.expectIn("OCPBUGS-1", "4.1.0", query.Absent, "4.3.0")
	w.expectIn("OCPBUGS-2", "4.1.0", query.Absent, "") // only a candidate has it
}

func TestAVulnerabilityIsJudgedForEachRepositoryApart(t *testing.T) {
	w := newWorld(t)
	w.a.Merge("release-4.1", 1, "fork/x", "CVE-2031-1234: Bump the parser")
	w.a.Merge("release-4.2", 2, "fork/x", "CVE-2031-1234: Bump the parser")
	w.release("4.1.1")
	w.release("4.2.1")
	w.b.Merge("main", 1, "fork/x", "CVE-2031-1234: Bump the parser")
	w.b.Merge("release-4.2", 2, "fork/x", "CVE-2031-1234: Bump the parser")
	w.release("4.2.2")
	w.expect("CVE-2031-1234", "4.1 unknown, 4.2 unknown") // commits alone clear no release
	w.expectVerdict("CVE-2031-1234", "4.2.1", "", "partial: unknown commit, b unknown commit 4.2.2, a fixed commit")
	w.expectVerdict("CVE-2031-1234", "4.2.2", "a,b", "present: a fixed commit, b fixed commit")
	answer := w.which("CVE-2031-1234", "4.1.1")
	if in := answer.In; fmt.Sprint(in.Repos) != "[{https://github.com/org/a present} {https://github.com/org/b absent}]" || len(in.Lacks) > 0 || answer.Caveat == "" {
		t.Errorf("%+v", *in.Grounds)
	}
}

func TestEachHotfixStandsAlone(t *testing.T) {
	w := newWorld(t)
	before := w.a.Tip("release-4.1")
	fixed := w.a.Merge("release-4.1", 1, "fork/x", "OCPBUGS-1: Stop the leak")
	w.release("4.1.1")
	for i, commit := range []string{fixed, before} {
		hotfix := w.release("4.1.0")
		hotfix.Version, hotfix.Images[0].Commit = fmt.Sprint("4.1.0-assembly.art", i), commit
	}
	w.expect("OCPBUGS-1", "4.1.1, 4.1.0-assembly.art0")
	w.expectIn("OCPBUGS-1", "4.1.0-assembly.art1", query.Absent, "4.1.1")
}

func TestACommitOfAnImageWithNoSource(t *testing.T) {
	w := newWorld(t)
	commit := strings.Repeat("ab", 20)
	release := w.release("4.1.1")
	release.Images = append(release.Images, rig.Component{Name: "c", Commit: commit})
	w.expect(commit[:9], "4.1.1")
	w.expectIn(commit, "4.1.1", query.Present, "")
}
