// Package ids says what kind of id a word is. It knows only the shapes of ids:
// package message finds them in prose.
//
// To add a kind, give it a constant and a case in [KindOf], before the case for
// Jira's keys, whose shape is the widest.
package ids

import (
	"slices"
	"strings"
)

// Kind is a kind of id. It is never stored.
type Kind int

// The kinds of id.
const (
	None     Kind = iota // the word is no id
	Bugzilla             // 2084450
	JiraBug              // OCPBUGS-56568
	JiraTask             // MON-3421: a key of any other project, for a feature or a chore
	CVE                  // CVE-2023-44487
	GHSA                 // GHSA-qppj-fm5r-hxr3, or in upper case: GitHub's id of a vulnerability
	GoVuln               // GO-2024-3333: the Go database's
	Erratum              // RHSA-2025:3301
)

// KindOf returns the kind of an id that is written as the index stores it: whole,
// and in upper case.
func KindOf(id string) Kind {
	prefix, rest, _ := strings.Cut(id, "-")
	switch {
	case isNumber(id):
		return Bugzilla
	case prefix == "CVE":
		return ifShaped(CVE, isYearAndNumber(rest, "-"))
	case prefix == "GHSA":
		return ifShaped(GHSA, len(rest) == len("QPPJ-FM5R-HXR3") && strings.Count(rest, "-") == 2 && strings.Trim(strings.ToUpper(rest), letters+digits+"-") == "")
	case prefix == "GO" && isYearAndNumber(rest, "-"):
		return GoVuln
	case slices.Contains([]string{"RHSA", "RHBA", "RHEA"}, prefix) && isYearAndNumber(rest, ":"):
		return Erratum
	case prefix == "OCPBUGS", prefix == "OCPBUGSM":
		return ifShaped(JiraBug, isNumber(rest))
	case isProject(prefix):
		return ifShaped(JiraTask, isNumber(rest))
	}
	return None
}

// IsBug reports whether ids of the kind name bugs, in Bugzilla or in Jira.
func (k Kind) IsBug() bool { return k == Bugzilla || k == JiraBug }

// IsVulnerability reports whether ids of the kind name vulnerabilities. Unlike a
// bug's id, such an id is the same on every branch and in every repository.
func (k Kind) IsVulnerability() bool { return k == CVE || k == GHSA || k == GoVuln }

// IsID reports whether the word was an id at all.
func (k Kind) IsID() bool { return k != None }

func ifShaped(kind Kind, wellFormed bool) Kind {
	if wellFormed {
		return kind
	}
	return None
}

const (
	digits  = "0123456789"
	letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func isNumber(word string) bool { return word != "" && strings.Trim(word, digits) == "" }

// isYearAndNumber reports whether a text is like 2023-44487.
func isYearAndNumber(text, separator string) bool {
	year, number, _ := strings.Cut(text, separator)
	return len(year) == 4 && isNumber(year) && len(number) >= 4 && isNumber(number)
}

func isProject(key string) bool {
	return strings.IndexAny(key, letters) == 0 && strings.Trim(key, letters+digits) == ""
}
