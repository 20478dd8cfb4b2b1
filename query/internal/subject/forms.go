package subject

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	gomodule "golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
)

// Each function here reads one form of subject from a plain text in lower case.

// digest reads 64 digits, alone or at the end of a pull spec.
func digest(text string) (Subject, bool) {
	if _, after, found := strings.Cut(text, "sha256:"); found {
		text = strings.TrimRight(after, "/")
	}
	return Subject{Kind: Image, ID: "sha256:" + text}, isHex(text) && len(text) == 64
}

// forgeAddress reads the address of a pull request or a commit.
func forgeAddress(text string) (Subject, bool) {
	address, _, _ := strings.Cut(strings.ReplaceAll(text, "#", "?"), "?")
	if _, rest, found := strings.Cut(address, "://"); found {
		address = strings.TrimPrefix(rest, "www.")
	}
	parts := strings.Split(address, "/")
	for i := len(parts) - 2; i > 0; i-- {
		next, _, _ := strings.Cut(parts[i+1], ".") // as in 12.diff
		switch parts[i] {
		case "commit", "commits", "tree", "changes":
			if isCommit(next) {
				return Subject{Kind: Commit, ID: next}, true
			}
		case "pull", "merge_requests":
			if pr, _ := strconv.Atoi(next); pr > 0 {
				return Subject{Kind: PullRequest, ID: strings.TrimSuffix(strings.Join(parts[:i], "/"), "/-"), PR: pr}, true
			}
		}
	}
	return Subject{}, false
}

// bugzillaNumber reads 2084450, #2084450 or "Bug 2084450".
func bugzillaNumber(text string) (Subject, bool) {
	lead := strings.TrimRight(text, digits)
	number := text[len(lead):]
	labelled := slices.Contains([]string{"", "bug", "bz", "rhbz", "bugzilla"}, strings.Trim(lead, " #:-"))
	return Subject{Kind: Issue, ID: number}, labelled && len(number) >= 5 && len(number) <= 7
}

// notedKey reads OCPBUGS#41971, as the release notes spell some keys.
func notedKey(text string) (Subject, bool) {
	project, number, _ := strings.Cut(text, "#")
	id := strings.ToUpper(strings.TrimSpace(project)) + "-" + number
	return Subject{Kind: Issue, ID: id}, isNumber(number) && isBug(id)
}

// commit reads a commit's digits, alone or as ORG/REPO@DIGITS.
func commit(text string) (Subject, bool) {
	hash := text[strings.LastIndexByte(text, '@')+1:]
	return Subject{Kind: Commit, ID: hash}, isCommit(hash) && !strings.ContainsAny(text, " \t,;|")
}

// pullRequest reads ORG/REPO#12.
func pullRequest(text string) (Subject, bool) {
	repo, number, _ := strings.Cut(text, "#")
	repo = strings.TrimSpace(repo)
	pr, _ := strconv.Atoi(number)
	return Subject{Kind: PullRequest, ID: repo, PR: pr}, pr > 0 && repo != "" && !strings.ContainsAny(repo, " ?")
}

// bareID reads a Jira key or a CVE.
func bareID(text string) (Subject, bool) {
	id := strings.ToUpper(text)
	return Subject{Kind: Issue, ID: id}, index.KindOfID(id).IsID() && !isNumber(id) && !isMistyped(id)
}

// module reads golang.org/x/net@v0.33.0, also without the v, as a purl, or as its page at pkg.go.dev.
func module(text string) (Subject, bool) {
	text = strings.TrimPrefix(strings.TrimPrefix(text, "pkg:golang/"), "https://pkg.go.dev/")
	path, version, _ := strings.Cut(text, "@")
	version = "v" + strings.TrimPrefix(version, "v")
	isVersion := semver.IsValid(version) && strings.Contains(version, ".") // digits alone may start a commit
	return Subject{Kind: Package, ID: path, Version: version}, isVersion && gomodule.CheckPath(path) == nil
}

// erratum reads RHSA-2025:3301, or its address.
func erratum(text string) (Subject, bool) {
	id := fact.ErratumID(text)
	return Subject{Kind: Erratum, ID: id}, id != ""
}

const rpmVersion = `(?:\d+:)?(?:\d\w*\.[\w.+~^]+(?:-\d[\w.+~^]*?)?|\d\w*-\d[\w.+~^]*?\.el\d[\w.+]*?)`

var rpmPattern = regexp.MustCompile(`^([a-z][\w.+-]*?)[-@](` + rpmVersion + `)(?:\.(?:x86_64|aarch64|ppc64le|s390x|noarch|src))?(?:\.rpm)?$`)

// rpm reads cri-o-1.30.8, also with its release and architecture. A version has a dot, which a Jira key has not.
func rpm(text string) (Subject, bool) {
	if !strings.Contains(text, ".") || isMistyped(text) {
		return Subject{}, false
	}
	match := rpmPattern.FindStringSubmatch(text)
	if match == nil {
		return Subject{}, false
	}
	return Subject{Kind: Package, ID: match[1], Version: match[2]}, true
}

// advisoryID reads an address or a row that has one GHSA or GO id, and no CVE.
func advisoryID(text string) (Subject, bool) {
	isBreak := func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	found := slices.DeleteFunc(strings.FieldsFunc(strings.ToUpper(text), isBreak), func(word string) bool { return !isCVE(word) })
	found = slices.Compact(found)
	if len(found) != 1 || strings.HasPrefix(found[0], "CVE-") {
		return Subject{}, false
	}
	return Subject{Kind: Issue, ID: found[0]}, true
}

// embeddedID reads an address or a row of a table that has one id in it. Prose
// that happens to have one is no subject.
func embeddedID(text string) (Subject, bool) {
	if strings.Contains(text, "://") {
		text, _, _ = strings.Cut(text, "#") // a fragment such as #comment-123 looks like a key
	}
	isAddress := strings.Contains(text, "/") && strings.Count(text, " ") <= 1
	text = strings.ReplaceAll(text, "bugzilla.redhat.com/show_bug.cgi?id=", "/bug ")
	text = strings.ToUpper(strings.ReplaceAll(text, "bugzilla.redhat.com/", "/bug "))
	issue, ok := soleIssue(text)
	if !ok {
		return Subject{}, false
	}
	isScannersRow := isCVE(issue.ID) && strings.ContainsAny(text, separators)
	leadsWithCVE := isCVE(issue.ID) && issue.Start == 0
	return Subject{Kind: Issue, ID: issue.ID}, isAddress || isScannersRow || leadsWithCVE || isCell(text, issue)
}

// soleIssue returns the one id in a text. Beside a CVE, a scanner prints packages
// that look like keys (openssl-3), so there only CVEs count.
func soleIssue(text string) (issue index.Issue, ok bool) {
	issues := index.FindIssues(text)
	for _, isWanted := range []func(id string) bool{isCVE, isBug} {
		wanted := slices.DeleteFunc(slices.Clone(issues), func(i index.Issue) bool { return !isWanted(i.ID) })
		if len(wanted) > 0 {
			issues = wanted
			break
		}
	}
	issues = slices.CompactFunc(issues, func(a, b index.Issue) bool { return a.ID == b.ID })
	if len(issues) != 1 {
		return index.Issue{}, false
	}
	return issues[0], true
}

func isBug(id string) bool { return index.KindOfID(id).IsBug() }

// isCell reports whether an id is all of a text, or all of one cell of a row.
func isCell(row string, issue index.Issue) bool {
	typed := row[issue.Start:issue.End]
	for cell := range strings.FieldsFuncSeq(row, isSeparator) {
		if strings.Trim(cell, ` "`) == typed {
			return true
		}
	}
	// Unlike prose with a stray space in it, a row that is aligned with spaces begins with one word.
	first, _, _ := strings.Cut(row, "  ")
	return !strings.Contains(first, " ") && strings.Contains("  "+row+"  ", "  "+typed+"  ")
}

// separators stand between the cells of a row.
const separators = ",;|\t"

func isSeparator(r rune) bool { return strings.ContainsRune(separators, r) }
