package history

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/reldex/reldex/index/release"
)

// Rewrite replaces a prefix of source locations, as git's insteadOf does. The
// longest prefix wins. To may be a directory or a file:// URL.
type Rewrite struct{ From, To string }

var errBadSource = errors.New("the source location is not the address of a repository on a server")

// location is where a repository is to be read: in a directory, or at a URL.
type location struct {
	dir string
	// url is of http, https or ssh. An ssh path is relative if scp's form made it so.
	url *url.URL
	// chosen says that the user named the host, and not only a payload.
	chosen bool
}

// locate applies the user's rewrites to a payload's source location. Only a
// rewrite leads to a directory, and whatever the source says, the result stays
// under the directory, or on the host, that the rewrite names.
func locate(source string, rewrites []Rewrite) (location, error) {
	source = strings.TrimSpace(source)
	if !plausible(source) {
		return location{}, errBadSource
	}
	var best *Rewrite
	for i, r := range rewrites {
		longer := best == nil || len(r.From) > len(best.From)
		if longer && strings.HasPrefix(source, r.From) {
			best = &rewrites[i]
		}
	}
	if best == nil {
		u, err := parseRemote(source)
		if err == nil && u.Scheme != "ssh" {
			u.User = nil // a payload has no say in who logs in
		}
		return location{url: u}, err
	}

	rest := source[len(best.From):]
	if dir, ok := localDir(best.To); ok {
		rest = filepath.FromSlash(strings.TrimSuffix(strings.Trim(rest, "/"), ".git"))
		if rest != "" && !filepath.IsLocal(rest) {
			return location{}, errBadSource
		}
		return location{dir: filepath.Join(dir, rest)}, nil
	}
	u, err := parseRemote(best.To + rest)
	if err != nil {
		return location{}, fmt.Errorf("after rewriting: %w", err)
	}
	named, err := parseRemote(best.To)
	if err != nil { // it changes the scheme only, as https://=ssh://git@ does
		return location{url: u}, nil //nolint:nilerr // the payload has chosen the host
	}
	if u.Host != named.Host || u.User.String() != named.User.String() {
		return location{}, errors.New("the source location leads away from the host that its rewrite names")
	}
	return location{url: u, chosen: true}, nil
}

// plausible reports whether a source names a host and a path, with nothing in
// it that a server or a file system could take for a way out of that path.
func plausible(source string) bool {
	odd := func(r rune) bool { return unicode.IsControl(r) || strings.ContainsRune(` \%?#;`, r) }
	segments := strings.FieldsFunc(source, func(r rune) bool { return r == '/' || r == ':' })
	return release.RepoName(source) != "" && !strings.ContainsFunc(source, odd) && !slices.Contains(segments, "..")
}

// localDir returns the directory that the target of a rewrite names, if it does.
func localDir(target string) (dir string, ok bool) {
	if path, ok := strings.CutPrefix(target, "file://"); ok {
		if unescaped, err := url.PathUnescape(path); err == nil {
			path = unescaped
		}
		if drive := strings.TrimPrefix(path, "/"); filepath.VolumeName(drive) != "" {
			path = drive
		}
		return filepath.FromSlash(path), path != ""
	}
	// As in git, a colon before any slash makes it remote.
	host, _, hasColon := strings.Cut(target, ":")
	remote := hasColon && !strings.Contains(host, "/") && filepath.VolumeName(target) == ""
	return target, target != "" && !remote
}

// parseRemote reads a URL, or scp's [USER@]HOST:PATH. Its errors do not repeat
// the address, which may hold a password.
func parseRemote(address string) (*url.URL, error) {
	var scpPath string
	if !strings.Contains(address, "://") {
		host, path, isSCP := strings.Cut(address, ":")
		if !isSCP {
			return nil, errBadSource
		}
		address, scpPath = "ssh://"+host, path
	}
	u, err := url.Parse(address)
	if err != nil {
		return nil, errBadSource
	}
	u.Path = cmp.Or(scpPath, u.Path)
	if u.Hostname() == "" || strings.HasPrefix(u.Path, "-") {
		return nil, errBadSource
	}
	if u.Scheme != "https" && u.Scheme != "http" && u.Scheme != "ssh" {
		return nil, fmt.Errorf("%s:// is not supported: rewrite it to https:// or ssh://", u.Scheme)
	}
	u.Host, u.Path = strings.ToLower(u.Host), strings.TrimRight(u.Path, "/")
	return u, nil
}
