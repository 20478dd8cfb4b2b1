package document

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// A Line is words that run on. A line end within it is written as a space.
type Line []Span

// A Span is words in one tone, which may be a link.
type Span struct {
	Text string
	Tone Tone
	// URL is a page outside reldex. Only a web address is ever written as a link.
	URL string
	// Topic is a page of reldex's own, to which a server links instead.
	Topic Topic

	brief      string // see [Some]
	inTerminal string // see [Action]
	isBadge    bool   // see [Badge]
}

// Tone is what words mean to the eye. Each writer has its own colour or type for it.
type Tone string

// The tones.
const (
	Plain    Tone = ""
	Emphasis Tone = "strong"
	Quiet    Tone = "quiet"
	Name     Tone = "name"     // an id, a commit or a pull request
	Marked   Tone = "marked"   // a word that was searched for
	Good     Tone = "good"     // only ever for a fix that is there, or the like
	Doubt    Tone = "doubt"    // partly so, or a warning
	Bad      Tone = "bad"      // affected, reverted or lost
	Unknown  Tone = "unknown"  // nothing is known
	Disputed Tone = "disputed" // the evidence disagrees
)

// A Topic is something that a server has a page for. Set one of Fix, Release and Stream, or From with Release.
type Topic struct {
	Fix     string // a subject of `which`, narrowed by Release and Image if those are set
	Release string
	Stream  string
	From    string // the comparison of this release with Release
	Image   string
}

// Of returns some words, joined, in the tone.
func (t Tone) Of(words ...string) Span { return Span{Text: strings.Join(words, ""), Tone: t} }

// Text returns plain words, joined.
func Text(words ...string) Span { return Plain.Of(words...) }

// Textf returns plain words, formatted.
func Textf(format string, args ...any) Span { return Span{Text: fmt.Sprintf(format, args...)} }

// Strong returns words, joined, that stand out.
func Strong(words ...string) Span { return Emphasis.Of(words...) }

// Badge returns a status. A page draws it with a sign, so that colour is not all that tells it.
func Badge(tone Tone, status string) Span { return Span{Text: status, Tone: tone, isBadge: true} }

// Action returns a hint in two wordings, for only a terminal's user has flags to give:
//
//	Action("give --in RELEASE", "name a release")
func Action(inTerminal, elsewhere string) Span { return Span{Text: elsewhere, inTerminal: inTerminal} }

// commandHint is a remark in brackets that has a flag or a command in it.
var commandHint = regexp.MustCompile(" \\(([^()]* )?(--[a-z]|`reldex )[^()]*\\)")

// Hinted returns a remedy, a caveat or an error's message. Those say what to do in plain words, and in
// brackets how, as in "ingest the release again (see --git-dir)". Only a terminal shows the brackets.
func Hinted(text string) Span { return Action(text, commandHint.ReplaceAllString(text, "")) }

// Abridged returns words of which a shorter form is shown until the reader asks for more.
func Abridged(whole, brief string) Span {
	if brief == whole {
		return Text(whole)
	}
	return Span{Text: whole, brief: brief}
}

// Some returns a list of names. Until the reader asks for more, it shows no more
// than the given number of entries, as in "cli, etcd and 12 more".
func Some(names []string, most int) Span {
	s := Text(strings.Join(names, ", "))
	if len(names) > most {
		s.brief = fmt.Sprint(strings.Join(names[:most-1], ", "), " and ", len(names)-most+1, " more")
	}
	return s
}

// Brief returns the words that are shown until the reader asks for more.
func (s Span) Brief() string { return cmp.Or(s.brief, s.Text) }

// In returns the span in another tone.
func (s Span) In(tone Tone) Span {
	s.Tone = tone
	return s
}

// To returns the span as a link to a page outside.
func (s Span) To(address string) Span {
	s.URL = address
	return s
}

// About returns the span as a link to a topic's page.
func (s Span) About(topic Topic) Span {
	s.Topic = topic
	return s
}

// String returns all the words of the line, with no control characters.
func (l Line) String() string {
	var text strings.Builder
	for _, s := range l {
		text.WriteString(Printable(s.Text))
	}
	return text.String()
}

func (l Line) isEmpty() bool {
	return !slices.ContainsFunc(l, func(s Span) bool { return s.Text != "" || s.inTerminal != "" })
}

// words returns what a writer shows of the span.
func (s Span) words(o Options) string {
	if o.Complete {
		return Printable(s.Text)
	}
	return Printable(s.Brief())
}

// webAddress returns the span's URL if that is a web page's. A feed may state anything.
func (s Span) webAddress() string {
	u, err := url.Parse(s.URL)
	if err != nil || !slices.Contains([]string{"http", "https"}, u.Scheme) {
		return ""
	}
	return u.String()
}
