package index

import (
	"slices"
	"strconv"
	"strings"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/message"
)

// Blame is a commit that names an earlier change as the cause of a fault.
type Blame struct {
	Commit   Node
	Sentence string // in which it does
}

// Blames returns the later commits of their repositories that blame one of some changes: by its
// pull request, one of its commits or its bug. It reads whole histories, each once for a search.
func (s *Search) Blames(changes []*Change) (all []Blame, err error) {
	for _, change := range changes {
		h, err := s.ix.historyOf(change.Node)
		if err != nil {
			return nil, err
		}
		if h.IsStandIn(change.Node.n) {
			continue
		}
		own, err := h.Brought(change.Node.n)
		if err == nil && s.commits[h] == nil {
			s.commits[h], err = h.Commits()
		}
		if err != nil {
			return nil, err
		}
		names := namesOf(change, own)
		for n, commit := range s.commits[h] {
			if commit.CommitTime <= change.Merged.Unix() {
				continue
			}
			if sentence := names.blamedIn(commit.Message, h.name); sentence != "" {
				all = append(all, Blame{h.node(int32(n)), sentence})
			}
		}
	}
	return all, nil
}

// changeNames are what a message may call a change by.
type changeNames struct {
	pr           int
	hashes, bugs []string
	texts        []string // a message that has none of these needs no reading
}

func namesOf(change *Change, commits []derive.Commit) changeNames {
	const shortestHash = 7
	names := changeNames{pr: change.PR, bugs: change.Fixes(), texts: change.Fixes()}
	if change.PR != 0 {
		names.texts = append(names.texts, strconv.Itoa(change.PR))
	}
	if change.Bulk { // to blame one commit of a rebase is not to blame the others
		commits = commits[len(commits)-1:]
	}
	for _, commit := range commits {
		hash := git.Hash(commit.Hash).String()
		names.hashes, names.texts = append(names.hashes, hash), append(names.texts, hash[:shortestHash])
	}
	return names
}

// blamedIn returns the sentence of a message that blames the change, or "".
func (names changeNames) blamedIn(text, repo string) string {
	if !slices.ContainsFunc(names.texts, func(name string) bool { return strings.Contains(text, name) }) {
		return ""
	}
	for _, sentence := range fulltext.Sentences(text) {
		if slices.ContainsFunc(message.Causes(sentence, repo), names.include) {
			return sentence
		}
	}
	return ""
}

func (names changeNames) include(cause message.Cause) bool {
	switch {
	case cause.PR != 0:
		return cause.PR == names.pr
	case cause.Hash != "":
		return slices.ContainsFunc(names.hashes, func(hash string) bool { return strings.HasPrefix(hash, cause.Hash) })
	}
	return slices.Contains(names.bugs, cause.Bug)
}
