// Package subject reads what people ask about, as they type or paste it: an id,
// a pull request, a commit or an image's digest, bare, in an address or in a row
// of a table. It never guesses between two of them.
package subject

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/reldex/reldex/index"
)

// ErrInvalid reports a text that is no subject.
var ErrInvalid = errors.New("invalid")

// MaxLength is the longest subject, in bytes.
const MaxLength = 16 << 10

// Kind is a kind of subject.
type Kind string

// The kinds of subject.
const (
	Issue       Kind = "issue"
	PullRequest Kind = "pr"
	Commit      Kind = "commit"
	Image       Kind = "image"
	Package     Kind = "package"
	Erratum     Kind = "erratum"
)

// Subject is a thing to ask about.
type Subject struct {
	Kind    Kind
	ID      string // the issue, the commit's digits, the digest, the package, or the PR's repository as far as it is given
	PR      int
	Version string // of a package
}

// String returns a text that [Parse] reads as the same subject.
func (s Subject) String() string {
	switch s.Kind {
	case PullRequest:
		return s.ID + "#" + strconv.Itoa(s.PR)
	case Package:
		if s.IsRPM() {
			return s.ID + "-" + s.Version
		}
		return s.ID + "@" + s.Version
	}
	return s.ID
}

// IsRPM tells an RPM from a Go module, whose version has a leading v.
func (s Subject) IsRPM() bool { return s.Kind == Package && !strings.HasPrefix(s.Version, "v") }

// Parse reads a text that names exactly one subject.
func Parse(text string) (Subject, error) {
	if len(text) > MaxLength {
		return Subject{}, fmt.Errorf("a subject of more than %d bytes is %w", MaxLength, ErrInvalid)
	}
	return parse(text)
}

func parse(text string) (Subject, error) {
	plain := plain(text)
	if named := allIn(plain); len(named) > 1 {
		return Subject{}, fmt.Errorf("%q is %w here: it names both %s and %s; give each as an argument or a line of its own", text, ErrInvalid, named[0], named[1])
	}
	if s, ok := read(plain); ok {
		return s, nil
	}
	advice := "it is no issue id, CVE, pull request (ORG/REPO#N), commit, image digest, erratum, MODULE@VERSION or RPM-VERSION; to look for words, use search"
	switch number, isNumbered := strings.CutPrefix(plain, "#"); {
	case strings.Contains(strings.ToLower(plain), "sha256:"):
		advice = "a digest needs all 64 digits"
	case isNumbered && isNumber(number):
		advice = "a pull request needs its repository, as in ORG/REPO" + plain
	}
	return Subject{}, fmt.Errorf("%q is %w here: %s", text, ErrInvalid, advice)
}

// read tries each form of subject on a plain text, the narrowest first.
func read(text string) (Subject, bool) {
	text = strings.ToLower(text)
	if strings.Contains(text, "sha256:") {
		return digest(text)
	}
	for _, form := range []func(string) (Subject, bool){digest, erratum, module, forgeAddress, bugzillaNumber, commit, notedKey, pullRequest, bareID, advisoryID, embeddedID, rpm} {
		if s, ok := form(text); ok {
			return s, true
		}
	}
	return Subject{}, false
}

// plain undoes what typing and pasting do to a subject, but keeps its letter case.
func plain(text string) string {
	const wrapping = " \t\r\n\u00a0\ufeff<>\"'`,;:.()[]"
	text = strings.Trim(withoutBullet(strings.Trim(text, wrapping)), wrapping)
	text = withoutJQL(text)
	if unescaped, err := url.PathUnescape(text); err == nil {
		text = unescaped
	}
	if strings.Contains(text, "bugzilla.redhat.com/show_bug.cgi?") {
		text = strings.ReplaceAll(text, "&id=", "/bug ")
	}
	return strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", r):
			return '-'
		case strings.ContainsRune(boxBars, r):
			return '|'
		}
		return r
	}, text)
}

// withoutJQL returns the keys that an address of Jira's with a search is about: that of the issue
// that it shows or, if it shows none, those that it searches for. Any other text stays as it is.
func withoutJQL(text string) string {
	address, err := url.Parse(text)
	if err != nil || !address.Query().Has("jql") {
		return text
	}
	for _, part := range []string{address.Query().Get("selectedIssue"), address.Path, address.Query().Get("jql")} {
		var keys []string
		for _, issue := range index.FindIssues(strings.ToUpper(part)) {
			keys = append(keys, issue.ID)
		}
		if len(keys) > 0 {
			return strings.Join(keys, " ")
		}
	}
	return text
}

// withoutBullet drops what marks an item of a list: "-", "*" or "1.".
func withoutBullet(text string) string {
	mark, rest, _ := strings.Cut(strings.Replace(text, "\t", " ", 1), " ")
	counter := strings.TrimRight(mark, ".)")
	isCounter := counter != mark && isNumber(counter) && len(counter) <= 4
	if isCounter || slices.Contains([]string{"-", "*", "+", "•", "–"}, mark) {
		return rest
	}
	return text
}

const (
	digits = "0123456789"
	// boxBars stand between the cells of a table that is drawn with lines.
	boxBars = "│┃║"
)

func isNumber(text string) bool { return text != "" && strings.Trim(text, digits) == "" }
func isHex(text string) bool    { return text != "" && strings.Trim(text, digits+"abcdef") == "" }
func isCommit(text string) bool { return isHex(text) && len(text) >= 7 && len(text) <= 40 }
func isCVE(id string) bool      { return index.KindOfID(id).IsVulnerability() }
