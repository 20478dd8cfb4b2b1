// Package git has the parts of a git repository that an index keeps: commits
// without their trees, and branches.
package git

import (
	"cmp"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/reldex/reldex/index/release"
)

// Hash names a git commit.
type Hash [20]byte

// ParseHash reads the 40 hexadecimal digits of a commit's name.
func ParseHash(s string) (h Hash, ok bool) {
	if len(s) != 2*len(h) {
		return Hash{}, false
	}
	_, err := hex.Decode(h[:], []byte(s))
	return h, err == nil
}

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// Commit is a git commit, less its tree and signature.
type Commit struct {
	Hash       Hash
	Parents    []Hash
	Author     string // "Name <email>"
	AuthorTime int64  // seconds since 1970
	CommitTime int64
	Message    string // in UTF-8 if the commit declares another encoding; else as it stands
}

// Branch is a branch of a repository, as it was last seen.
type Branch struct {
	Name    string // without refs/heads/
	Tip     Hash
	Default bool
}

// Serves reports whether the branch is named for a stream, as release-4.17 is.
func (b Branch) Serves(s release.Stream) bool {
	return s.Product != "" && b.stream() == release.Stream{Major: s.Major, Minor: s.Minor}
}

// Compare orders branches as fixes flow: the default branch first, then those of
// ever older releases.
func (b Branch) Compare(c Branch) int {
	switch {
	case b.Default && !c.Default:
		return -1
	case c.Default && !b.Default:
		return 1
	}
	return cmp.Or(c.stream().Compare(b.stream()), strings.Compare(b.Name, c.Name))
}

// stream reads the 4.17 of release-4.17. It is zero if the name has no version.
func (b Branch) stream() release.Stream {
	first, rest, _ := strings.Cut(b.Name[strings.LastIndexAny(b.Name, "-_/v")+1:], ".")
	second, _, _ := strings.Cut(rest, ".")
	if second == "" {
		return release.Stream{}
	}
	major, majorErr := strconv.ParseUint(first, 10, 31)
	minor, minorErr := strconv.ParseUint(second, 10, 31)
	if majorErr != nil || minorErr != nil {
		return release.Stream{}
	}
	return release.Stream{Major: int(major), Minor: int(minor)}
}
