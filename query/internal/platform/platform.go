// Package platform tells what concerns only another platform than a cluster's own. Words are
// enough to fold a risk or a known issue away. To rule a risk out takes a proof from its rules.
package platform

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/reldex/reldex/query/internal/subject"
)

// A Platform is named as a cluster's Infrastructure object names it. It is "" if it is not known.
type Platform string

// A description says how texts speak of a platform. With no words, a cluster of it may run on anything.
type description struct {
	platform Platform
	words    *regexp.Regexp
}

func spokenOf(p Platform, words string) description {
	return description{p, regexp.MustCompile(`(?i)\b(?:` + words + `)\b`)}
}

var descriptions = []description{
	spokenOf("AlibabaCloud", `Alibaba`),
	spokenOf("AWS", `AWS|Amazon|ROSA`),
	spokenOf("Azure", `Azure|ARO`),
	spokenOf("BareMetal", `bare[- ]?metal`),
	spokenOf("GCP", `GCP|Google Cloud`),
	spokenOf("IBMCloud", `IBM Cloud`),
	spokenOf("Nutanix", `Nutanix`),
	spokenOf("OpenStack", `OpenStack|RHOSP`),
	spokenOf("oVirt", `oVirt|RHV`),
	spokenOf("PowerVS", `PowerVS|Power Virtual Server`),
	spokenOf("VSphere", `vSphere|VMware`),
	{platform: "EquinixMetal"}, {platform: "External"}, {platform: "KubeVirt"}, {platform: "Libvirt"}, {platform: "None"},
}

// Parse reads a platform's name in any letter case, with or without spaces and hyphens. It may be "".
func Parse(name string) (Platform, error) {
	letters := strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }), "")
	var known []string
	for _, d := range descriptions {
		if strings.EqualFold(letters, string(d.platform)) {
			return d.platform, nil
		}
		known = append(known, string(d.platform))
	}
	if name == "" {
		return "", nil
	}
	return "", fmt.Errorf("the platform %q is %w: use one of %s", name, subject.ErrInvalid, strings.Join(known, ", "))
}

var (
	// hedges show that a platform is named as an exception or as an example.
	hedges = regexp.MustCompile(`(?i)\b(except|other than|non-|not (on|using)|such as|for example|including|(all|any|other) (\w+ )?platforms?)`)
	// wordBreak finds where a word starts in a name such as AWSMintMode.
	wordBreak = regexp.MustCompile(`([^vV])([A-Z][a-z])`)
)

// IsAnothers reports whether a text is plainly about other platforms: its headline
// names one of them, with no hedge, and nowhere does it name this one.
func (p Platform) IsAnothers(headline, text string) bool {
	own := slices.IndexFunc(descriptions, func(d description) bool { return d.platform == p })
	if own < 0 || descriptions[own].words == nil || descriptions[own].words.MatchString(headline+" "+text) || hedges.MatchString(headline) {
		return false
	}
	return slices.ContainsFunc(descriptions, func(d description) bool { return d.words != nil && d.words.MatchString(headline) })
}

// Spaced parts the words of a risk's name, so that it can serve as a headline.
func Spaced(name string) string { return wordBreak.ReplaceAllString(name, "$1 $2") }
