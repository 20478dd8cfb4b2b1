package web

import (
	"html/template"
	"slices"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/report"
)

type homeView struct {
	frame
	Summary, Details template.HTML // the index's status, before its streams and from them on
	// Examples of what can be typed.
	Latest, Earlier *query.Release
}

func homePage(r *request) (reply, error) {
	state, err := query.Status(r.ix)
	if err != nil {
		return reply{}, err
	}
	worded := report.Status(state, "", r.now)
	if r.wantsFile() {
		return r.asFile(worded)
	}
	summary, details := worded.Cut(report.StreamsID)
	view := homeView{frame: frame{Home: true}, Summary: r.htmlOf(summary), Details: r.htmlOf(details)}
	if latest, err := query.Resolve(r.ix, "latest", ""); err == nil {
		view.Latest = &latest.Release
		if at := slices.IndexFunc(state.Streams, func(s query.Stream) bool { return s.Name == latest.Stream }); at > 0 {
			view.Earlier = &state.Streams[at-1].Latest
		}
	}
	return asPage("home", view)
}

func streamsPage(r *request) (reply, error) {
	state, err := query.Status(r.ix)
	if err != nil {
		return reply{}, err
	}
	return r.show(report.Streams(state, r.now), reportView{
		Kicker: "Streams", Buttons: []button{{"Every release", "/releases"}}, Downloads: r.documentDownloads("streams"),
	})
}

func releasesPage(r *request) (reply, error) {
	listing, err := r.list()
	if err != nil {
		return reply{}, err
	}
	slices.Reverse(listing.Releases)
	return r.show(report.List(listing), reportView{Kicker: "Releases", Downloads: r.documentDownloads("releases")})
}

// controllerPage sends a link to one of the release controller's pages to ours.
func controllerPage(r *request) (reply, error) {
	return redirect(address(releaseURL(r.PathValue("release")), nil, "from", r.text("from"))), nil
}
