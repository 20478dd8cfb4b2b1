package release

import (
	"cmp"
	"path"
	"strings"
)

// RepoName returns the name that the index files a source location under:
// HOST/ORG/REPO, whether the location is a URL or in scp's form. It is empty
// for a location that names no host, such as a local path.
func RepoName(source string) string {
	source = strings.TrimSpace(source)
	_, rest, isURL := strings.Cut(source, "://")
	if !isURL {
		at, colon := strings.Index(source, "@"), strings.Index(source, ":")
		if at < 1 || colon < at {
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
