package web

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

// address returns a path with parameters, given as names and values in turn.
// An empty value takes the parameter out of base, which is not modified.
func address(path string, base url.Values, pairs ...string) string {
	params := url.Values{}
	maps.Copy(params, base)
	for i := 0; i+1 < len(pairs); i += 2 {
		params.Set(pairs[i], pairs[i+1])
	}
	maps.DeleteFunc(params, func(_ string, values []string) bool { return strings.Join(values, "") == "" })
	if len(params) == 0 {
		return path
	}
	return path + "?" + params.Encode()
}

func streamURL(name string) string  { return "/streams/" + url.PathEscape(name) }
func releaseURL(name string) string { return "/releases/" + url.PathEscape(name) }

// nameOf returns the name that fits a release alone. Of a version that several architectures have, it takes amd64's
// unless another is asked for. Failing that it returns the version, whose page offers the choice.
func nameOf(ix *index.Index, version, arch string) string {
	if position, err := query.Find(ix, version, arch); err == nil {
		return query.Describe(ix, position).Name
	}
	if arch == "" {
		return nameOf(ix, version, "amd64")
	}
	return version
}

// outside returns an address that came from a payload or a commit if it is fit
// to be a link, and else "".
func outside(address string) string {
	u, err := url.Parse(address)
	if err != nil || !slices.Contains([]string{"http", "https"}, u.Scheme) || u.Host == "" {
		return ""
	}
	return address
}

// shortRepo drops what nearly every repository's address starts with.
func shortRepo(address string) string {
	return strings.TrimPrefix(strings.TrimPrefix(address, "https://"), "github.com/")
}
