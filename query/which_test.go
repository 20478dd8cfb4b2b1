package query_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/rig"
)

func TestWhichFollowsBackportsFromAnyOfTheirNames(t *testing.T) {
	w := newWorld(t)
	fix := patch("Close the socket")
	merge := w.a.Merge("main", 1, "fork/leak", "OCPBUGS-11: Stop the leak", fix)
	w.a.Merge("release-4.2", 2, "robot/cherry-pick-1-to-release-4.2", "[release-4.2] OCPBUGS-12: Stop the leak", fix)
	w.a.Merge("release-4.1", 3, "fork/CVE-2025-1234", "Bug 2001001: Other words entirely", fix)
	w.release("4.1.1")
	w.release("4.2.1")
	w.branch("4.3")
	w.branch("4.4")
	for _, subject := range []string{
		"OCPBUGS-11", " ocpbugs-12 ", "https://redhat.atlassian.net/browse/OCPBUGS-12?focusedId=7#comment-7", "2001001", "BZ#2001001", "bug 2001001",
		"https://bugzilla.redhat.com/show_bug.cgi?id=2001001#c3",
		"org/a#1", "A#2", "https://github.com/Org/a/pull/3/files#diff-1", merge, strings.ToUpper(merge[:8]), "https://github.com/org/a/commit/" + merge,
	} {
		answer := w.expect(subject, "4.1.1, 4.2.1, 4.3.0, 4.4.0")
		if len(answer.Matches) != 3 || answer.Streams[2].Inherited || !answer.Streams[2].OldestIndexed || !answer.Streams[3].Inherited {
			t.Errorf("%s: %+v", subject, answer)
		}
	}
	for _, subject := range []string{"cve-2025-1234", "https://nvd.nist.gov/vuln/detail/CVE-2025-1234", "CVE-2025-1234,high,openssl-3"} {
		answer, err := query.Which(t.Context(), w.index(), subject, query.WhichOptions{Image: "a"})
		rig.Must(t, err)
		var firsts []string
		for _, v := range answer.Streams {
			firsts = append(firsts, v.First)
		}
		if strings.Join(firsts, " ") != "4.1.1 4.2.1 4.3.0 4.4.0" || len(answer.Matches) != 3 {
			t.Errorf("%s: %+v", subject, answer)
		}
	}
	w.expectIn("OCPBUGS-11", "4.1.0", query.Absent, "4.1.1")
	w.expectIn("OCPBUGS-11", "4.2.1", query.Present, "")
	for _, subject := range []string{"memory leak", "", "OCPBUGS-11 is not OCPBUGS-12", "sha256:abc"} {
		if _, err := query.Which(t.Context(), w.index(), subject, query.WhichOptions{}); !errors.Is(err, query.ErrInvalid) {
			t.Errorf("%q: %v", subject, err)
		}
	}
}

func TestABackportOfTwoFixesDoesNotJoinThem(t *testing.T) {
	w := newWorld(t)
	one, two := patch("Lower the MTU"), patch("Rotate the certificate")
	w.a.Merge("main", 1, "fork/one", "OCPBUGS-1: Large packets are dropped", one)
	w.a.Merge("main", 2, "fork/two", "OCPBUGS-2: Logins fail after a year", two)
	w.a.Merge("release-4.1", 3, "fork/both", "OCPBUGS-3: Assorted backports", one, two)
	w.a.Merge("release-4.2", 4, "fork/one", "OCPBUGS-4: Large packets are dropped", one)
	w.release("4.1.1")
	w.release("4.2.1")
	w.expect("OCPBUGS-1", "4.1.1, 4.2.1")
	w.expect("OCPBUGS-2", "4.1.1")
	w.expect("OCPBUGS-3", "4.1.1, 4.2 partial")
}

func TestAReleaseWithSomeOfABugsChangesHasItInPart(t *testing.T) {
	w := newWorld(t)
	operator, agent := patch("Send the new field"), patch("Read the new field")
	w.a.Merge("main", 1, "fork/x", "OCPBUGS-1: Send the field", operator)
	w.b.Merge("main", 1, "fork/x", "OCPBUGS-1: Read the field", agent)
	w.a.Merge("release-4.1", 2, "fork/x", "OCPBUGS-2: Send the field", operator)
	w.a.Merge("release-4.2", 3, "fork/x", "OCPBUGS-3: Send the field", operator)
	w.release("4.1.1")
	w.release("4.2.1")
	w.b.Merge("release-4.2", 2, "fork/x", "OCPBUGS-3: Read the field", agent)
	w.release("4.2.2")
	if lacks := w.expect("OCPBUGS-1", "4.1 partial, 4.2.2").Streams[0].Lacks; len(lacks) != 1 || lacks[0].Repo != "https://github.com/org/b" {
		t.Errorf("4.1 lacks %v", lacks)
	}
	w.expectIn("OCPBUGS-1", "4.2.1", query.Partial, "4.2.2")
	w.expectIn("OCPBUGS-1", "4.1.1", query.Partial, "4.2.2")
}

func TestABackportOfOneCommitIsNotOneOfItsPullRequest(t *testing.T) {
	w := newWorld(t)
	taken, left := patch("Rename a helper"), patch("Check the token's audience")
	merge := w.a.Merge("main", 1, "fork/x", "OCPBUGS-1: Refuse foreign tokens", taken, left)
	w.a.Merge("release-4.1", 2, "fork/y", "Prepare for later work", taken)
	w.release("4.1.1")
	w.expect("OCPBUGS-1", "4.1 partial")
	w.expect(rig.RunGit(t, w.a.Dir, "", "rev-parse", merge+"^2^"), "4.1.1")
	w.expect(rig.RunGit(t, w.a.Dir, "", "rev-parse", merge+"^2"), "main unreleased")
}

func TestRevertsChain(t *testing.T) {
	w := newWorld(t)
	fix := patch("Apply policies early")
	first := w.a.Merge("main", 1, "fork/x", "OCPBUGS-1: Apply policies early", fix)
	w.a.Merge("release-4.2", 2, "robot/cherry-pick-1-to-release-4.2", "OCPBUGS-2: Apply policies early", fix)
	w.release("4.2.1")
	w.branch("4.3")
	revert := patch("Take it out\n\nThis reverts commit " + first + ".")
	second := w.a.Merge("main", 3, "fork/y", `TRT-9: Revert "OCPBUGS-1: Apply policies early"`, revert)
	// Only the revert's backport says that 4.2 loses the fix.
	w.a.Merge("release-4.2", 4, "robot/cherry-pick-3-to-release-4.2", "TRT-10: Unbreak the payload", revert)
	w.release("4.2.2")
	w.branch("4.4")
	w.a.Merge("main", 5, "fork/z", "OCPBUGS-1: revert PR #3", undo(second))
	w.branch("4.5")
	for _, subject := range []string{"OCPBUGS-1", "OCPBUGS-2", "org/a#1"} {
		w.expect(subject, "4.2 reverted, 4.3.0, 4.4 reverted, 4.5.0")
	}
	w.expectIn("OCPBUGS-1", "4.2.1", query.Present, "")
	w.expectIn("OCPBUGS-1", "4.4.0", query.Reverted, "4.5.0")
	w.expect("TRT-9", "4.2.2, 4.4.0, 4.5 reverted")
}

func TestAFixMadeAnewOutweighsARevertedAttempt(t *testing.T) {
	w := newWorld(t)
	attempt := w.a.Merge("release-4.1", 1, "fork/x", "OCPBUGS-1: Retry for ever")
	w.release("4.1.1")
	w.a.Merge("release-4.1", 2, "fork/y", "Stop the storm", undo(attempt))
	w.release("4.1.2")
	w.a.Merge("release-4.1", 3, "fork/z", "OCPBUGS-1: Back off between tries")
	w.release("4.1.3")
	if history := w.expect("OCPBUGS-1", "4.1.3").Streams[0].History; len(history) != 3 || history[1] != (query.Step{Release: "4.1.2", Status: query.Reverted}) {
		t.Errorf("history: %v", history)
	}
}

func TestMentionsCountForNothing(t *testing.T) {
	w := newWorld(t)
	w.a.Merge("release-4.1", 1, "fork/x", "Skip a test until OCPBUGS-1 is fixed")
	w.a.Merge("release-4.1", 2, "fork/y", "Add logging", rig.Object{Message: "Log more\n\nSee OCPBUGS-1.\nFixes: OCPBUGS-2\n"})
	w.release("4.1.1")
	if answer := w.expect("OCPBUGS-1", ""); len(answer.Mentions) != 2 || len(answer.Matches) != 0 || answer.NotSearched == "" {
		t.Errorf("%+v", answer)
	}
	w.expect("OCPBUGS-2", "4.1.1")
}

func TestAMistypedRepositoryIsNamed(t *testing.T) {
	w := newWorld(t)
	for subject, named := range map[string]bool{"org/aa#1": true, "org/a#1": false} {
		if text := w.expect(subject, "").NotSearched; strings.Contains(text, "repository named org/a") != named {
			t.Errorf("%s: %s", subject, text)
		}
	}
}

func TestUnreleasedAndCandidates(t *testing.T) {
	w := newWorld(t)
	w.a.Merge("release-4.1", 1, "fork/x", "OCPBUGS-1: Later")
	w.a.Merge("main", 2, "fork/y", "OCPBUGS-2: Sooner")
	w.a.Set("release-4.3", w.a.Tip("main"))
	w.b.Set("release-4.3", w.b.Tip("main"))
	w.release("4.3.0-rc.1")
	w.release("4.3.0").Errata = "https://errata.example.com/1"
	w.expect("OCPBUGS-1", "4.1 unreleased")
	if v := w.expect("OCPBUGS-2", "4.3.0-rc.1").Streams[0]; v.FirstStable != "4.3.0" || v.Errata == "" || v.Changes[0].Images[0] != "a" {
		t.Errorf("%+v", v)
	}
}

func TestAGapIsNeverANo(t *testing.T) {
	w := newWorld(t)
	lost := strings.Repeat("1", 40)
	w.a.Merge("release-4.1", 1, "fork/x", "OCPBUGS-1: Fix it")
	w.release("4.1.1").Images[0].Commit = lost
	w.release("4.1.2")
	w.a.Merge("release-4.2", 2, "fork/y", "OCPBUGS-2: Fix that")
	w.release("4.2.1").Images[0].Commit = lost
	if answer := w.expect("OCPBUGS-1", "4.1.2"); !answer.Streams[0].GapBefore || len(answer.Gaps) != 1 {
		t.Errorf("%+v", answer)
	}
	w.expect("OCPBUGS-2", "4.2 unknown")
	w.expectIn("OCPBUGS-1", "4.1.1", query.Unknown, "4.1.2")
	w.expectIn("OCPBUGS-9", "4.1.1", query.Unknown, "")
	w.expectIn("OCPBUGS-9", "4.1.2", query.Absent, "")
	if gaps := w.which("OCPBUGS-1", "4.1.2").Gaps; len(gaps) > 0 {
		t.Errorf("a gap that cannot change the answer is listed: %v", gaps)
	}
}

func TestContainmentFollowsARepositoryThatMoved(t *testing.T) {
	w := newWorld(t)
	moved := rig.NewRepo(filepath.Join(w.gitDir, "github.com/org/moved")) // the same calls give it the same hashes
	moved.Commit("main", "Start a")
	for _, repo := range []*rig.Repo{w.a, moved} {
		repo.Merge("main", 1, "fork/x", "OCPBUGS-1: Before the move")
	}
	w.a.Merge("release-4.2", 2, "fork/y", "OCPBUGS-2: Only at the old place")
	w.release("4.2.1")
	w.branch("4.3")
	w.payloads[3].Images[0] = rig.Component{Name: "a", Source: "https://github.com/org/moved", Commit: moved.Merge("main", 3, "fork/z", "After the move")}
	if answer := w.expect("org/a#1", "4.3.0"); len(answer.Matches) != 1 {
		t.Errorf("%+v", answer.Matches)
	}
	log, err := query.Changelog(t.Context(), w.index(), "4.2.1", "4.3.0", query.ChangelogOptions{})
	if err != nil || len(log.Sections) != 1 || len(log.Sections[0].Entries) != 2 {
		t.Errorf("%+v, %v", log, err)
	}
}

func TestWhichFindsAnImage(t *testing.T) {
	w := newWorld(t)
	w.a.Merge("release-4.1", 1, "fork/x", "One")
	digest := w.release("4.1.1").Images[0].Digest()
	w.release("4.1.2").Images[0].Build = 1
	w.expect("registry.example.com/components@"+digest, "4.1.1")
	w.expectIn(digest, "4.1.2", query.Absent, "")
}

func FuzzKindOf(f *testing.F) {
	for _, seed := range []string{"OCPBUGS-1", "https://github.com/o/r/pull/1/commits/abcdef1", "bz#1234567", "sha256:00", "o/r#1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if kind, ok := query.KindOf(text); ok == (kind == "") {
			t.Errorf("%q is %q, %v", text, kind, ok)
		}
	})
}

func TestASearchHitNeedsAllOfItsBugsChanges(t *testing.T) {
	w := newWorld(t)
	w.a.Merge("release-4.1", 1, "fork/x", "OCPBUGS-1: Send the heartbeat")
	w.release("4.1.1")
	w.b.Merge("release-4.1", 1, "fork/y", "OCPBUGS-1: Read the new field")
	w.release("4.1.2")
	results, err := query.Search(t.Context(), w.index(), "heartbeat", query.SearchOptions{})
	if err != nil || len(results.Hits) != 1 || results.Hits[0].Streams[0].First != "4.1.2" {
		t.Errorf("%+v, %v", results, err)
	}
}
