// Package ids says what kind of id a word is. It knows only the shapes of ids:
// package message finds them in prose.
//
// To add a kind, give it a constant and a case in [KindOf], before the case for
// Jira's keys, whose shape is the widest.
package ids

import "strings"

// Kind is a kind of id. It is never stored.
type Kind int

// The kinds of id.
const (
	None     Kind = iota // the word is no id
	Bugzilla             // 2084450
	JiraBug              // OCPBUGS-56568
	JiraTask             // MON-3421: a key of any other project, for a feature or a chore
	CVE                  // CVE-2023-44487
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
func (k Kind) IsVulnerability() bool { return k == CVE }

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
