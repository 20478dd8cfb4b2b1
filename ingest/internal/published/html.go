package published

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// plainType undoes the typography that the controller's renderer applies. It
// writes entities, so the same characters in a title's own text are left alone.
var plainType = strings.NewReplacer("&lsquo;", "'", "&rsquo;", "'", "&ldquo;", `"`, "&rdquo;", `"`,
	"&ndash;", "--", "&mdash;", "---", "&hellip;", "...", "&frasl;", "/",
	"&copy;", "(c)", "&reg;", "(r)", "&trade;", "(tm)")

// parseHTML reads a changelog's HTML, alone or within a page. It uses the
// tokenizer because a parser would close what a cut has left open.
func parseHTML(text []byte) (*document, error) {
	var p, next page
	tokens := html.NewTokenizer(strings.NewReader(plainType.Replace(string(text))))
	for !next.begun && tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		if !p.ended {
			p.add(token)
		}
		if p.ended { // the heading that ends one changelog may begin another
			next.add(token)
		}
	}
	unclosed := p.open > 0 || p.block != 0 || bytes.HasPrefix(tokens.Raw(), []byte("<"))
	switch {
	case next.begun:
		return nil, errJoined
	case !p.begun && bytes.HasPrefix(p.line, []byte(changesFrom)):
		return nil, fmt.Errorf("%w in its header", errCutOff)
	case !p.begun:
		return nil, ErrNotChangelog
	case !p.ended && unclosed:
		return nil, fmt.Errorf("%w: its HTML is not closed", errCutOff)
	}
	return parseMarkdown(p.title + p.markdown.String() + "\n")
}

const changesFrom = "## Changes from "

// A page turns the changelog within it back into Markdown.
type page struct {
	title    string // the last top heading before the changelog that names a version
	markdown strings.Builder

	begun, ended bool // the changelog runs from "Changes from" to a rule or a heading of its rank
	inSections   bool // past the header
	open         int  // elements that have yet to be closed

	block  atom.Atom // the element that line is made from, if any
	line   []byte
	href   string
	linkAt int       // where the link's text starts in line
	hidden atom.Atom // the element being skipped, if any
}

func (p *page) add(t html.Token) {
	switch {
	case p.hidden != 0:
		if t.Type == html.EndTagToken && t.DataAtom == p.hidden {
			p.hidden = 0
		}
	case t.Type == html.TextToken:
		p.write(strings.ReplaceAll(t.Data, "\n", " "))
	case t.Type == html.EndTagToken:
		p.end(t.DataAtom)
	case t.Type == html.StartTagToken, t.Type == html.SelfClosingTagToken:
		p.start(t)
	}
}

func (p *page) start(t html.Token) {
	switch tag := t.DataAtom; tag {
	case atom.Script, atom.Style:
		p.hidden = tag
	case atom.Div:
		if strings.Contains(attribute(t, "class"), "alert") {
			p.hidden = tag
		}
	case atom.Html, atom.Ul, atom.Table:
		p.open++
	case atom.Hr:
		p.ended = p.inSections
	case atom.H1, atom.H2, atom.H3, atom.P, atom.Li, atom.Tr:
		isTopHeading := tag == atom.H1 || tag == atom.H2
		p.ended = p.inSections && isTopHeading
		if tag != atom.P || p.block == 0 { // an item may wrap its text in a paragraph
			p.block, p.line, p.href = tag, append(p.line[:0], marker(tag)...), ""
		}
	case atom.A:
		p.href, p.linkAt = attribute(t, "href"), len(p.line)
	default:
		p.write(marker(tag))
	}
}

func (p *page) end(tag atom.Atom) {
	switch tag {
	case atom.Html, atom.Ul, atom.Table:
		p.open--
	case atom.A:
		// A URL that stood bare in a title was linked by the renderer.
		if p.href != "" && p.href != string(p.line[p.linkAt:]) {
			p.line = fmt.Appendf(p.line[:p.linkAt], "[%s](%s)", string(p.line[p.linkAt:]), p.href)
		}
		p.href = ""
	case atom.Td, atom.Th:
		p.write("|")
	case atom.Code, atom.Em, atom.Strong, atom.Del:
		p.write(marker(tag))
	case p.block:
		if tag != 0 {
			p.endLine(strings.TrimSpace(string(p.line)))
		}
	}
}

// endLine keeps a finished line if it is the changelog's and not the page's.
func (p *page) endLine(line string) {
	keep := p.begun
	switch p.block {
	case atom.H1:
		if title := patterns.link.ReplaceAllString(line, "$1"); patterns.stump.MatchString(title) {
			p.title = title + "\n"
		}
	case atom.H2:
		keep = strings.HasPrefix(line, changesFrom)
		p.begun = p.begun || keep
	case atom.H3:
		p.inSections = p.begun
	case atom.P:
		at := patterns.headerField.FindStringIndex(line)
		keep = !p.inSections && at != nil && at[0] == 0
	}
	if keep {
		p.markdown.WriteString(line + "\n")
	}
	p.block, p.line, p.href = 0, p.line[:0], ""
}

func (p *page) write(text string) {
	if p.block != 0 {
		p.line = append(p.line, text...)
	}
}

// marker returns the Markdown that begins an element.
func marker(tag atom.Atom) string {
	switch tag {
	case atom.H1, atom.H2, atom.H3:
		return strings.Repeat("#", number(tag.String()[1:])) + " "
	case atom.Li:
		return "* "
	case atom.Tr:
		return "|"
	case atom.Br:
		return "<br/>"
	case atom.Code:
		return "`"
	case atom.Em:
		return "*"
	case atom.Strong:
		return "**"
	case atom.Del:
		return "~~"
	}
	return ""
}

func attribute(t html.Token, key string) string {
	for _, a := range t.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}
