package fix

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/release"
)

// effects make the effect that each word of a story stands for.
var effects = map[string]Effect{
	"fix":            {},
	"piece":          {Partial: true},
	"revert":         {Undoes: true},
	"revert-piece":   {Undoes: true, Partial: true},
	"restore":        {restores: &Effect{Undoes: true}},
	"restore-piece":  {restores: &Effect{Undoes: true, Partial: true}},
	"sync":           {Change: &index.Change{Bulk: true}},
	"self-cancelled": {Change: &index.Change{Undone: []index.Node{{}}}},
	"last-piece":     {Partial: true, omittedAt: &index.Link{}},
}

func TestEachReplayRule(t *testing.T) {
	// A story is the effects that a release has. Its last one falls under the rule.
	cases := [len(replayRules)]map[string]Status{
		{"fix revert revert-piece": Reverted},
		{"revert": Absent, "fix revert revert": Reverted},
		{"fix revert": Reverted, "fix revert-piece": Partial, "piece revert": Reverted},
		{"fix sync": Present, "fix piece": Present, "fix restore": Present, "fix self-cancelled": Present},
		{"self-cancelled": Reverted},
		{"piece": Partial, "piece last-piece": Present, "fix revert piece": Partial},
		{
			"fix revert restore": Present, "piece revert restore": Partial, "fix revert-piece restore-piece": Present,
			"fix revert restore-piece": Partial, "fix revert-piece revert-piece restore-piece": Partial,
		},
		{"fix": Present, "sync": Present, "fix revert fix": Present, "piece fix": Present},
	}
	for i, rule := range replayRules {
		if len(cases[i]) == 0 {
			t.Errorf("%q has no case", rule.name)
		}
		for story, want := range cases[i] {
			s, applied := State{Status: Absent}, 0
			for word := range strings.FieldsSeq(story) {
				e := effects[word]
				if e.Change == nil {
					e.Change = &index.Change{}
				}
				applied = ruleFor(&s, &e)
				replayRules[applied].apply(&s, &e)
			}
			if applied != i || s.Status != want {
				t.Errorf("%s: %s by %q, want %s by %q", story, s.Status, replayRules[applied].name, want, rule.name)
			}
		}
	}
}

// merged returns a part whose one change is in a track's only release, or not.
func merged(repo string, branch git.Branch, via string, presence index.Presence) *Part {
	e := &Effect{
		Change: &index.Change{Repo: repo, Branch: branch}, Start: &Start{Via: via},
		Reach: &index.Reach{In: []index.Presence{presence}, Branches: []git.Branch{branch}},
	}
	return &Part{Original: e, Effects: []*Effect{e}}
}

func TestEachExpectRule(t *testing.T) {
	main, own, other := git.Branch{Name: "main", Default: true}, git.Branch{Name: "release-4.2"}, git.Branch{Name: "release-4.1"}
	track := &Track{Stream: release.StreamOf("4.2.0"), Releases: []int{0}, all: make([]index.Summary, 1)}
	track.all[0].Version, track.all[0].Created = "4.2.0", time.Unix(1, 0)
	listed := []Listing{NewListing("4.2.0", "RHSA-2026:0001", "")}
	afterwards := merged("b", main, "commit", index.Absent)
	afterwards.Original.Change.Merged = time.Unix(2, 0)
	here, later := merged("a", own, "title", index.Present), merged("a", main, "title", index.Absent)
	attempt := merged("a", main, "title", index.Absent)
	revert := *attempt.Original
	revert.Undoes, revert.Link = true, &index.Link{}
	attempt.Effects = append(attempt.Effects, &revert)

	// The rule is that for each fix's first part.
	cases := [len(expectRules)][]Fix{
		{{Parts: parts{here}}, {Parts: parts{merged("a", own, "title", index.Absent)}}},
		{{Parts: parts{merged("a", other, "title", index.Absent), here}}},
		{{Parts: parts{attempt, later}}},
		{
			{Parts: parts{merged("b", main, "title", index.Absent), here}, vulnerability: true},
			{Parts: parts{merged("a", main, "commit", index.Absent), here}, vulnerability: true},
		},
		{{Parts: parts{afterwards, here}, Listings: listed}},
		{
			{Parts: parts{attempt}},
			{Parts: parts{afterwards}, Listings: listed},
			{Parts: parts{later, here}, Listings: listed},
			{Parts: parts{merged("b", main, "title", index.Absent), here}},
			{Parts: parts{later, here}, vulnerability: true},
			{Parts: parts{merged("b", main, "title", index.Unknown), here}, vulnerability: true},
		},
	}
	for i, rule := range expectRules {
		if len(cases[i]) == 0 {
			t.Errorf("%q has no case", rule.name)
		}
		for n, f := range cases[i] {
			if got := f.expectRuleFor(f.Parts[0], track); got.name != rule.name {
				t.Errorf("case %d of %q falls under %q", n, rule.name, got.name)
			}
		}
	}
}

func TestNoKindOfEvidenceOutranksAnother(t *testing.T) {
	t.Parallel()
	note := &fact.Note{Known: true}
	for e, want := range map[evidence]Status{
		{listed: true}:                       Present,
		{listed: true, history: Present}:     Present,
		{listed: true, history: Unknown}:     Present,
		{listed: true, history: Absent}:      Disputed,
		{listed: true, history: Partial}:     Disputed,
		{listed: true, history: Reverted}:    Disputed,
		{listed: true, knownIssue: note}:     Disputed,
		{history: Present, knownIssue: note}: Disputed,
		{history: Absent, knownIssue: note}:  Absent,
		{history: Reverted}:                  Reverted,
	} {
		if got := e.status(); got != want {
			t.Errorf("%+v is %q, want %q", e, got, want)
		}
	}
}

func TestEachHistoryRule(t *testing.T) {
	for f, want := range map[partCounts]Status{
		{partial: 1, present: 2, unknown: 1}: Partial,
		{present: 1, absent: 1, unknown: 1}:  Partial,
		{present: 1, reverted: 1}:            Partial,
		{present: 1, unknown: 1}:             Unknown,
		{absent: 1, unknown: 1}:              Unknown,
		{present: 2}:                         Present,
		{reverted: 1, absent: 1}:             Reverted,
		{absent: 2}:                          Absent,
		{}:                                   Unconcerned,
	} {
		if got := f.status(); got != want {
			t.Errorf("%+v is %q, want %q", f, got, want)
		}
	}
}

func TestTheManualTellsTheRulesInOrder(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/answers.md")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, rule := range replayRules {
		names = append(names, rule.name)
	}
	for _, rule := range expectRules {
		names = append(names, rule.name)
	}
	for _, rule := range historyRules {
		names = append(names, rule.name)
	}
	rest := strings.Join(strings.Fields(strings.ToLower(string(manual))), " ")
	if i := slices.IndexFunc(names, func(name string) bool { return !strings.Contains(rest, name) }); i >= 0 {
		t.Fatalf("it does not say %q", names[i])
	}
	if !slices.IsSortedFunc(names, func(a, b string) int { return strings.Index(rest, a) - strings.Index(rest, b) }) {
		t.Errorf("it does not keep the order of %q", names)
	}
}
