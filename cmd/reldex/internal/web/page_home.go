package web

import (
	"slices"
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

// controllerPage sends a link to one of the release controller's pages to ours.
func controllerPage(r *request) (reply, error) {
	return redirect(address(releaseURL(r.PathValue("release")), nil, "from", r.text("from"))), nil
}
