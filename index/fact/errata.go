package fact

import (
	"regexp"
	"strings"
)

var erratumPattern = regexp.MustCompile(`(?i)^(?:(?:https?://)?[\w.:-]+/errata/)?(RH[SBE]A-\d{4})(?::|%3A|_|-)(\d{3,6})(?:-\d+)?(?:\.html|/)?(?:[?#].*)?$`)

// ErratumID returns the id, such as RHSA-2025:3301, of the erratum that a text names
// by its id or its address. It returns "" for any other text.
func ErratumID(text string) string {
	match := erratumPattern.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return ""
	}
	return strings.ToUpper(match[1]) + ":" + match[2]
}

// ErratumURL returns the address of an erratum.
func ErratumURL(id string) string { return "https://access.redhat.com/errata/" + id }
