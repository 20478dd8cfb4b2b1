package published

import (
	"regexp"
	"strings"
)

// grammar holds the phrases of a changelog in Markdown.
type grammar struct {
	name, digest *regexp.Regexp

	// How a changelog begins. A stump is one that is cut off within its first lines.
	opening, stump, jsonOpening *regexp.Regexp

	// What tells a wrapped line and a closing note from the changelog's own lines.
	bullet, blockStart, unfinished, hyphenated, prose, changelogPart *regexp.Regexp

	// What the release controller adds to oc's text.
	tagLink, link, notice *regexp.Regexp

	// The header and the lists.
	headerField, component, image, gate *regexp.Regexp

	// A repository's section.
	heading, issue, entryEnd, entryBreak, elided, closing, compare *regexp.Regexp
}

var patterns = compileGrammar()

func compileGrammar() *grammar {
	const (
		name   = `\w[\w.+-]*`
		url    = `[^()\s]+`
		hex    = `[0-9a-f]+`
		change = `\[(?:#(\d{1,9})|` + hex + `)\]\((` + url + `)/(?:pull|commit)/` + hex + `\)`
	)
	re := regexp.MustCompile
	return &grammar{
		name:   re(`^` + name + `$`),
		digest: re(`^(sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})$`),

		opening:     re(`^(# \S+?\s*)?(Created: \d{4}-\d\d-\d\d \d\d:|## Changes from \S+?\s*(Created: |### Components))`),
		stump:       re(`^(# |## Changes from \[?)\d+\.\d+\.\S*\s*(C[reatd]*:?[ \d:-]*)?\s*$`),
		jsonOpening: re(`^\{\s*("from":\s*\{\s*"name"|"name":\s*"[^"]*",\s*"phase")`),

		bullet:        re(`^ {0,3}([*+-])(?:[ \t]+|$)`),
		blockStart:    re(`^(?:\*(?: |$)|#+(?: |$)|\|)`),
		unfinished:    re(`(\]\()[^()]*$|(` + "`sha)[^`]*$"),
		hyphenated:    re(`\w-$`),
		prose:         re(`^(?:[^*|#<]|##? )`),
		changelogPart: re(`\[Full changelog\]|` + changesFrom + `|^\s*#+\s*$| from ` + hex + ` to ` + hex + `|` + "`sha256:"),

		tagLink: re(`\[([^\[\]]*)\]\([^()\s]*/releasetag/` + url + `\)`),
		link:    re(`\[([^\[\]]*)\]\([^()\s]*\)`),
		notice:  re(`(?s)<div .*?</div>|\(\[diff\]\([^()\s]*\)\)`),

		headerField: re(`## Changes from |# |Created: |Image Digest: |Promoted from |Release (\S+) was created from `),
		component:   re(`^(.+?) (?:upgraded from (\S+) to )?(\S+)$`),
		image: re(`^(?:(` + name + `)|\[(` + name + `)\]\((` + url + `)\)` +
			`(?: git \[\w*\]\(` + url + `/commit/(\w*)\))?)(?: ` + "`([^`]*)`" + `)?$`),
		gate: re(`^(\S+?)\s*(?:<br/>\s*\((\d{1,9}) tests\))?$`),

		heading:    re(`^### (?:\[([^\]]+)\]\((` + url + `?)(?:/tree/\w+)?\)|(` + name + `(?:, ` + name + `)*))$`),
		issue:      re(`^\[(?:Bug )?([\w-]+)\]\(https://` + url + `[/=]([\w-]+)\)([,:]) `),
		entryEnd:   re(`^(?:` + change + `|[0-9a-f]{8})$`),
		entryBreak: re(` ` + change + `\s*\* `),
		elided:     re(`^\* And (\d{1,9}) elided commits \(e\.g\. from squash or rebase merges\)`),
		closing:    re(`^\* (?:\[Full changelog\]\((` + url + `)\)|(\S+) from (` + hex + `) to (` + hex + `))`),
		compare:    re(`^(.+)/compare/(\w+)\.\.\.(\w+)$`),
	}
}

// plainTitle undoes the only escaping that oc applies to a title.
func plainTitle(title string) string {
	return strings.ReplaceAll(strings.ReplaceAll(title, "&lt;", "<"), "&gt;", ">")
}

// imageNames splits the name of a repository's section.
func imageNames(list string) []string { return strings.Split(list, ", ") }
