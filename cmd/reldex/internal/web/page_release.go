package web

import (
	"errors"
	"net/http"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

type releaseView struct {
	frame
	query.Release
	Payload    *index.Release
	Next       string      // the release after it in its stream
	Comparison *comparison // nil if there is no release before it
	IsPairwise bool        // both ends were named
}

// releasePage shows a release, against the one before it unless another is named.
func releasePage(r *request) (reply, error) { return showRelease(r, r.PathValue("release")) }

// comparePage shows what changed from one release to another.
func comparePage(r *request) (reply, error) {
	if r.text("to") == "" {
		return asPage("compare", struct {
			frame
			From string
		}{frame{Title: "Compare releases"}, r.text("from")})
	}
	return showRelease(r, r.text("to"))
}

func showRelease(r *request, name string) (reply, error) {
	fits, err := query.FindAll(r.ix, name, r.text("arch"))
	if err != nil {
		return reply{}, err
	}
	if len(fits) > 1 {
		return offerReleases(r, name, fits)
	}
	position := fits[0]
	view := releaseView{Release: query.Describe(r.ix, position), IsPairwise: r.text("from") != ""}
	if view.Payload, err = r.ix.Release(position); err != nil {
		return reply{}, err
	}
	releases, first := releasesOf(r.ix, view.Stream)
	for i := position - first + 1; i < len(releases) && view.Next == ""; i++ {
		sameArch := releases[i].Arch == view.Arch || releases[i].Arch == "" || view.Arch == ""
		if sameArch && releases[i].Version != view.Version {
			view.Next = query.Describe(r.ix, first+i).Name
		}
	}

	// With no other release or image named, all that can be lacking is an earlier release.
	view.Comparison, err = compare(r, view.Release)
	isOldest := errors.Is(err, query.ErrNotIndexed) && !view.IsPairwise && r.text("image") == ""
	if err != nil && !isOldest {
		return reply{}, err
	}
	view.Title = view.Name
	if view.IsPairwise {
		view.Title = view.Comparison.FromName + " to " + view.Name
	}
	return asPage("release", view)
}

// offerReleases asks which of several releases a name means.
func offerReleases(r *request, name string, fits []int) (reply, error) {
	type option struct {
		query.Release
		URL string
	}
	var options []option
	for _, position := range fits {
		release := query.Describe(r.ix, position)
		options = append(options, option{release, address(releaseURL(release.Name), r.params, "to", "")})
	}
	re, err := asPage("choose", struct {
		frame
		Options []option
	}{frame{Title: name}, options})
	re.status = http.StatusBadRequest
	return re, err
}
