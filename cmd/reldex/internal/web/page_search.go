package web

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

type searchView struct {
	frame
	*query.Results
	Options        query.SearchOptions
	Found          []hitView
	Groups         []facet
	Filters        []choice // those in force, each with the page without it
	Previous, Next string
	JSON           string
	IsCut          bool // only the start of what was pasted is searched for
}

type hitView struct {
	query.Hit
	Merged time.Time
	Rows   []row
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
	view := searchView{
		frame: frame{Title: brief(words), Box: words, Taken: r.notesOn(o.From, o.To, o.FixedAfter)}, Results: results, Options: o,
		JSON: address("/api/v1/search", r.params, "q", words), IsCut: isCut,
	}
	for _, hit := range results.Hits {
		view.Found = append(view.Found, hitViewOf(r.ix, hit))
	}
	for _, name := range searchFilters() {
		if value := r.text(name); value != "" {
			view.Filters = append(view.Filters, choice{Label: name + ": " + shortRepo(value), URL: r.refined(name, "")})
			view.Kept = append(view.Kept, field{Name: name, Value: value})
		}
	}
	view.Groups = []facet{
		r.facet("Stream", "stream", results.Facets.Streams, func(a, b query.Count) int { return streamRank(r.ix, b.Value) - streamRank(r.ix, a.Value) }),
		r.facet("Repository", "repo", results.Facets.Repos, func(a, b query.Count) int { return b.Hits - a.Hits }),
		r.facet("Year", "year", results.Facets.Years, func(a, b query.Count) int { return cmp.Compare(b.Value, a.Value) }),
	}
	if o.Offset > 0 {
		view.Previous = r.refined("offset", strconv.Itoa(max(0, o.Offset-o.Limit)))
	}
	if results.More {
		view.Next = r.refined("offset", strconv.Itoa(o.Offset+o.Limit))
	}
	return asPage("search", view)
}

func hitViewOf(ix *index.Index, hit query.Hit) hitView {
	view := hitView{Hit: hit, Rows: rowsOf(ix, hit.Streams)}
	if at := slices.IndexFunc(hit.Matches, func(m query.Match) bool { return m.Ref == hit.Ref }); at >= 0 {
		view.Merged = hit.Matches[at].Merged
	}
	// Of a long line, keep the words around those that match.
	const around = 6
	for i, piece := range view.Excerpt {
		if words := strings.Split(piece.Text, " "); !piece.Match && len(words) > 3*around {
			view.Excerpt[i].Text = strings.Join(slices.Replace(words, around, len(words)-around, "…"), " ")
		}
	}
	return view
}

// Reply words how one release stands to the hit.
func (h hitView) Reply() string { return replyOf(&query.Answer{In: h.In}) }

// First returns the rank of the page's first hit.
func (v searchView) First() int { return v.Options.Offset + 1 }

// Last returns the rank of the page's last hit.
func (v searchView) Last() int { return v.Options.Offset + len(v.Hits) }

// refined returns the first page of the same search with one parameter changed.
func (r *request) refined(name, value string) string {
	return address("/search", r.params, "offset", "", name, value)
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
