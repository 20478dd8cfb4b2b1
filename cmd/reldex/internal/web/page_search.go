package web

import (
	"cmp"
	"html/template"
	"slices"
	"strconv"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/report"
)

type searchView struct {
	frame
	Heading        string
	Report         template.HTML
	From, To, Arch string
	Filters        []choice // those in force, each with the page without it
	Facets         []facet
	IsCounted      bool // the facets' counts are whole
	First, Last    int  // the ranks of the page's hits; Last is 0 if it has none
	Previous, Next string
	JSON           string
	IsCut          bool // only the start of what was pasted is searched for
}

type facet struct {
	Name    string
	Short   bool // its values are few and short, so all are offered
	Choices []choice
}

// A choice is a link that turns one filter on or, if it is chosen, off.
type choice struct {
	Label, URL string
	Hits       int
	Chosen     bool
}

// facetSize is how many of a facet's commonest values are offered.
const facetSize = 10

func searchFilters() []string {
	return []string{"stream", "repo", "year", "image", "from", "to", "fixed-after", "arch"}
}

func searchPage(r *request) (reply, error) {
	if r.text("q") == "" {
		return redirect("/"), nil
	}
	o, err := r.searchOptions()
	if err != nil {
		return reply{}, err
	}
	o.Facets, o.Limit = true, cmp.Or(o.Limit, 20)
	words, isCut := cutLog(r.text("q"))
	results, err := query.Search(r.Context(), r.ix, words, o)
	if err != nil {
		return reply{}, err
	}
	worded := report.Search(results, report.SearchOptions{Links: r.links, Streams: r.ix.Streams(), Stream: o.Stream})
	view := searchView{
		frame:   frame{Title: brief(words), Box: words, Taken: r.notesOn(o.From, o.To, o.FixedAfter)},
		Heading: worded.Title.String(), Report: r.htmlOf(worded), From: o.From, To: o.To, Arch: o.Arch,
		Facets: r.facets(results.Facets), IsCounted: !results.Facets.Partial,
		JSON: address("/api/v1/search", r.params, "q", words), IsCut: isCut,
	}
	if len(results.Hits) > 0 {
		view.First, view.Last = o.Offset+1, o.Offset+len(results.Hits)
	}
	for _, name := range searchFilters() {
		if value := r.text(name); value != "" {
			view.Filters = append(view.Filters, choice{Label: name + ": " + shortRepo(value), URL: r.refined(name, "")})
			view.Kept = append(view.Kept, field{Name: name, Value: value})
		}
	}
	if o.Offset > 0 {
		view.Previous = r.refined("offset", strconv.Itoa(max(0, o.Offset-o.Limit)))
	}
	if results.More {
		view.Next = r.refined("offset", strconv.Itoa(o.Offset+o.Limit))
	}
	return asPage("search", view)
}

// refined returns the first page of the same search with one parameter changed.
func (r *request) refined(name, value string) string {
	return address("/search", r.params, "offset", "", name, value)
}

// facets returns those that have something to choose.
func (r *request) facets(counts *query.Facets) []facet {
	return slices.DeleteFunc([]facet{
		r.facet("Stream", "stream", counts.Streams, func(a, b query.Count) int { return streamRank(r.ix, b.Value) - streamRank(r.ix, a.Value) }),
		r.facet("Repository", "repo", counts.Repos, func(a, b query.Count) int { return b.Hits - a.Hits }),
		r.facet("Year", "year", counts.Years, func(a, b query.Count) int { return cmp.Compare(b.Value, a.Value) }),
	}, func(f facet) bool { return len(f.Choices) == 0 })
}

func (r *request) facet(name, param string, counts []query.Count, order func(a, b query.Count) int) facet {
	f := facet{Name: name, Short: param != "repo"}
	if !f.Short {
		counts = counts[:min(len(counts), facetSize)]
	}
	for _, c := range slices.SortedStableFunc(slices.Values(counts), order) {
		one := choice{Label: shortRepo(c.Value), URL: r.refined(param, c.Value), Hits: c.Hits, Chosen: r.text(param) == c.Value}
		if one.Chosen {
			one.URL = r.refined(param, "")
		}
		f.Choices = append(f.Choices, one)
	}
	return f
}

// streamRank returns a stream's place among those of the index, or -1.
func streamRank(ix *index.Index, name string) int {
	return slices.IndexFunc(ix.Streams(), func(s index.StreamSize) bool { return s.String() == name })
}
