package web

import (
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

type homeView struct {
	frame
	*query.State
	Now time.Time
	// From and To are the latest releases of the last two streams that a cluster
	// could follow, as an example of a comparison.
	From, To string
}

func homePage(r *request) (reply, error) {
	state, err := query.Status(r.ix)
	if err != nil {
		return reply{}, err
	}
	view := homeView{frame: frame{Home: true}, State: state, Now: r.now}
	// Newest first within each product and kind of build, which keep their order.
	slices.SortStableFunc(state.Streams, func(a, b query.Stream) int {
		s, t := index.StreamOf(a.Latest.Version), index.StreamOf(b.Latest.Version)
		if sameLine(s, t) {
			return t.Compare(s)
		}
		return s.Compare(t)
	})
	if s := state.Streams; len(s) > 1 && sameLine(index.StreamOf(s[0].Latest.Version), index.StreamOf(s[1].Latest.Version)) {
		view.From, view.To = s[1].Latest.Name, s[0].Latest.Name
	}
	return asPage("home", view)
}

// sameLine reports whether two streams are of one product and kind of build.
func sameLine(s, t index.Stream) bool { return s.Product == t.Product && s.Build == t.Build }

// goPage sends what was typed into the box to the page that answers it.
func goPage(r *request) (reply, error) { return redirect(destination(r.ix, r.text("q"))), nil }

func destination(ix *index.Index, text string) string {
	// A version that is not indexed goes to its page too, which names the nearest.
	isRelease := func(name string) bool {
		_, _, isVersion := index.ParseTag(strings.ToLower(name))
		_, err := query.FindAll(ix, name, "")
		return isVersion || err == nil
	}
	stream := strings.TrimPrefix(strings.ToLower(text), "v")
	words := slices.DeleteFunc(strings.Fields(strings.NewReplacer("...", " ", "..", " ", "->", " ", "→", " ").Replace(text)),
		func(word string) bool { return word == "to" })
	_, isFix := query.KindOf(text)
	switch {
	case text == "":
		return "/"
	case slices.ContainsFunc(ix.Streams(), func(s index.StreamSize) bool { return s.String() == stream }):
		return streamURL(stream)
	case len(words) == 2 && isRelease(words[0]) && isRelease(words[1]):
		return address("/compare", nil, "from", words[0], "to", words[1])
	case len(words) == 1 && isRelease(words[0]): // before isFix: a digest may be either
		return releaseURL(nameOf(ix, words[0], ""))
	case isFix:
		return fixURL(text)
	}
	return address("/search", nil, "q", text)
}

// controllerPage sends a link to one of the release controller's pages to ours.
func controllerPage(r *request) (reply, error) {
	return redirect(address(releaseURL(r.PathValue("release")), nil, "from", r.text("from"))), nil
}
