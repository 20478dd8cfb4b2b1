package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
)

// Status words the size, the age and the gaps of the index. Its directory may be "", to keep that from the reader.
func Status(s *query.State, dir string, now time.Time) *doc.Document {
	d := doc.New(doc.Strong("Index"), doc.Text(prefixed(" ", dir)))
	var newest doc.Line
	if s.Newest != nil && !s.Newest.Created.IsZero() {
		newest = doc.Line{releaseOf(*s.Newest), doc.Text(", of ", dayAndAge(s.Newest.Created, now))}
	}
	var records []string
	for _, set := range s.Facts {
		records = append(records, set.Name+" ("+humanize.Comma(int64(set.Records))+")")
	}
	d.Add(doc.Facts{
		{Label: "Holds", Value: doc.Line{doc.Text(counted(s.Releases, "release"), " in ", counted(len(s.Streams), "stream"), ", and ", counted(s.Commits, "commit"), " of ", counted(s.Repositories, "repository"))}},
		{Label: "Newest release", Value: newest},
		{Label: "Newest commit", Value: doc.Line{doc.Text(dayAndAge(s.NewestCommit, now))}},
		{Label: "Written", Value: doc.Line{doc.Textf("%s, in format %d, %s", dayAndAge(s.Updated, now), s.Format, humanize.Bytes(uint64(s.Bytes)))}},
		{Label: "Other records", Value: doc.Line{doc.Text(strings.Join(records, ", "))}},
	})
	d.Add(unreadFacts(s.Facts)...)
	if s.Outdated {
		d.Add(notes("Another version's rules made the derived data: derive it again (run `reldex reindex`).")...)
	}
	d.Add(withID(StreamsID, doc.Titled("Streams", Streams(s, now).Blocks...)), withID("feeds", doc.Titled("Feeds", feedTable(s.Feeds, now))))
	for _, end := range s.NotesEnd {
		d.Add(notes("The release notes of " + end.Stream + " end at " + end.Last + ", before its newest release, " + end.Newest + ".")...)
	}
	d.Add(Gaps(s.Gaps))
	return d
}

// Streams words the streams of the index, newest first within each product and kind of build.
func Streams(s *query.State, now time.Time) *doc.Document {
	line := func(stream query.Stream) [2]string {
		of := release.StreamOf(stream.Latest.Version)
		return [2]string{of.Product, of.Build}
	}
	table := doc.Table{Columns: []string{"Stream", "Releases", "Oldest", "Latest", "Created"}}
	for _, streams := range groupBy(s.Streams, line) {
		for _, stream := range slices.Backward(streams) {
			table.Add(doc.Cells(doc.Strong(stream.Name).About(doc.Topic{Stream: stream.Name}), doc.Text(fmt.Sprint(stream.Releases)),
				releaseOf(stream.Oldest), releaseOf(stream.Latest), doc.Text(dayAndAge(stream.Latest.Created, now))))
		}
	}
	d := doc.New(doc.Strong(counted(len(s.Streams), "stream")))
	if d.Add(table); len(s.Streams) == 0 {
		d.Add(doc.P(doc.Text("The index has no release yet. Ingest or import some.")))
	}
	return d
}

func feedTable(feeds []fact.Feed, now time.Time) doc.Table {
	table := doc.Table{Columns: []string{"Feed", "Published", "From"}}
	for _, f := range feeds {
		published := "no date given"
		if !f.Date.IsZero() {
			published = dayAndAge(f.Date, now)
		}
		table.Add(doc.Cells(doc.Text(f.Name), doc.Text(published), doc.Text(f.Source)).WithNotes(doc.Line{doc.Quiet.Of(sentences(f.Credit))}))
	}
	return table
}

// dayAndAge is a day, and how long ago that was. It changes only at midnight UTC, so that a page can be kept until then.
func dayAndAge(then, now time.Time) string {
	const oneDay = 24 * time.Hour
	switch then, now := then.Truncate(oneDay), now.Truncate(oneDay); {
	case then.IsZero():
		return ""
	case then.Equal(now):
		return day(then) + " (today)"
	default:
		return day(then) + " (" + humanize.RelTime(then, now, "ago", "from now") + ")"
	}
}

// Check words what a check of the index found.
func Check(c *query.Checked) *doc.Document {
	d := doc.New(doc.Good.Of("The index is sound."))
	if len(c.Faults) > 0 {
		d.Title = doc.Line{doc.Bad.Of("The index has ", counted(len(c.Faults), "fault"), ".")}
	}
	table := doc.Table{Columns: []string{"Fault"}, Headless: true}
	for _, fault := range c.Faults {
		row := doc.Row{Cells: []doc.Line{{doc.Bad.Of(fault.Subject, ": "), doc.Text(fault.Problem)}}}
		table.Add(row.WithNotes(doc.Line{doc.Hinted("  Remedy: " + fault.Remedy + ".")}))
	}
	if d.Add(table); c.Outdated {
		d.Add(notes("Another version's rules made the derived data, so only its bytes were verified: derive it again (run `reldex reindex`).")...)
	}
	d.Add(unreadFacts(c.Unread)...)
	return d
}

func unreadFacts(sets []index.FactSet) (blocks []doc.Block) {
	for _, set := range sets {
		if set.Unknown {
			blocks = append(blocks, notes("A later reldex wrote "+counted(set.Records, "record")+" of "+set.Name+". This one keeps and exports them, but cannot read them.")...)
		}
	}
	return blocks
}
