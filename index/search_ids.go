package index

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/internal/ids"
)

const (
	// maxIDs is how many ids of a pasted text are looked up, and the most words of a short text.
	maxIDs = 8
	// idScore is the score of a fix that names an id, above any that words reach.
	idScore = 1000
)

// searchText is the text of a search, taken apart.
type searchText struct {
	words string   // what is left once the ids are taken out
	ids   []string // that can be nothing else
	// guesses are ids only if something names them: "net-40" in lower case, or a bare number.
	guesses []string
	number  int // if the text is one, and nothing else
}

// readSearch reads a text. In a long one, what merely looks like a key is mostly the name of a pod.
func readSearch(text string) (t searchText) {
	fields := strings.Fields(text)
	isShort := len(fields) <= maxIDs
	t.words = text
	for _, issue := range FindIssues(text) {
		if isShort || KindOfID(issue.ID) != ids.JiraTask {
			t.take(issue.ID, text[issue.Start:issue.End])
		} else {
			t.guess(issue.ID)
		}
	}
	for _, field := range fields {
		word := strings.ToUpper(strings.Trim(field, `"#(),.:;[]`))
		switch kind := ids.KindOf(word); {
		case kind.IsVulnerability():
			t.take(fact.VulnerabilityID(word), field)
		case kind == ids.Bugzilla && len(fields) == 1:
			t.number, _ = strconv.Atoi(word) // one that is too large is no pull request's
			t.guess(word)
			t.guess("OCPBUGS-" + word)
		case kind == ids.Bugzilla && isShort, kind == ids.JiraTask && isShort:
			t.guess(word)
		}
	}
	return t
}

// take notes an id, and takes it out of the words, with any address that it is part of.
func (t *searchText) take(id, typed string) {
	if len(t.ids) == maxIDs || slices.Contains(t.ids, id) {
		return
	}
	t.ids = append(t.ids, id)
	for field := range strings.FieldsSeq(t.words) {
		if strings.Contains(field, "://") && strings.Contains(field, typed) {
			t.words = strings.ReplaceAll(t.words, field, " ")
			break
		}
	}
	t.words = strings.ReplaceAll(t.words, typed, " ")
}

func (t *searchText) guess(id string) {
	if len(t.guesses) < maxIDs && !slices.Contains(t.ids, id) && !slices.Contains(t.guesses, id) {
		t.guesses = append(t.guesses, id)
	}
}

// IDs returns the ids of bugs, tasks and vulnerabilities that stand among the search's words.
func (s *Search) IDs() []string { return s.text.ids }

// A namer is a change that names one of a search's ids, or has its number.
type namer struct {
	Found
	change *Change
}

// naming returns what names the search's ids, in the repositories that keep accepts: fixes
// before passing mentions, and those before pull requests. Among equals, the oldest is first.
func (s *Search) naming(keep func(repo int) bool) (found []Found, err error) {
	all, err := s.numbered()
	if err != nil {
		return nil, err
	}
	var notes []Found
	for _, id := range slices.Concat(s.text.ids, s.text.guesses) {
		changes, changesErr := s.ix.Naming(id)
		described, notesErr := s.ix.Notes(id)
		if err := cmp.Or(changesErr, notesErr); err != nil {
			return nil, err
		}
		for _, c := range changes {
			all = append(all, namerOf(c, id))
		}
		for i := range described {
			notes = append(notes, Found{Note: &described[i], Score: idScore, hasEnough: true})
		}
	}
	slices.SortStableFunc(all, func(a, b namer) int { return a.change.Merged.Compare(b.change.Merged) })
	for _, n := range all {
		if keep(int(n.change.Node.repo - 1)) {
			found = append(found, n.Found)
		}
	}
	found = append(found, notes...)
	slices.SortStableFunc(found, func(a, b Found) int { return cmp.Compare(b.Score, a.Score) })
	return found, nil
}

func namerOf(c *Change, id string) namer {
	m := c.Mentions[slices.IndexFunc(c.Mentions, func(m Mention) bool { return m.ID == id })]
	found := Found{Node: c.Node, Score: idScore, hasEnough: true}
	if !m.Fix {
		found.Score /= 2
	}
	if c.Bulk && m.Place == "commit" {
		found.Node = m.Commit
	}
	return namer{found, c}
}

// numbered returns each repository's pull requests with the number that the text is, if it is one.
func (s *Search) numbered() (all []namer, err error) {
	for i := 0; i < len(s.ix.repos) && s.text.number > 0; i++ {
		changes, err := s.ix.PullRequest(s.ix.repos[i].name, s.text.number)
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			all = append(all, namer{Found{Node: c.Node, Score: idScore / 4, hasEnough: true}, c})
		}
	}
	return all, nil
}
