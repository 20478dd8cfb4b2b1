package web

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/query/report"
)

// These limit one question about a fleet.
const maxClusterFiles, maxClusters, maxFixes = 500, 10_000, 10

// fleet answers for the clusters of some files or, given none, for those of the settings.
func (r *request) fleet(files ...uploadedFile) (*query.FleetReport, error) {
	var clusters []ingest.Cluster
	for _, file := range files {
		if clusters = append(clusters, ingest.ParseClusters(r.Context(), file.name, file.content)...); len(clusters) > maxClusters {
			return nil, invalid("the files have more than the limit of %d clusters", maxClusters)
		}
	}
	if len(files) == 0 {
		clusters = r.siteClusters()
	}
	fixes := strings.Fields(strings.ReplaceAll(strings.Join(r.params["fix"], " "), ",", " "))
	if len(fixes) > maxFixes {
		return nil, invalid("ask about at most %d fixes at once", maxFixes)
	}
	format := r.text("format")
	isAPIsDefault := format == "" && strings.HasPrefix(r.URL.Path, "/api/")
	isJSON := format == "json" || isAPIsDefault
	showsOnlyFixes := len(fixes) > 0 && !isJSON
	return query.Fleet(r.Context(), r.ix, clusters, query.FleetOptions{
		Fixes: fixes, OnlyFixes: format == "imageset" || showsOnlyFixes, Platform: r.text("platform"), Arch: r.text("arch"),
	})
}

// siteClusters reads the settings' clusters anew, and keeps the server's directories out of their sources.
func (r *request) siteClusters() (all []ingest.Cluster) {
	for _, name := range r.clusters {
		for _, c := range ingest.ReadClusters(r.Context(), []string{name}, nil) {
			c.Source = strings.TrimPrefix(c.Source, filepath.Dir(name)+string(filepath.Separator))
			all = append(all, c)
		}
	}
	return all
}

func apiFleet(r *request) (reply, error) {
	var files []uploadedFile
	if len(r.body) > 0 {
		files = append(files, uploadedFile{"-", r.body})
	} else if len(r.clusters) == 0 {
		return reply{}, invalid("post the clusters' file, for the server's settings name none")
	}
	fleet, err := r.fleet(files...)
	if err != nil {
		return reply{}, err
	}
	return r.fleetFile(fleet)
}

// fleetFile replies with a fleet in the format that the request names.
func (r *request) fleetFile(fleet *query.FleetReport) (reply, error) {
	switch format := r.text("format"); format {
	case "", "json":
		return asJSON(fleet, nil)
	case "csv":
		return written(csvType, func(w io.Writer) error { return render.FleetCSV(w, fleet) })
	case "imageset":
		return written(textType, func(w io.Writer) error { return render.FleetImageSet(w, fleet) })
	case "markdown", "html":
		return r.asFile(report.Fleet(fleet, r.links))
	default:
		return reply{}, invalid("format %q is unknown: use json, csv, markdown, html or imageset", format)
	}
}
