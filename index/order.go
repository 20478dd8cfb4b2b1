package index

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/reldex/reldex/index/internal/derive"
)

// sortBranches puts branches in the order in which fixes flow: the default one,
// then those of ever older releases.
func sortBranches(branches []Branch) {
	slices.SortFunc(branches, func(a, b Branch) int {
		if a.Default != b.Default {
			if a.Default {
				return -1
			}
			return 1
		}
		return cmp.Or(b.version().Compare(a.version()), strings.Compare(a.Name, b.Name))
	})
}

// version reads the 4.17 of release-4.17. It is zero if the name has none.
func (b Branch) version() (v Stream) {
	major, minor, dotted := strings.Cut(b.Name[strings.LastIndexAny(b.Name, "-_/v")+1:], ".")
	if minor, _, _ = strings.Cut(minor, "."); dotted && isDigits(major) && isDigits(minor) {
		v.Major, _ = strconv.Atoi(major)
		v.Minor, _ = strconv.Atoi(minor)
	}
	return v
}

// Serves reports whether the branch is named for a stream, as release-4.17 is.
func (b Branch) Serves(s Stream) bool {
	return s.Product != "" && b.version() == Stream{Major: s.Major, Minor: s.Minor}
}

// number orders commits so that parents come first, and each branch's own
// commits stand together. The order depends only on which commits and branches
// there are. A commit whose ancestry is not all there is left out: the rest of
// the index relies on "has it" meaning "has all that it descends from".
func number(commits []Commit, branches []Branch) (ordered []derive.Commit, numbers map[Hash]int32) {
	slices.SortFunc(commits, func(a, b Commit) int { return bytes.Compare(a.Hash[:], b.Hash[:]) })
	unvisited := make(map[Hash]*Commit, len(commits))
	starts := make([]Hash, 0, len(branches)+len(commits))
	for _, branch := range branches {
		starts = append(starts, branch.Tip)
	}
	for i := range commits {
		unvisited[commits[i].Hash] = &commits[i]
		starts = append(starts, commits[i].Hash)
	}

	type visit struct {
		*Commit
		next int // parent
	}
	var stack []visit
	push := func(hash Hash) {
		if commit := unvisited[hash]; commit != nil {
			delete(unvisited, hash)
			stack = append(stack, visit{Commit: commit})
		}
	}
	ordered, numbers = make([]derive.Commit, 0, len(commits)), make(map[Hash]int32, len(commits))
	for _, start := range starts {
	walk:
		for push(start); len(stack) > 0; {
			top := &stack[len(stack)-1]
			if top.next < len(top.Parents) {
				top.next++
				push(top.Parents[top.next-1])
				continue
			}
			stack = stack[:len(stack)-1]
			n, backs := int32(len(ordered)), make([]int32, len(top.Parents))
			for i, hash := range top.Parents {
				parent, known := numbers[hash]
				if !known {
					continue walk
				}
				backs[i] = n - parent
			}
			numbers[top.Hash] = n
			ordered = append(ordered, derive.Commit{
				Hash: top.Hash, Backs: backs, Author: top.Author, AuthorTime: top.AuthorTime, CommitTime: top.CommitTime, Message: top.Message,
			})
		}
	}
	return ordered, numbers
}

// unnumber is the reverse of number.
func unnumber(ordered []derive.Commit) []Commit {
	commits := make([]Commit, len(ordered))
	for n, c := range ordered {
		commits[n] = Commit{
			Hash: c.Hash, Parents: make([]Hash, len(c.Backs)),
			Author: c.Author, AuthorTime: c.AuthorTime, CommitTime: c.CommitTime, Message: c.Message,
		}
		for i, back := range c.Backs {
			commits[n].Parents[i] = ordered[n-int(back)].Hash
		}
	}
	return commits
}
