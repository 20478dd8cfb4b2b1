package web

import (
	"errors"
	"io"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/info"
)

// apiBugs differs from the command's JSON, which is oc's and has no place for gaps.
func apiBugs(r *request) (reply, error) {
	if err := r.require("to"); err != nil {
		return reply{}, err
	}
	o, err := r.changelogOptions()
	if err != nil {
		return reply{}, err
	}
	bugs, err := query.Bugs(r.Context(), r.ix, r.text("from"), r.text("to"), o)
	if err != nil {
		return reply{}, err
	}
	return asJSON(struct {
		Bugs  []string    `json:"bugs"`
		Notes []string    `json:"notes,omitempty"`
		Gaps  []query.Gap `json:"gaps,omitempty"`
	}{append([]string{}, bugs.IDs...), bugs.Notes, bugs.Gaps}, nil)
}

func apiInfo(r *request) (reply, error) {
	if err := r.require("release"); err != nil {
		return reply{}, err
	}
	position, err := query.Find(r.ix, r.text("release"), r.text("arch"))
	if err != nil {
		return reply{}, err
	}
	return r.info(position)
}

// info replies with what `oc adm release info -o json` prints of a release.
func (r *request) info(position int) (reply, error) {
	release, err := r.ix.Release(position)
	if err != nil {
		return reply{}, err
	}
	re, err := written(jsonType, func(w io.Writer) error { return info.Write(w, release, info.Options{Output: "json"}) })
	if errors.Is(err, info.ErrNotHeld) {
		return reply{}, notFound("%v", err)
	}
	return re, err
}
