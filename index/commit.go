package index

import (
	"cmp"
	"encoding/hex"
	"path"
	"strings"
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

// RepoName returns the name that the index files a source location under:
// HOST/ORG/REPO, whether the location is a URL or in scp's form. It is empty
// for a location that names no host, such as a local path.
func RepoName(source string) string {
	source = strings.TrimSpace(source)
	_, rest, isURL := strings.Cut(source, "://")
	if !isURL {
		if at, colon := strings.Index(source, "@"), strings.Index(source, ":"); at < 1 || colon < at {
			return ""
		}
		rest = strings.Replace(source, ":", "/", 1)
	}
	host, dir, _ := strings.Cut(rest, "/")
	host = strings.ToLower(host[strings.LastIndexByte(host, '@')+1:])
	dir = strings.TrimSuffix(path.Clean("/"+dir), ".git")
	if strings.Trim(host, ".") == "" || dir == "/" || strings.ContainsAny(host+dir, "\\\x00") {
		return ""
	}
	return host + dir
}

// Repo returns the repository that an image is pinned to, or "" if none. A
// location that [RepoName] refuses stands for itself: it is a gap, not nothing.
func (im Image) Repo() string {
	if im.Commit == "" {
		return ""
	}
	return cmp.Or(RepoName(im.Source), im.Source)
}
