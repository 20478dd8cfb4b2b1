package query

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/reldex/reldex/index"
)

// Kind is the kind of thing that [Which] is asked about.
type Kind string

// The kinds of subject.
const (
	Issue       Kind = "issue" // a Jira key, a Bugzilla number or a CVE
	PullRequest Kind = "pr"
	Commit      Kind = "commit"
	Image       Kind = "image" // a component image's digest
)

// maxQuestion is the longest subject, or text to search for, in bytes.
const maxQuestion = 16 << 10

type subject struct {
	kind Kind
	id   string // the issue, the commit's digits, the digest, or the PR's repository as far as it is given
	pr   int
}

// KindOf says what [Which] would take a text for. It is not ok for mere words.
func KindOf(text string) (kind Kind, ok bool) {
	s, err := parseSubject(text)
	return s.kind, err == nil
}

func parseSubject(text string) (subject, error) {
	if len(text) > maxQuestion {
		return subject{}, fmt.Errorf("a subject of more than %d bytes is %w", maxQuestion, ErrInvalid)
	}
	if named := subjectsIn(plainSubject(text)); len(named) > 1 {
		return subject{}, fmt.Errorf("%q is %w here: it names both %s and %s; give each as an argument or a line of its own", text, ErrInvalid, named[0], named[1])
	}
	return parseSole(text)
}

// plainSubject undoes what pasting does to a subject, but keeps its letter case.
func plainSubject(text string) string {
	text = strings.Trim(text, " \t\r\n\u00a0\ufeff<>\"'`,;:.()[]")
	if unescaped, err := url.PathUnescape(text); err == nil {
		text = unescaped
	}
	if strings.Contains(text, "bugzilla.redhat.com/show_bug.cgi?") {
		text = strings.ReplaceAll(text, "&id=", "/bug ")
	}
	return strings.Map(func(r rune) rune {
		if r >= '\u2010' && r <= '\u2015' || r == '\u2212' {
			return '-'
		}
		return r
	}, text)
}

// subjectsIn lists the distinct things in a text that can only be meant as
// subjects. A bare number or hash may be a scanner's own, so it counts only in a
// list with nothing but subjects in it.
func subjectsIn(text string) (named []string) {
	var bare []string
	isList, rest := true, text
	for _, field := range strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;|", r) }) {
		switch s, err := parseSole(field); {
		case isMistyped(field):
			named = append(named, plainSubject(field))
		case err != nil:
			isList = false
		case isHex(strings.ToLower(plainSubject(field))):
			bare = append(bare, s.id)
		case s.kind != Issue:
			if rest = strings.Replace(rest, field, "", 1); s.kind == PullRequest {
				s.id += "#" + strconv.Itoa(s.pr)
			}
			named = append(named, s.id)
		}
	}
	// In text as it was typed, a package's name (openssl-3) is no key.
	for _, issue := range index.FindIssues(rest) {
		if !isPartOfName(rest, issue) {
			named = append(named, issue.ID)
		}
	}
	if isList {
		named = append(named, bare...)
	}
	slices.Sort(named)
	return slices.Compact(named)
}

// isMistyped reports whether a word begins as a CVE or a bug's id does, but is none.
func isMistyped(word string) bool {
	project, number, _ := strings.Cut(strings.ToUpper(plainSubject(word)), "-")
	return (project == "CVE" || project == "OCPBUGS") && strings.IndexAny(number, digits) == 0 && len(index.FindIssues(word)) == 0
}

// isPartOfName reports whether what looks like a Jira key is a piece of something
// longer, such as an advisory's id (RLSA-2024:1234, DSA-5678-1).
func isPartOfName(text string, issue index.Issue) bool {
	if isCVE(issue.ID) || strings.HasPrefix(issue.ID, "OCPBUGS-") || !strings.Contains(issue.ID, "-") {
		return false
	}
	before, after := text[:issue.Start], text[issue.End:]
	return strings.HasSuffix(before, "-") || strings.HasPrefix(after, "-") ||
		len(after) > 1 && after[0] == ':' && strings.Contains(digits, after[1:2])
}

// parseSole reads a text that names no more than one subject.
func parseSole(text string) (subject, error) {
	bare := strings.ToLower(plainSubject(text))
	if _, digest, ok := strings.Cut(bare, "sha256:"); ok || len(bare) == 64 {
		if digest = strings.TrimRight(digest, "/"); !ok {
			digest = bare
		}
		if isHex(digest) && len(digest) == 64 {
			return subject{kind: Image, id: "sha256:" + digest}, nil
		} else if ok {
			return subject{}, fmt.Errorf("digest %q is %w: it needs all 64 digits", text, ErrInvalid)
		}
	}
	if s, ok := parseForgeURL(bare); ok {
		return s, nil
	}
	number := strings.TrimLeft(bare, "bugzilarh #:-")
	repo, afterHash, _ := strings.Cut(bare, "#")
	switch pr, _ := strconv.Atoi(afterHash); {
	case len(number) >= 5 && len(number) <= 7 && strings.Trim(number, digits) == "" &&
		slices.Contains([]string{"", "bug", "bz", "rhbz", "bugzilla"}, strings.Trim(bare, digits+" #:-")):
		return subject{kind: Issue, id: number}, nil
	case isHex(bare) && len(bare) >= 7 && len(bare) <= 40:
		return subject{kind: Commit, id: bare}, nil
	case pr > 0 && repo != "" && !strings.ContainsAny(strings.TrimSpace(repo), " ?"):
		return subject{kind: PullRequest, id: strings.TrimSpace(repo), pr: pr}, nil
	}
	if project, number, _ := strings.Cut(strings.ToUpper(bare), "-"); project != "" && strings.Trim(project, upper) == "" && number != "" && strings.Trim(number, digits) == "" {
		return subject{kind: Issue, id: project + "-" + number}, nil
	}
	if strings.Contains(bare, "://") {
		bare = repo // less its fragment, such as #comment-123
	}
	if id, ok := soleIssue(bare); ok {
		return subject{kind: Issue, id: id}, nil
	}
	return subject{}, fmt.Errorf("%q is %w here: it is no issue id, CVE, pull request (ORG/REPO#N), commit or image digest; to look for words, use search", text, ErrInvalid)
}

// parseForgeURL reads the address of a pull request or a commit.
func parseForgeURL(text string) (subject, bool) {
	address, _, _ := strings.Cut(strings.ReplaceAll(text, "#", "?"), "?")
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = strings.TrimPrefix(rest, "www.")
	}
	parts := strings.Split(address, "/")
	for i := len(parts) - 2; i > 0; i-- {
		next, _, _ := strings.Cut(parts[i+1], ".") // as in 12.diff
		switch pr, _ := strconv.Atoi(next); parts[i] {
		case "commit", "commits", "tree", "changes":
			if isHex(next) && len(next) >= 7 && len(next) <= 40 {
				return subject{kind: Commit, id: next}, true
			}
		case "pull", "merge_requests":
			if pr > 0 {
				return subject{kind: PullRequest, id: strings.TrimSuffix(strings.Join(parts[:i], "/"), "/-"), pr: pr}, true
			}
		}
	}
	return subject{}, false
}

// soleIssue reads a text that is an id, or an address or a row of a table with
// one id in it. Prose that happens to have one is not a subject.
func soleIssue(text string) (id string, ok bool) {
	text = strings.ReplaceAll(strings.ToUpper(text), "BUGZILLA.REDHAT.COM/SHOW_BUG.CGI?ID=", "/BUG ")
	issues := index.FindIssues(strings.ReplaceAll(text, "BUGZILLA.REDHAT.COM/", "/BUG "))
	if cves := slices.DeleteFunc(slices.Clone(issues), func(i index.Issue) bool { return !isCVE(i.ID) }); len(cves) > 0 {
		issues = cves // beside a CVE, a scanner prints packages that look like keys
	}
	if len(issues) == 0 || slices.ContainsFunc(issues, func(i index.Issue) bool { return i.ID != issues[0].ID }) {
		return "", false
	}
	whole := issues[0].End-issues[0].Start == len(text)
	isRow := isCVE(issues[0].ID) && (issues[0].Start == 0 || strings.ContainsAny(text, ",\t|;") || isColumn(text, issues[0].ID))
	return issues[0].ID, whole || isRow || strings.Contains(text, "/") && strings.Count(text, " ") <= 1
}

// isColumn reports whether an id is a whole column of a row that is aligned with
// spaces. Unlike prose with a stray space in it, such a row begins with one word.
func isColumn(row, id string) bool {
	first, _, _ := strings.Cut(row, "  ")
	return !strings.Contains(first, " ") && strings.Contains(row+"  ", "  "+id+"  ")
}
