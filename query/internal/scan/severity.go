package scan

import (
	"strings"
)

// A Severity is a step of Red Hat's scale.
type Severity int

// The severities, from the least.
const (
	Unrated Severity = iota
	Low
	Moderate
	Important
	Critical
)

func (s Severity) String() string {
	return [...]string{"unrated", "low", "moderate", "important", "critical"}[s]
}

// SeverityOf reads any scanner's word, such as "High" or "IMPORTANT_VULNERABILITY_SEVERITY".
func SeverityOf(text string) Severity {
	word := strings.ToLower(strings.TrimSpace(text))
	if end := strings.IndexAny(word, "_ .,;:("); end >= 0 {
		word = word[:end]
	}
	switch word {
	case "low", "negligible":
		return Low
	case "moderate", "medium":
		return Moderate
	case "important", "high":
		return Important
	case "critical", "defcon1":
		return Critical
	}
	return Unrated
}
