package web

import (
	"errors"
	"html/template"
	"net/http"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/report"
)

type releaseView struct {
	frame
	query.Release
	Payload    *index.Release
	Next       string      // the release after it in its stream
	Comparison *comparison // nil if there is no release before it
	IsPairwise bool        // both ends were named
	Gaps       []query.Gap // of all that the page shows
	Updates    *query.Updates
	Risks      []query.Risk

	// These are set unless it is pairwise.
	Erratum string
	Notes   []query.Note
	RPMs    *index.RPMList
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

	if view.Updates, view.Risks, err = query.UpdatesOf(r.ix, position); err != nil {
		return reply{}, err
	}
	if err := view.addComparison(r); err != nil {
		return reply{}, err
	}
	view.Title, view.Taken = view.Name, r.notesOn(r.text("from"), name)
	if view.IsPairwise {
		view.Title = view.Comparison.FromName + " to " + view.Name
	} else if err := view.addContents(r.ix, position); err != nil {
		return reply{}, err
	}
	return asPage("release", view)
}

// addComparison compares the release with another. If none was named, it does without
// where there is none before it, or there are several.
func (v *releaseView) addComparison(r *request) (err error) {
	v.Comparison, err = compare(r, v.Release)
	switch {
	case err == nil:
		v.Gaps = v.Comparison.gaps
		return nil
	case v.IsPairwise || r.text("image") != "":
		return err
	case errors.Is(err, query.ErrAmbiguous):
		v.Problem = r.problemOf(faultOf(err), "from")
	case !errors.Is(err, query.ErrNotIndexed):
		return err
	}
	state, err := query.Status(r.ix)
	if err != nil {
		return err
	}
	for _, gap := range state.Gaps {
		if slices.Contains(gap.Releases, v.Version) {
			gap.Releases = []string{v.Version}
			v.Gaps = append(v.Gaps, gap)
		}
	}
	return nil
}

// addContents adds what the index knows of the release by itself.
func (v *releaseView) addContents(ix *index.Index, position int) (err error) {
	notes, err := ix.ReleaseNotes(v.Version)
	if err != nil {
		return err
	}
	v.Erratum = index.ErratumID(v.Errata)
	if v.Erratum == "" && notes != nil {
		v.Erratum = notes.Erratum
	}
	if v.Notes, err = query.NotesOfRelease(ix, v.Version); err != nil {
		return err
	}
	v.RPMs, err = ix.RPMs(ix.Releases()[position])
	return err
}

// NotesOf returns the release's known issues, or its other notes.
func (v releaseView) NotesOf(knownIssues bool) []query.Note {
	return slices.DeleteFunc(slices.Clone(v.Notes), func(n query.Note) bool { return n.KnownIssue != knownIssues })
}

// vulnerabilitiesPage lists all that a release still has.
func vulnerabilitiesPage(r *request) (reply, error) {
	name := r.PathValue("release")
	list, err := query.CVEs(r.Context(), r.ix, "", name, query.CVEOptions{Open: true, Images: r.images(), Arch: r.text("arch")})
	if err != nil {
		return reply{}, err
	}
	worded := report.CVEs(list, r.links)
	if r.wantsFile() {
		return r.asFile(worded)
	}
	file := "vulnerabilities-" + list.To.Version
	return asPage("vulnerabilities", struct {
		frame
		Release         query.Release
		Headline, Image string
		Report          template.HTML
		Downloads       []download
	}{
		frame{Title: "Vulnerabilities of " + list.To.Version, Taken: r.notesOn(name)}, list.To, worded.Title.String(), r.text("image"), r.htmlOf(worded),
		append(r.documentDownloads(file), download{"JSON", address("/api/v1/cves", r.only("image"), "to", list.To.Name, "open", "true"), file + ".json"}),
	})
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
