// Package document is the one model of a report, with a writer for each medium.
//
// A report is worded once, as a [Document] of blocks, whose lines are made of spans:
//
//	doc := document.New(document.Strong("4.17.20"), document.Text(": 2 open"))
//	doc.Add(document.Titled("Open", document.Table{Columns: columns, Rows: rows, Brief: 15}))
//	err := doc.Text(os.Stdout, document.Options{})
//
// The writers make text, Markdown, HTML and CSV of any document. They keep its words as
// text in each, so a wording never escapes anything.
package document

import (
	"slices"

	"github.com/dustin/go-humanize"
)

// A Document is a report in words, with nothing in it that belongs to one medium.
type Document struct {
	Title  Line
	Blocks []Block
}

// New starts a document with a title.
func New(title ...Span) *Document { return &Document{Title: title} }

// Add appends blocks, but for those that have nothing in them.
func (d *Document) Add(blocks ...Block) { d.Blocks = append(d.Blocks, filled(blocks)...) }

// Cut parts the document before the section with some ID, so that a page can put a picture there.
// If there is no such section, all of it comes before.
func (d *Document) Cut(id string) (before, after *Document) {
	at := slices.IndexFunc(d.Blocks, func(b Block) bool {
		section, isSection := b.(Section)
		return isSection && section.ID == id
	})
	if at < 0 {
		return d, New()
	}
	return &Document{d.Title, d.Blocks[:at]}, &Document{Blocks: d.Blocks[at:]}
}

// Options are the settings of the writers. The zero value gives a brief document with no colour.
type Options struct {
	// Complete shows every part that is folded or cut short.
	Complete bool
	// CompleteFlag is how a user of the text asks for that, such as "--complete".
	CompleteFlag string
	// NoCommands gives text the words of the other media, for a reader who has no command line.
	NoCommands bool
	// Colour lets text have a terminal's escape sequences.
	Colour bool
	// Pages gives HTML the address of a topic's page. Without it, only links to the outside are written.
	Pages func(Topic) string
}

// A Block is one of the types below. A block with nothing in it is not written,
// so a wording need not ask whether a list is empty.
type Block interface{ isEmpty() bool }

// A Paragraph is one line of prose.
type Paragraph Line

// A Section is a heading and what stands under it. It is empty if its blocks are.
// With no heading, it only sets its blocks apart.
type Section struct {
	Heading Line
	Blocks  []Block
	// ID, if set, lets a page link to the section.
	ID string
	// Folded shows only the heading until the reader asks for more, so the heading should have a count.
	Folded bool
	// Count, if set, follows the heading while the section is folded.
	Count int
}

// A Notice stands out from its document: the answer to a question, or a warning.
type Notice struct {
	Tone   Tone
	Line   Line
	Blocks []Block // its grounds
	ID     string
}

// Facts are a summary, as labels and their values. A fact with no value is not written.
type Facts []Fact

// A Fact is one line of a summary.
type Fact struct {
	Label string
	Value Line
}

// A List has items with bullets.
type List struct {
	Items []Item
	// Brief, if set, is how many items are shown until the reader asks for more.
	Brief int
	// Bare lists have no bullets in text or on a page.
	Bare bool
}

// An Item is an entry of a list, and what is said under it.
type Item struct {
	Line   Line
	Blocks []Block
}

// A Table has a cell for each column in each row.
type Table struct {
	Columns []string
	Rows    []Row
	// Brief, if set, is how many rows are shown until the reader asks for more.
	Brief int
	// Headless tables explain themselves, so text leaves out the names of their columns.
	Headless bool
	// FirstWidth, if set, is the width of the first column in text, so that several tables line up.
	FirstWidth int
	// NamesOnly makes text show only the first cell of each row, several to a line.
	NamesOnly bool
	// Whole, if set, has a page with all of the rows. A page links to that, and does not fold the rest away.
	Whole Topic
	ID    string
}

// A Row is the cells of one entry. Its notes stand under the last cell.
type Row struct {
	Cells []Line
	Notes []Line
}

// Code is text whose lines and spaces matter, such as a command or a query.
type Code string

// A Route is a picture of releases with arrows between them. Only HTML draws it,
// so the document should also name the releases in words.
type Route []Stop

// A Stop is a release on a route.
type Stop struct {
	Name string
	// Hop is the label of the arrow that leads here. The first stop has none.
	Hop Span
}

// P returns a paragraph.
func P(spans ...Span) Paragraph { return spans }

// Titled returns a section with a plain heading.
func Titled(heading string, blocks ...Block) Section {
	return Section{Heading: Line{Text(heading)}, Blocks: blocks}
}

// Add appends an item that is one line.
func (l *List) Add(spans ...Span) { l.Items = append(l.Items, Item{Line: spans}) }

// Add appends a row.
func (t *Table) Add(row Row) { t.Rows = append(t.Rows, row) }

// Cells returns a row with one span in each cell.
func Cells(spans ...Span) (row Row) {
	for _, span := range spans {
		row.Cells = append(row.Cells, Line{span})
	}
	return row
}

// WithNotes returns the row with more notes, but for those that are empty.
func (r Row) WithNotes(notes ...Line) Row {
	r.Notes = slices.DeleteFunc(slices.Concat(r.Notes, notes), Line.isEmpty)
	return r
}

// foldedHeading is what stands for a section that is folded.
func (s Section) foldedHeading() Line {
	if s.Count == 0 {
		return s.Heading
	}
	return append(slices.Clone(s.Heading), Text(" (", humanize.Comma(int64(s.Count)), ")"))
}

func (p Paragraph) isEmpty() bool { return Line(p).isEmpty() }
func (s Section) isEmpty() bool   { return len(filled(s.Blocks)) == 0 }
func (n Notice) isEmpty() bool    { return n.Line.isEmpty() }
func (f Facts) isEmpty() bool     { return len(f.filled()) == 0 }
func (l List) isEmpty() bool      { return len(l.Items) == 0 }
func (t Table) isEmpty() bool     { return len(t.Rows) == 0 }
func (c Code) isEmpty() bool      { return c == "" }
func (r Route) isEmpty() bool     { return len(r) == 0 }

func filled(blocks []Block) []Block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b Block) bool { return b == nil || b.isEmpty() })
}

func (f Facts) filled() Facts {
	return slices.DeleteFunc(slices.Clone(f), func(fact Fact) bool { return fact.Value.isEmpty() })
}

// cut parts the entries of a list or a table into those that are shown at first, and the rest.
func cut[Entry any](entries []Entry, brief int, o Options) (shown, rest []Entry) {
	if o.Complete || brief == 0 || len(entries) <= brief {
		return entries, nil
	}
	return entries[:brief], entries[brief:]
}
