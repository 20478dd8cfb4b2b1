package gitpack

import (
	"bytes"
	"errors"
	"iter"

	"github.com/reldex/reldex/index/git"
)

// ErrMalformedTree means that a tree's content is not a list of entries.
var ErrMalformedTree = errors.New("the directory's tree is malformed")

// TreeEntry is a directory or a file.
type TreeEntry struct {
	Filename []byte // shares the tree's memory
	Type     Type   // Tree or Blob
	Name     git.Hash
}

// TreeEntries yields the directories and regular files in a tree's content, and
// passes over symbolic links and submodules.
func TreeEntries(content []byte) iter.Seq2[TreeEntry, error] {
	return func(yield func(TreeEntry, error) bool) {
		// An entry is "MODE FILENAME", a zero byte, and the object's name in binary.
		for len(content) > 0 {
			var e TreeEntry
			head, rest, _ := bytes.Cut(content, []byte{0})
			mode, filename, ok := bytes.Cut(head, []byte(" "))
			if !ok || len(rest) < len(e.Name) {
				yield(e, ErrMalformedTree)
				return
			}
			e.Filename, e.Name, content = filename, git.Hash(rest), rest[len(e.Name):]
			switch mode := bytes.TrimLeft(mode, "0"); {
			case string(mode) == "40000":
				e.Type = Tree
			case bytes.HasPrefix(mode, []byte("100")):
				e.Type = Blob
			default:
				continue
			}
			if !yield(e, nil) {
				return
			}
		}
	}
}

// RootTree returns the tree that a commit's content names.
func RootTree(commit []byte) (tree git.Hash, ok bool) {
	line, _, _ := bytes.Cut(commit, []byte("\n"))
	name, isTree := bytes.CutPrefix(line, []byte("tree "))
	if !isTree {
		return tree, false
	}
	return git.ParseHash(string(name))
}
