package notes

import (
	"html"
	"regexp"
	"strings"

	"github.com/reldex/reldex/index/fact"
)

// AttributesFile defines the attributes that the notes use, such as {rh-openstack-first}.
const AttributesFile = "_attributes/common-attributes.adoc"

var (
	attributeUse = regexp.MustCompile(`\\?\{[\w-]+\}`)
	// Only an entity with its semicolon counts, or "?a=1&region=2" would gain a ®.
	entity      = regexp.MustCompile(`&#?\w+;`)
	link        = regexp.MustCompile(`(?:link:|xref:|https?://)[^\s\[]*\[([^\]]*)\]`)
	reference   = regexp.MustCompile(`<<[\w-]+, *([^<>]+)>>`)
	icon        = regexp.MustCompile(`\bimage:[^\s\[]+\[(?:title=)?"?([^\]"]*)"?\]`)
	passthrough = regexp.MustCompile(`\bpass:[a-z,]*\[([^\]]*)\]`)
	emphasis    = regexp.MustCompile(`\*+([^\s*](?:[^*]*[^\s*])?)\*+`)
	invisibles  = strings.NewReplacer("\u00a0", " ", "\u200b", "")
)

// predefined returns the attributes that no file defines: AsciiDoc's own, and those that the
// documentation's build sets. The commonest of [AttributesFile] stand in for a file read without it.
func predefined(stream string) map[string]string {
	return map[string]string{
		"nbsp": " ", "sp": " ", "empty": "", "zwsp": "", "wj": "", "plus": "+", "vbar": "|", "amp": "&", "lt": "<", "gt": ">",
		"apos": "'", "quot": `"`, "caret": "^", "tilde": "~", "backslash": `\`, "startsb": "[", "endsb": "]",

		"product-title": "OpenShift Container Platform", "product-version": stream, "openshift-enterprise": "",

		"op-system": "RHCOS", "op-system-first": "Red Hat Enterprise Linux CoreOS (RHCOS)",
		"op-system-base": "RHEL", "op-system-base-full": "Red Hat Enterprise Linux (RHEL)",
		"rh-openstack": "RHOSP", "rh-openstack-first": "Red Hat OpenStack Platform (RHOSP)",
	}
}

// inline fills in attributes, and leaves only the text of links, icons and marked words.
func (c *converter) inline(text string) string {
	filled := 0
	text = attributeUse.ReplaceAllStringFunc(text, func(use string) string {
		if literal, isEscaped := strings.CutPrefix(use, `\`); isEscaped {
			return literal
		}
		value, isSet := c.attributes[strings.ToLower(strings.Trim(use, "{}"))]
		filled += len(value)
		if !isSet || filled > maxExpanded {
			return use
		}
		return value
	})
	for _, markup := range []*regexp.Regexp{link, reference, icon, passthrough, emphasis} {
		text = markup.ReplaceAllString(text, "$1")
	}
	return strings.ReplaceAll(text, "`", "")
}

// withoutEntities turns "&gt;" and "&#8217;" into their characters, with plain spaces.
func withoutEntities(line string) string {
	if strings.Contains(line, "&") {
		line = entity.ReplaceAllStringFunc(line, html.UnescapeString)
	}
	return invisibles.Replace(line)
}

// UnfilledAttribute returns the first use of an attribute that is left in some notes, or "".
func UnfilledAttribute(releases []fact.ReleaseNotes) string {
	for _, r := range releases {
		for _, note := range r.Notes {
			if use := attributeUse.FindString(note.Text); use != "" {
				return use
			}
		}
	}
	return ""
}
