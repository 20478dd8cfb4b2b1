package derive

import (
	"fmt"
	"strings"
	"testing"
)

const (
	leak  = "Stop leaking sockets in the prober"
	crash = "Survive an empty route table"
)

func TestEachEvidenceOfBackport(t *testing.T) {
	for evidence, backport := range map[string]func(s *story, original Commit){
		"PickBranch": func(s *story, _ Commit) { s.merge(newer, 2, "cherry-pick-1-to-release-1.2", "OCPBUGS-2: "+leak) },
		"PickTrailer": func(s *story, c Commit) {
			s.merge(newer, 2, "x", "Sockets", says(fmt.Sprintf("Close\n\n(cherry picked from commit %x)", c.Hash)))
		},
		"SameCommit": func(s *story, c Commit) { s.merge(newer, 2, "x", "Sockets", c) },
		"PickNamed":  func(s *story, _ Commit) { s.merge(newer, 2, "x", "Backport #1: leaking sockets") },
		"SameTitle":  func(s *story, _ Commit) { s.merge(newer, 2, "x", "[release-1.2] OCPBUGS-2: "+leak) },
		"SameIssue":  func(s *story, _ Commit) { s.merge(newer, 2, "x", "OCPBUGS-1: close them") },
	} {
		t.Run(evidence, func(t *testing.T) {
			s := newStory()
			backport(s, s.merge(trunk, 1, "x", "OCPBUGS-1: "+leak)[0])
			s.want(t, "2 "+evidence+" 1")
		})
	}
}

func TestBackportOfTwoFixes(t *testing.T) {
	s := newStory()
	a, b := s.merge(trunk, 1, "x", leak), s.merge(trunk, 2, "x", crash)
	s.merge(newer, 3, "x", "Assorted repairs", a[0], b[0])
	s.merge(older, 4, "x", leak, a[0], b[0])
	s.want(t, "3 SameCommit 1", "3 SameCommit 2", "4 SameCommit 1", "4 SameCommit 2 adds")
}

func TestBackportOfLessOrMore(t *testing.T) {
	s := newStory()
	both := s.merge(trunk, 1, "x", "Assorted repairs", says(leak), says(crash))
	s.merge(newer, 2, "x", "Sockets", both[0])
	s.merge(older, 3, "x", "Everything", both[0], both[1], says("Oil the gears"))
	s.want(t, "2 SameCommit 1 partial omits 1", "3 SameCommit 1 adds")
}

func TestWhatBackportUnderTheSameTitleOmits(t *testing.T) {
	const tested = "Add a test for sockets"
	for name, c := range map[string]struct {
		head string
		work func(original []Commit) []Commit
		want string
	}{
		"a commit":                 {"x", func(o []Commit) []Commit { return o[:1] }, "2 SameCommit 1 omits 1"},
		"all but the test":         {"x", func(o []Commit) []Commit { return o[2:] }, "2 SameCommit 1 omits 2"},
		"only the test":            {"x", func(o []Commit) []Commit { return o[:2] }, "2 SameCommit 1"},
		"one, with a new test":     {"x", func(o []Commit) []Commit { return []Commit{o[0], says("Mend the e2e suite")} }, "2 SameCommit 1 omits 1"},
		"one, rewritten":           {"x", func(o []Commit) []Commit { return []Commit{o[0], says("Mind the old table")} }, "2 SameCommit 1"},
		"one, only spoken of":      {"x", func(o []Commit) []Commit { return []Commit{amended(o[0], leak+"\n\nNext: "+crash)} }, "2 SameCommit 1 omits 1"},
		"one, squashed":            {"x", func(o []Commit) []Commit { return []Commit{amended(o[0], leak+"\n\n"+crash)} }, "2 SameCommit 1"},
		"on a robot's branch name": {"cherry-pick-1-to-release-1.2", func(o []Commit) []Commit { return o[:1] }, "2 PickBranch 1 omits 1"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory()
			original := s.merge(trunk, 1, "x", leak, says(leak), says(crash), says(tested))
			s.merge(newer, 2, c.head, leak, c.work(original)...)
			s.want(t, c.want)
		})
	}
}

func TestBackportThatSaysItIsLess(t *testing.T) {
	for title, evidence := range map[string]string{"Partial backport of #1: leaking sockets": "PickNamed", "OCPBUGS-1: skip the flaky test": "SameIssue"} {
		s := newStory()
		s.merge(trunk, 1, "x", "OCPBUGS-1: "+leak)
		s.merge(newer, 2, "x", title)
		s.want(t, "2 "+evidence+" 1 partial omits 1")
	}
}

func TestRobotOmitsOnlyWhatIsThere(t *testing.T) {
	s := newStory()
	both := s.merge(trunk, 1, "x", leak, says(leak), says(crash))
	s.merge(newer, 2, "cherry-pick-1-to-release-1.2", leak, both[0])
	merge := &s.commits[len(s.commits)-1]
	merge.Message = strings.Replace(merge.Message, "ann/", "cherrypick-robot/", 1)
	s.want(t, "2 PickBranch 1")

	s.merge(older, 3, "cherry-pick-1-to-release-1.1", leak, both[0], both[1], says(`Revert "`+crash+`"`))
	merge = &s.commits[len(s.commits)-1]
	merge.Message = strings.Replace(merge.Message, "ann/", "cherrypick-robot/", 1)
	s.want(t, "2 PickBranch 1", "3 PickBranch 1 omits 1")
}

func TestTitleFindsFixBesideSharedCommit(t *testing.T) {
	s := newStory()
	helper := s.merge(trunk, 1, "x", crash)
	s.merge(trunk, 2, "x", leak)
	s.merge(newer, 3, "x", leak, helper[0], says("Close them"))
	s.want(t, "3 SameCommit 1 adds", "3 SameTitle 2")
}

func TestSyncTitleVouchesForNothing(t *testing.T) {
	s := newStory()
	both := s.merge(trunk, 1, "x", "Merge upstream gears branch 0.11", says(leak), says(crash))
	s.merge(newer, 2, "x", "Merge upstream gears branch 0.10", both[0])
	s.want(t, "2 SameCommit 1 partial omits 1")
}

func TestBackportOfFewerCVEs(t *testing.T) {
	s := newStory()
	s.merge(trunk, 1, "x", "Harden the plugin loader", says("Fix CVE-2031-1111"), says("Fix CVE-2031-2222"))
	s.merge(newer, 2, "x", "Harden the plugin loader", says("Fix CVE-2031-1111"))
	s.want(t, "2 SameTitle 1 partial")
}

func TestCoincidencesAreNoBackports(t *testing.T) {
	for name, tell := range map[string]func(s *story){
		"recurring title": func(s *story) {
			for pr, branch := range []int{trunk, trunk, newer, older} {
				s.merge(branch, pr+1, "x", "Refresh the list of machine images")
			}
		},
		"chore": func(s *story) {
			s.merge(trunk, 1, "x", "Update vendored client libraries")
			s.merge(newer, 2, "x", "Update vendored client libraries")
		},
		"upstream's number": func(s *story) {
			s.merge(trunk, 1, "x", leak)
			s.merge(newer, 2, "cherry-pick-1-to-release-1.2", crash)
		},
		"story's id": func(s *story) {
			s.merge(trunk, 1, "x", "WIDGET-1: "+leak)
			s.merge(newer, 2, "x", "WIDGET-1: "+crash)
		},
		"commit amended into another": func(s *story) {
			s.merge(newer, 2, "x", crash, amended(s.merge(trunk, 1, "x", leak)[0], crash))
		},
		"commit amended to another version": func(s *story) {
			s.merge(newer, 2, "x", "Gears", amended(s.merge(trunk, 1, "x", "Bump gears to 1.2.3")[0], "Bump gears to 1.2.4"))
		},
		"commit reused much later": func(s *story) {
			old := s.merge(newer, 1, "x", "Add a drop-in for the socket limit")
			for pr := range 40 {
				s.merge(older, 10+pr, "x", "Tidy")
			}
			s.merge(trunk, 2, "x", "Memory", amended(old[0], "Add a drop-in for the memory limit"))
		},
		"robot's commit for another branch": func(s *story) {
			const title = "chore(deps): refresh base images"
			made := s.merge(trunk, 1, "x", title, says(title+"\n\nFor 1.3."))[0]
			s.merge(newer, 2, "x", title, amended(made, title+"\n\nFor 1.2."))
		},
		"script writing to each branch": func(s *story) {
			made := s.merge(trunk, 1, "x", "Sync images")[0]
			s.merge(newer, 2, "x", "Sync images", made)
			s.commits[len(s.commits)-2].CommitTime = made.CommitTime
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory()
			tell(s)
			s.want(t)
		})
	}
}

// by returns a commit that someone else than Ann wrote.
func by(name, text string) Commit {
	return Commit{Author: name + " <" + name + "@example.com>", AuthorTime: int64(len(text)), Message: text}
}

func TestRewordedBackports(t *testing.T) {
	const gatherer = "Gather the names of storage classes in use"
	for name, c := range map[string]struct {
		original, title string
		commit          Commit
		want            []string
	}{
		"a short title":           {"Disk gatherer", "[release-1.2] Disk gatherer", says("One"), []string{"2 SimilarTitle 1"}},
		"a title that is cut off": {gatherer, "Gather the names of storage clas…", says("One"), []string{"2 SimilarTitle 1"}}, //nolint:misspell // it is cut off
		"a long one, by another":  {gatherer, "Gathers names of storage classes in use now", by("Bo", "One"), []string{"2 SimilarTitle 1"}},
		"a further clause":        {leak, leak + ", log them", says("One"), []string{"2 SimilarTitle 1 adds"}},
		"the commit's subject":    {gatherer, "Missing changes", by("Bo", gatherer), []string{"2 SameSubjects 1"}},
		"a short one, by another": {"Disk gatherer", "Disk gatherer", by("Bo", "One"), nil},
		"another word":            {leak, "Stop leaking sockets in the router", says("One"), nil},
		"its test":                {leak, "Test: " + leak, says("One"), nil},
		"a clause less":           {leak + " and log them", leak, says("One"), nil},
		"vague words":             {"Various fixes", "Various fixes", says("One"), nil},
		"no version":              {"Bump the gears library to 1.2.3", "Bump the gears library", says("One"), nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory()
			s.merge(trunk, 1, "x", c.original)
			s.merge(newer, 2, "x", c.title, c.commit)
			s.want(t, c.want...)
		})
	}
}

func TestSquashedBackports(t *testing.T) {
	s := newStory()
	s.merge(trunk, 1, "x", "Repairs", says(leak), says(crash), says("Add a test"))
	s.tips[newer].Commit = s.add(says("Odds and ends (#2)\n\n* "+leak+"\n\n* "+crash), 0)
	s.tips[older].Commit = s.add(says("Half of it (#3)\n\n* "+leak+"\n\n* Oil the gears"), 0)
	s.want(t, "2 SameSubjects 1")
}

func TestMergePickedAsOneCommit(t *testing.T) {
	s := newStory()
	s.merge(trunk, 1, "x", "Repairs", says(leak), says(crash))
	s.merge(newer, 2, "x", "Odds and ends", says(s.commits[len(s.commits)-1].Message))
	s.want(t, "2 PickNamed 1")
}

func TestBackportNeedsNoGeneratedFiles(t *testing.T) {
	s := newStory()
	original := s.merge(trunk, 1, "x", "Repairs", says(leak), says("assets: regenerate"), says("go mod tidy"))
	s.merge(newer, 2, "x", "Sockets", original[0])
	s.merge(older, 3, "x", "Modules", original[2])
	s.want(t, "2 SameCommit 1", "3 SameCommit 1 partial omits 2")
}

func TestRevertIsNoBackport(t *testing.T) {
	for _, head := range []string{"revert-2-cherry-pick-1-to-release-1.2", "cherry-pick-1-to-release-1.2", "backport-1"} {
		s := newStory()
		original := s.merge(trunk, 1, "x", leak)
		backport := s.merge(newer, 2, "x", leak, original...)
		s.merge(newer, 3, head, `Revert "`+leak+`"`, reverting(backport[0]))
		s.want(t, "2 SameCommit 1", "3 RevertTrailer 2")
	}
}
