package web

import (
	"html/template"
	"net/url"
	"slices"
	"time"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/query/report"
)

type fleetView struct {
	frame
	Given url.Values
	// Address is that of the clusters that are shown. It is empty if there are none.
	Address   string
	IsUpload  bool
	Downloads []download
	Pictures  []exposurePicture
	Report    template.HTML
}

func (r *request) fleetView() fleetView {
	view := fleetView{frame: frame{Title: "Your clusters"}, Given: r.params, IsUpload: r.kept.find(r.PathValue("upload")) != nil}
	if showsSettings := r.URL.Path == "/fleet" && len(r.clusters) > 0; showsSettings || view.IsUpload {
		view.Address = r.URL.Path
	}
	return view
}

// takeClusters keeps the files that the form has posted, and leads to their fleet.
func takeClusters(r *request) (reply, error) {
	files, err := r.readForm(maxClusterFiles)
	if err != nil {
		return reply{}, err
	}
	if len(files) == 0 {
		return reply{}, invalid("choose the clusters' files")
	}
	return redirect(address("/fleet/clusters/"+r.kept.keep(files), r.only("fix", "platform", "arch"))), nil
}

// fleetPage shows the clusters of an upload, or else those of the settings, or else only the form.
func fleetPage(r *request) (reply, error) {
	view, files := r.fleetView(), r.kept.find(r.PathValue("upload"))
	switch {
	case files == nil && r.PathValue("upload") != "":
		return reply{}, notFound("the server no longer has these files: choose them again")
	case view.Address == "":
		return asPage("fleet", view)
	}
	fleet, err := r.fleet(files...)
	if err != nil {
		return reply{}, err
	}
	if r.wantsFile() {
		return r.fleetFile(fleet)
	}
	d, name := report.Fleet(fleet, r.links), "fleet"
	if len(fleet.Fixes) > 0 {
		name = "exposure"
	}
	at := func(format string) string { return address(r.URL.Path, r.params, "format", format) }
	view.Title, view.Report = d.Title.String(), r.htmlOf(d)
	view.Downloads = append(r.documentDownloads(name), download{"JSON", at("json"), name + ".json"})
	if len(fleet.Fixes) == 0 && len(render.ToMirror(fleet)) > 0 {
		view.Downloads = append(view.Downloads, download{"Image set", at("imageset"), "imageset-config.yaml"})
	}
	for place := range fleet.Fixes {
		if picture := exposureOf(fleet, place); picture != nil {
			view.Pictures = append(view.Pictures, *picture)
		}
	}
	return asPage("fleet", view)
}

// refuseFleet shows a fault in the form. If the files are still kept, they need not be chosen again.
func refuseFleet(r *request, f fault) reply {
	view := r.fleetView()
	view.Problem = &problem{Message: r.problemOf(f, "fix").Message}
	return asRefusal(r, f, "fleet", view)
}

// An exposurePicture has a lane for each cluster, with a band for each time in which it lacked a fix.
type exposurePicture struct {
	Fix      string
	Lanes    []exposureLane
	Released *label // the fix's first release, if it has a date
	Dates    []label
}

type exposureLane struct {
	Name  string
	Bands []exposureBand
}

type exposureBand struct {
	band
	Hint string
}

// exposureOf draws one of a fleet's fixes, or returns nil if no exposure has a date.
func exposureOf(fleet *query.FleetReport, place int) *exposurePicture {
	clusters := slices.DeleteFunc(slices.Clone(fleet.Clusters), func(c query.Cluster) bool { return len(c.Fixes) == 0 })
	var moments []time.Time
	for _, c := range clusters {
		for _, t := range c.Fixes[place].Exposed {
			moments = append(moments, t.From, t.To)
		}
	}
	if moments = slices.DeleteFunc(moments, time.Time.IsZero); len(moments) == 0 {
		return nil
	}
	fix := fleet.Fixes[place]
	var released time.Time
	if fix.First != nil && fix.First.Date != "" {
		released, _ = time.Parse(time.DateOnly, fix.First.Date) // it was written so
		moments = append(moments, released)
	}
	axis := axisAround(moments)
	picture := &exposurePicture{Fix: fix.ID, Dates: axis.dates()}
	if !released.IsZero() {
		picture.Released = &label{X: axis.place(released), Text: fix.First.Release + ", " + fix.First.Date}
	}
	for _, c := range clusters {
		picture.Lanes = append(picture.Lanes, exposureLane{c.Name, exposureBands(c.Fixes[place], axis)})
	}
	return picture
}

// exposureBands draws what has no date as unknown, so that it never looks like a time that is known to be clear, or exposed.
func exposureBands(fix query.ClusterFix, axis axis) (bands []exposureBand) {
	const left, right, stub = 0, 100, 4
	if fix.NoHistory {
		bands = append(bands, exposureBand{band{left, right - stub, "unknown"}, "its past is not known"})
	}
	for _, t := range fix.Exposed {
		drawn, hint := band{axis.place(t.From), axis.place(t.To), "exposed"}, report.ExposedTime(t).Text
		if t.To.IsZero() {
			drawn.To = right
		}
		if fix.NoHistory {
			drawn.From = right - stub
		}
		hasEnd := t.Ongoing || !t.To.IsZero()
		isDated := !t.From.IsZero() && hasEnd
		hasHoleInHistory := !fix.NoHistory && !isDated
		if t.Unknown || hasHoleInHistory {
			drawn.Kind = "unknown"
		}
		bands = append(bands, exposureBand{drawn, hint})
	}
	return bands
}
