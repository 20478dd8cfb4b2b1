package index

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/ids"
)

const (
	// maxIDs is how many ids of a pasted text are looked up.
	maxIDs = 8
	// idScore is the score of a fix that names an id, above any that words reach.
	idScore = 1000
)

// idsIn returns the ids that a search names, and whether it is one key alone. In
// a short text, anything in the shape of one is tried: a bare number, or a key in
// lower case. In a long one, those are mostly the names of pods.
func idsIn(text string) (named []string, only bool) {
	for _, issue := range FindIssues(text) {
		named = append(named, issue.ID)
	}
	words := strings.Fields(strings.ToUpper(text))
	if len(words) <= maxIDs {
		for _, word := range words {
			word = strings.Trim(word, `"#(),.:;[]`)
			if ids.KindOf(word) == ids.Bugzilla {
				word = "BUG " + word
			}
			for _, issue := range FindIssues(word) {
				if !slices.Contains(named, issue.ID) {
					named = append(named, issue.ID)
				}
			}
		}
	}
	return named[:min(len(named), maxIDs)], len(words) == 1 && slices.Contains(named, words[0]) && ids.KindOf(words[0]) != ids.Bugzilla
}

// naming returns what names the search's ids, in the repositories that keep
// accepts: fixes before passing mentions, and then the oldest first.
func (s *Search) naming(keep func(repo int) bool) ([]Found, error) {
	type named struct {
		Found
		change *Change
	}
	var all []named
	for _, id := range s.ids {
		changes, err := s.ix.Naming(id)
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			m := c.Mentions[slices.IndexFunc(c.Mentions, func(m Mention) bool { return m.ID == id })]
			found := Found{Node: c.Node, Score: idScore}
			if !m.Fix {
				found.Score /= 2
			}
			if c.Bulk && m.Place == "commit" {
				found.Node = m.Commit
			}
			if keep(int(c.Node.repo - 1)) {
				all = append(all, named{found, c})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b named) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), a.change.Merged.Compare(b.change.Merged))
	})
	found := make([]Found, len(all))
	for i, n := range all {
		found[i] = n.Found
	}
	return found, nil
}
