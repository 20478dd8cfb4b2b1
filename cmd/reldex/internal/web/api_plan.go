package web

import (
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
)

func apiPlan(r *request) (reply, error) { return asJSON(r.plan()) }

func (r *request) plan() (*query.Upgrade, error) {
	if err := r.require("from"); err != nil {
		return nil, err
	}
	versions, err := release.ParseVersions(r.text("versions"))
	if err != nil {
		return nil, invalid("%v", err)
	}
	o := query.PlanOptions{Channel: r.text("channel"), Versions: versions, Platform: r.text("platform"), Arch: r.text("arch")}
	return query.Plan(r.Context(), r.ix, r.text("from"), r.text("to"), o)
}
