package repofile

import (
	"bytes"
	"slices"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/derive"
)

// number orders commits so that parents come first, and each branch's own
// commits stand together. The order depends only on which commits and branches
// there are. A commit whose ancestry is not all there is left out: the rest of
// the index relies on "has it" meaning "has all that it descends from".
func number(commits []git.Commit, branches []git.Branch) (ordered []derive.Commit, numbers map[git.Hash]int32) {
	slices.SortFunc(commits, func(a, b git.Commit) int { return bytes.Compare(a.Hash[:], b.Hash[:]) })
	unvisited := make(map[git.Hash]*git.Commit, len(commits))
	starts := make([]git.Hash, 0, len(branches)+len(commits))
	for _, branch := range branches {
		starts = append(starts, branch.Tip)
	}
	for i := range commits {
		unvisited[commits[i].Hash] = &commits[i]
		starts = append(starts, commits[i].Hash)
	}

	type visit struct {
		*git.Commit
		nextParent int
	}
	var stack []visit
	push := func(hash git.Hash) {
		if commit := unvisited[hash]; commit != nil {
			delete(unvisited, hash)
			stack = append(stack, visit{Commit: commit})
		}
	}
	ordered, numbers = make([]derive.Commit, 0, len(commits)), make(map[git.Hash]int32, len(commits))
	for _, start := range starts {
		push(start)
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			if top.nextParent < len(top.Parents) {
				top.nextParent++
				push(top.Parents[top.nextParent-1])
				continue
			}
			stack = stack[:len(stack)-1]
			if commit, whole := numbered(top.Commit, numbers); whole {
				numbers[top.Hash] = int32(len(ordered))
				ordered = append(ordered, commit)
			}
		}
	}
	return ordered, numbers
}

// numbered returns a commit as the next after those that have numbers, and
// whether all of its parents are among them.
func numbered(c *git.Commit, numbers map[git.Hash]int32) (commit derive.Commit, whole bool) {
	backs := make([]int32, len(c.Parents))
	for i, hash := range c.Parents {
		parent, known := numbers[hash]
		if !known {
			return commit, false
		}
		backs[i] = int32(len(numbers)) - parent
	}
	return derive.Commit{Hash: c.Hash, Backs: backs, Author: c.Author, AuthorTime: c.AuthorTime, CommitTime: c.CommitTime, Message: c.Message}, true
}

// unnumber is the reverse of number.
func unnumber(ordered []derive.Commit) []git.Commit {
	commits := make([]git.Commit, len(ordered))
	for n, c := range ordered {
		commits[n] = git.Commit{
			Hash: c.Hash, Parents: make([]git.Hash, len(c.Backs)),
			Author: c.Author, AuthorTime: c.AuthorTime, CommitTime: c.CommitTime, Message: c.Message,
		}
		for i, back := range c.Backs {
			commits[n].Parents[i] = ordered[n-int(back)].Hash
		}
	}
	return commits
}
