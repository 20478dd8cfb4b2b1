package derive

import (
	"fmt"
	"slices"
	"testing"
)

func TestEachEvidenceOfRevert(t *testing.T) {
	for _, c := range []struct{ head, title, commit, want string }{
		{"x", "Back out", `Revert "Close them"`, "RevertTrailer 1"},
		{"revert-1-x", "Back out", "Drop", "RevertBranch 1"},
		{"x", "Revert #1", "Drop", "RevertTitle 1"},
		{"x", `OCPBUGS-9: Revert "` + leak + `"`, "Drop", "RevertTitle 1"},
		{"x", "OCPBUGS-1: revert the attempt", "Drop", "RevertTitle 1"},
		{"x", "Partially revert #1", "Drop", "RevertTitle 1 partial"},
		{"x", "Revert prober leaking sockets change", "Drop", "RevertTitle 1 partial"},
		{"revert-ocpbugs-1", "Keep them open", "Drop", "RevertTitle 1 partial"},
		{"prober-revert", "OCPBUGS-1: keep them open", "Drop", "RevertTitle 1 partial"},
	} {
		t.Run(c.head+" "+c.title, func(t *testing.T) {
			s := newStory()
			s.merge(trunk, 1, "x", "OCPBUGS-1: "+leak, says("Close them"))
			s.merge(trunk, 2, "x", crash)
			s.merge(trunk, 3, c.head, c.title, says(c.commit))
			s.want(t, "3 "+c.want)
		})
	}
}

func TestRevertOfOneCommit(t *testing.T) {
	s := newStory()
	both := s.merge(trunk, 1, "x", "Assorted repairs", says(leak), says(crash))
	s.merge(trunk, 2, "x", "Back out", reverting(both[1]))
	s.want(t, "2 RevertTrailer 1 partial")
}

func TestRevertChain(t *testing.T) {
	s := newStory()
	last := s.merge(trunk, 1, "x", "OCPBUGS-1: "+leak)[0]
	for pr := 2; pr <= 4; pr++ {
		revert := reverting(last)
		last = s.merge(trunk, pr, "x", revert.Heading().Title, revert)[0]
	}
	h := s.want(t, "2 RevertTrailer 1", "3 RevertTrailer 2", "4 RevertTrailer 3")
	if fixers := h.byIssue["OCPBUGS-1"]; !slices.Equal(fixers, h.byPR[1]) {
		t.Errorf("changes %v claim the id, want only the original", fixers)
	}
}

func TestRevertInsidePullRequest(t *testing.T) {
	for _, rebased := range []bool{false, true} {
		s := newStory()
		s.merge(trunk, 1, "x", crash, says("OCPBUGS-1: "+leak), says(crash), says("Placeholder"))
		attempt := s.commits[1]
		if rebased {
			attempt.Hash = [20]byte{1}
		}
		s.commits[3].Message = reverting(attempt).Message
		h := s.want(t)
		if change := h.Changes[h.byPR[1][0]]; change.Size != 1 || len(change.fixes()) > 0 {
			t.Errorf("rebased %t: the change has %d commits and fixes %v, want 1 and nothing", rebased, change.Size, change.fixes())
		}
	}
}

func TestRevertOfMergeInsideChange(t *testing.T) {
	s := newStory()
	inner := s.add(says("Merge pull request #70 from ann/x\n\n"+leak), s.add(says(crash), 0), s.add(says(leak), 0))
	s.tips[trunk].Commit = s.add(says("Merge pull request #1 from ann/x\n\nTake upstream in"), 0, inner)
	s.merge(trunk, 2, "x", "Back out", reverting(s.commits[inner]))
	h := s.want(t, "2 RevertTrailer 1 partial")
	var undone []string
	for _, pair := range h.Changes[h.byPR[2][0]].Links[0].Pairs {
		undone = append(undone, h.Commits[pair.Of].Heading().Title)
	}
	if !slices.Equal(undone, []string{leak, leak}) {
		t.Errorf("it undoes %q, want the merge and what it merged", undone)
	}
}

func TestRevertWhoseHashIsUpstreams(t *testing.T) {
	for subject, want := range map[string]string{
		`Revert "Oil (#50)" (#51)`: "3 RevertTrailer 1", `UPSTREAM: 51: Revert "UPSTREAM: 50: Oil"`: "3 RevertTrailer 2",
	} {
		s := newStory()
		s.merge(trunk, 1, "x", "Sync", says("Oil (#50)"))
		s.merge(trunk, 2, "x", "Sync", says("Oil"))
		s.merge(trunk, 3, "x", "Sync", says(subject+"\n\nThis reverts commit 0123456789."))
		s.want(t, want)
	}
}

func TestRebaseThatRevertsPatch(t *testing.T) {
	for upstream, want := range map[string][]string{
		"prober: stop leaking sockets": nil, crash: {"2 RevertTrailer 1"}, "Log how many sockets are leaking": {"2 RevertTrailer 1"},
	} {
		s := newStory()
		work := []Commit{reverting(s.merge(trunk, 1, "x", leak)[0]), says(upstream)}
		for i := range Bulk {
			work = append(work, says(fmt.Sprint("Upstream step ", i)))
		}
		s.merge(trunk, 2, "x", "Rebase", work...)
		s.want(t, want...)
	}
}

func TestLandingAgain(t *testing.T) {
	for _, c := range []struct {
		head, title string
		want        []string
	}{
		{"x", leak, []string{"3 SameTitle 1"}},
		{"x", "OCPBUGS-1: stop leaking sockets in the prober, properly", []string{"3 SameIssue 1"}},
		{"x", "OCPBUGS-1: raise the limit on files", nil},
		{"undo-the-revert", "OCPBUGS-1: bring it back", nil},
	} {
		t.Run(c.title, func(t *testing.T) {
			s := newStory()
			s.merge(trunk, 2, "x", "Back out", reverting(s.merge(trunk, 1, "x", "OCPBUGS-1: "+leak)[0]))
			s.merge(trunk, 3, c.head, c.title)
			s.want(t, append([]string{"2 RevertTrailer 1"}, c.want...)...)
		})
	}
}

func TestBackportOfSecondAttempt(t *testing.T) {
	s := newStory()
	s.merge(trunk, 2, "x", "Back out", reverting(s.merge(trunk, 1, "x", leak)[0]))
	s.merge(trunk, 3, "x", leak)
	s.merge(newer, 4, "x", leak)
	s.want(t, "2 RevertTrailer 1", "3 SameTitle 1", "4 SameTitle 3")
}

func TestPublishedReverts(t *testing.T) {
	s := newStory()
	s.merge(trunk, 1, "x", leak)
	h := s.want(t)
	first := int32(len(h.Changes))
	for i, title := range []string{crash, `Revert "` + leak + `"`, "Revert #2"} {
		h.Changes = append(h.Changes, Published(says(title), 2+i, "1.1.0", "1.1.1"))
	}
	h.LinkPublished(first)
	for by, of := range map[int32]int32{first + 1: h.byPR[1][0], first + 2: first} {
		if links := h.Changes[by].Links; len(links) != 1 || links[0].Of != of || !links[0].Evidence.IsRevert() {
			t.Errorf("%q has links %+v, want one revert of %d", h.Changes[by].Title, links, of)
		}
	}
}

func TestARevertThatNamesItsTargetInProseIsNotGuessed(t *testing.T) {
	t.Parallel()
	s := newStory()
	s.merge(trunk, 1, "x", "OCPBUGS-1: "+leak)
	s.merge(trunk, 2, "x", "OCPBUGS-2: "+crash)
	s.merge(trunk, 3, "x", "OCPBUGS-2: revert the old workaround", says("Drop it\n\nThis reverts the fix from PR 1."))
	s.want(t, "3 RevertTrailer 1")
}

func TestWhatWasRevertedLongAgoIsNoOriginal(t *testing.T) {
	t.Parallel()
	s := newStory()
	s.merge(trunk, 2, "x", "Back out", reverting(s.merge(trunk, 1, "x", leak, says("One"))[0]))
	for range review / day {
		s.add(says("Idle"), 0)
	}
	s.merge(newer, 3, "x", leak, says("Two"))
	s.merge(older, 4, "x", leak, says("Three"))
	s.want(t, "2 RevertTrailer 1", "3 SameTitle 1", "4 SameTitle 3")
}
