package message

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Heading{
		"Merge pull request #7 from ann/fix/leak\n\nStop the leak\nMore.": {PR: 7, Title: "Stop the leak", Owner: "ann", Head: "fix/leak", Body: "More."},
		"Merge pull request #7 from ann/leak":                             {PR: 7, Title: "Merge pull request #7 from ann/leak", Owner: "ann", Head: "leak"},
		"Stop the leak (#7)\n\nMore.":                                     {PR: 7, Title: "Stop the leak", Body: "More."},
		"Stop the leak (#7) (#9)":                                         {PR: 9, Title: "Stop the leak (#7)"},
		`Revert "Stop the leak (#7)"`:                                     {Title: `Revert "Stop the leak (#7)"`},
		"\nStop\r\nthe leak\n\nMore.":                                     {Title: "Stop the leak", Body: "More."},
		"":                                                                {},
	} {
		if got := Parse(text, strings.HasPrefix(text, "Merge")); got != want {
			t.Errorf("Parse(%q) = %+v, want %+v", text, got, want)
		}
	}
}

func TestRoutine(t *testing.T) {
	for heading, want := range map[Heading]bool{
		{Owner: "acme-bot"}:                         true,
		{Owner: "acme", Head: "dependabot/go/x"}:    true,
		{Owner: "ann", Title: "chore(deps): gears"}: true,
		{Owner: "acme-cherrypick-robot"}:            false,
		{Title: "Stop the leak"}:                    false,
	} {
		if got := heading.Routine("Ann <ann@example.com>"); got != want {
			t.Errorf("Routine(%+v) = %t", heading, got)
		}
	}
}

func TestTopic(t *testing.T) {
	for title, want := range map[string]string{
		"[release-4.9] Bug 1000001: Stop the leak (#7)": "stop leak",
		"WIDGET-2: backport of stop the leak to 4.9":    "stop leak",
		"Bump gears to v1.2.3 for CVE-2031-1234":        "bump gears v1.2.3 cve 2031 1234",
		"NO-JIRA: manual cherry-pick of #7":             "",
	} {
		if got := strings.Join(testProjects.Topic(title), " "); got != want {
			t.Errorf("Topic(%q) = %q, want %q", title, got, want)
		}
	}
}

func TestPickedFrom(t *testing.T) {
	for _, c := range []struct {
		heading Heading
		prs     []int
		sure    bool
	}{
		{Heading{Head: "cherry-pick-7-to-release-4.9"}, []int{7}, true},
		{Heading{Head: "backport-7"}, []int{7}, false},
		{Heading{Title: "Stop the leak", Body: "A backport of #7 and #8."}, []int{7, 8}, false},
		{Heading{Title: "Backport acme/gears#7"}, nil, false},
		{Heading{Title: "Follow up on #7", Head: "leak-7"}, nil, false},
	} {
		if prs, sure := c.heading.PickedFrom(); !slices.Equal(prs, c.prs) || sure != c.sure {
			t.Errorf("PickedFrom(%+v) = %v, %t, want %v, %t", c.heading, prs, sure, c.prs, c.sure)
		}
	}
}

func TestRevert(t *testing.T) {
	for heading, want := range map[Heading]Revert{
		{Title: `WIDGET-2: Revert "Oil #3"`, Head: "revert-7-oil"}: {Titled: true, Hinted: true, Quoted: "Oil #3", ByName: []int{7}},
		{Title: "Revert “Oil the gears”"}:                          {Titled: true, Quoted: "Oil the gears"},
		{Title: `Revert "Revert "Oil the gears""`}:                 {Titled: true, Quoted: `Revert "Oil the gears"`},
		{Title: `Revert "Revert "Oil the ge…`}:                     {Titled: true, Quoted: `Revert "Oil the ge…`},
		{Title: `Revert #7 "Oil"`}:                                 {Titled: true, Quoted: "Oil", ByTitle: []int{7}},
		{Title: "Revert PR7 and PR8 partially"}:                    {Titled: true, Partial: true, Quoted: "PR7 and PR8 partially", ByTitle: []int{7, 8}},
		{Title: "gears: revert: oil"}:                              {Titled: true, Quoted: "oil"},
		{Title: "\xff\xff: revert oil"}:                            {Titled: true, Quoted: "oil"},
		{Title: "Drop the oil", Head: "revert_7"}:                  {Hinted: true, ByName: []int{7}},
		{Title: "Temporarily revert the oil"}:                      {Titled: true, Quoted: "the oil"},
		{Title: "Fix a crash by reverting #7"}:                     {Titled: true, Quoted: "#7", ByTitle: []int{7}},
		{Title: "Urgent revert of PR #7"}:                          {Titled: true, Quoted: "of PR #7", ByTitle: []int{7}},
		{Title: `Un-revert "Oil"`}:                                 {},
		{Title: "Follow up on the revert of #7"}:                   {},
		{Title: "Keep the mode when reverting a node"}:             {},
		{Title: "Unrevert oil", Head: "unrevert-7"}:                {},
	} {
		got := testProjects.Revert(heading)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("Revert(%+v) = %+v, want %+v", heading, got, want)
		}
	}
}

func TestTrailers(t *testing.T) {
	a, b := strings.Repeat("a", 40), strings.Repeat("b", 40)
	text := "Revert \"Oil\"\n\nThis reverts commit\n" + a + ".\n\n(cherry picked from commit " + b + ")\nThis reverts commit abc."
	if got := RevertedCommits(text); !slices.Equal(got, []string{a}) {
		t.Errorf("RevertedCommits = %q", got)
	}
	if got := PickedCommits(text); !slices.Equal(got, []string{b}) {
		t.Errorf("PickedCommits = %q", got)
	}
	for text, want := range map[string]string{
		text: "Oil", `Revert "Oil (#1)" (#2)`: "Oil (#1)", `UPSTREAM: <carry>: Revert "Oil"`: "Oil", `WIDGET-2: Revert "Oil"`: "Oil",
		`Reapply "gears: Revert "Oil""`: "", `Do not Revert "Oil"`: "",
	} {
		if got, ok := RevertedSubject(text); got != want || ok != (want != "") {
			t.Errorf("RevertedSubject(%q) = %q, %t", text, got, ok)
		}
	}
}

func FuzzMessage(f *testing.F) {
	for _, seed := range []string{
		"Merge pull request #7 from ann/revert-5-widget-12\n\n[4.9] Bug 1000001: Revert \"CVE-2031-1234\"\nFixes:\n* WIDGET-2: x",
		"\xff\xfe revert \xc3 OCPBUGS-1 (#2)", "İİİ ȺȺȺ: Revert “K-1” ſ CVE-2031-1234", "[[WIDGET-1] http://x/WIDGET-2]", "bz1000001,1000002 1.",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		known := Projects{"WIDGET": true}
		known.Learn(text)
		issues, end := known.Issues(text), 0
		for _, issue := range issues {
			if issue.Start < 0 || issue.Start >= issue.End || issue.End <= end || issue.End > len(text) || issue.ID[len(issue.ID)-1] != text[issue.End-1] {
				t.Fatalf("%+v is no span of %q after offset %d", issue, text, end)
			}
			end = issue.End
		}
		if claims := known.InTitle(text); len(claims) != len(issues) {
			t.Errorf("%q has %d ids and %d claims", text, len(issues), len(claims))
		}
		for _, h := range []Heading{Parse(text, true), Parse(text, false), {Title: text, Head: text, Body: text}} {
			if r := known.Revert(h); !strings.Contains(h.Title, r.Quoted) {
				t.Errorf("%q does not quote %q", h.Title, r.Quoted)
			}
			h.Routine(text)
			h.PickedFrom()
			known.Topic(h.Title)
			known.InBranch(h)
			known.InBody(h.Body)
		}
		RevertedCommits(text)
		RevertedSubject(text)
	})
}
