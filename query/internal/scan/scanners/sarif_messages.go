package scanners

import (
	"cmp"
	"regexp"
	"strings"
)

// sarifFacts are what the text of a result or of a rule says. Any may be empty.
type sarifFacts struct {
	ids, pkg, version, fixed, kind, severity, image string
}

// sarifSentences are how the scanners that write prose name a package.
var sarifSentences = []*regexp.Regexp{
	// Grype, and its older versions
	regexp.MustCompile(`^An? (?P<severity>\w+) vulnerability in (?P<type>\S+) package: (?P<package>\S+), version (?P<version>.+?) was found(?: in image (?P<image>\S+))?`),
	regexp.MustCompile(`^The path .* reports (?P<package>\S+) at version (?P<version>\S+)(?: .* container image (?P<image>\S+@\S+))?`),
	// OSV-Scanner
	regexp.MustCompile(`^Package '(?P<package>\S+)@(?P<version>\S+)' is vulnerable to`),
	// Snyk's rules
	regexp.MustCompile(`^(?:\((?P<vulnerability>[^)]*)\) )?(?P<package>\S+)@(?P<version>\S+)\n`),
	// Clair's action
	regexp.MustCompile(`^\[(?P<package>\S+) - (?P<version>\S+) - (?P<severity>\w+)\]`),
}

// labelledLine fits the lines of Trivy, roxctl and Docker Scout, such as "Installed Version: 1.2".
var labelledLine = regexp.MustCompile(`(?m)^ *([A-Za-z][A-Za-z ]{1,20}?) *: *(\S.*)$`)

func factsIn(text string) (facts sarifFacts) {
	for _, sentence := range sarifSentences {
		for i, value := range sentence.FindStringSubmatch(text) {
			facts.set(sentence.SubexpNames()[i], value)
		}
	}
	for _, line := range labelledLine.FindAllStringSubmatch(text, 32) {
		facts.set(line[1], line[2])
	}
	return facts
}

// set keeps the first value of each label.
func (f *sarifFacts) set(label, value string) {
	var fact *string
	switch strings.ToLower(label) {
	case "vulnerability":
		fact = &f.ids
	case "package", "component":
		fact = &f.pkg
	case "version", "installed version":
		fact = &f.version
	case "fixed version", "fix version":
		fact = &f.fixed
	case "type":
		fact = &f.kind
	case "severity":
		fact = &f.severity
	case "image":
		fact = &f.image
	default:
		return
	}
	*fact = cmp.Or(*fact, strings.TrimSpace(value))
}
