package history

import (
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/git"
)

// isRelease reports whether a branch is named for a release, as release-4.17 is.
// Topic branches often end in a version too (cherry-pick-12-to-release-4.17),
// so only known words may stand before it.
func isRelease(branch string) bool {
	words := strings.FieldsFunc(branch, func(r rune) bool { return r == '-' || r == '/' || r == '_' })
	if len(words) < 2 {
		return false
	}
	for _, word := range words[:len(words)-1] {
		if !slices.Contains(releaseWords(), word) {
			return false
		}
	}
	major, minor, _ := strings.Cut(strings.TrimPrefix(words[len(words)-1], "v"), ".")
	return isNumber(major) && isNumber(minor)
}

func releaseWords() []string {
	return []string{"release", "releases", "openshift", "enterprise", "ocp", "okd", "rhaos", "rhcos", "scos", "stable"}
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// chooseBranches returns the default and release branches among heads, sorted
// by name. The default is the first of the candidates that exists, else main or
// master.
func chooseBranches(heads map[string]git.Hash, candidates ...string) []git.Branch {
	var main string
	for _, name := range append(candidates, "main", "master") {
		if _, ok := heads[name]; ok {
			main = name
			break
		}
	}
	var branches []git.Branch
	for _, name := range slices.Sorted(maps.Keys(heads)) {
		if name == main || isRelease(name) {
			branches = append(branches, git.Branch{Name: name, Tip: heads[name], Default: name == main})
		}
	}
	return branches
}

func tips(branches []git.Branch) []git.Hash {
	hashes := make([]git.Hash, len(branches))
	for i, b := range branches {
		hashes[i] = b.Tip
	}
	return hashes
}
