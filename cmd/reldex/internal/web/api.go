package web

import (
	"cmp"
	"encoding/json"
	"io"

	"sigs.k8s.io/yaml"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

func apiWhich(r *request) (reply, error) { return asJSON(r.which()) }

func apiSearch(r *request) (reply, error) {
	if err := r.require("q"); err != nil {
		return reply{}, err
	}
	o, err := r.searchOptions()
	if err != nil {
		return reply{}, err
	}
	return asJSON(query.Search(r.Context(), r.ix, r.text("q"), o))
}

func apiMissing(r *request) (reply, error) {
	if err := r.require("from", "to"); err != nil {
		return reply{}, err
	}
	narrowed, err := r.changelogOptions()
	backports, flagErr := r.flag("backports")
	if err := cmp.Or(err, flagErr); err != nil {
		return reply{}, err
	}
	o := query.MissingOptions{Arch: narrowed.Arch, Images: narrowed.Images, Backports: backports}
	return asJSON(query.Missing(r.Context(), r.ix, r.text("from"), r.text("to"), o))
}

func apiChangelog(r *request) (reply, error) {
	if err := r.require("to"); err != nil {
		return reply{}, err
	}
	contentType, write := jsonType, render.JSON
	switch format := r.text("format"); format {
	case "", "json":
	case "markdown":
		contentType, write = markdownType, render.Markdown
	default:
		return reply{}, invalid("format %q is unknown: use json or markdown", format)
	}
	o, err := r.changelogOptions()
	if err != nil {
		return reply{}, err
	}
	log, err := query.Changelog(r.Context(), r.ix, r.text("from"), r.text("to"), o)
	if err != nil {
		return reply{}, err
	}
	return written(contentType, func(w io.Writer) error { return write(w, log, r.links) })
}

func apiList(r *request) (reply, error) { return asJSON(r.list()) }

func (r *request) list() (*query.Listing, error) {
	versions, err := release.ParseVersions(r.text("versions"))
	if err != nil {
		return nil, invalid("%v", err)
	}
	return query.List(r.ix, query.ListOptions{Versions: versions, Stream: r.text("stream"), Arch: r.text("arch")})
}

func apiStatus(r *request) (reply, error) { return asJSON(query.Status(r.ix)) }

func apiDescription(*request) (reply, error) {
	source, err := files.ReadFile("assets/openapi.yaml")
	if err != nil {
		return reply{}, err
	}
	document, err := yaml.YAMLToJSON(source)
	return asJSON(json.RawMessage(document), err)
}
