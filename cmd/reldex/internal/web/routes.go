package web

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

// A cost sorts routes into queues, so that a burst of long questions does not
// hold up the short ones.
type cost int

const (
	free  cost = iota // it asks the index next to nothing
	light             // it looks a few things up
	heavy             // it may walk whole histories
	costs
)

type route struct {
	pattern string
	cost    cost
	answer  func(*request) (reply, error)
	refuse  func(*request, fault) reply
	// A strict route takes no parameter but its params: to pass over a misspelt
	// one would answer a question that was not asked.
	strict   bool
	params   []string
	repeats  string // the one that may be given several times
	volatile bool   // its replies are never stored
	maxBody  int64  // if it is set, the route takes a body of up to so many bytes, and only by POST
}

func routes() []route {
	page := func(pattern string, c cost, answer func(*request) (reply, error)) route {
		return route{pattern: pattern, cost: c, answer: answer, refuse: refuseAsPage}
	}
	api := func(pattern string, c cost, answer func(*request) (reply, error), params ...string) route {
		return route{pattern: pattern, cost: c, answer: answer, refuse: refuseAsJSON, strict: true, params: params}
	}
	controller := func(pattern string, c cost, answer func(*request) (reply, error), params ...string) route {
		return route{pattern: pattern, cost: c, answer: answer, refuse: refuseAsText, params: params}
	}
	changelog := api("/api/v1/changelog", heavy, apiChangelog, "from", "to", "complete", "asPublished", "image", "arch", "format")
	changelog.repeats = "image"
	triage := api("/api/v1/triage", heavy, apiTriage, "in", "image", "severity", "status", "column", "arch", "format")
	triage.maxBody, triage.volatile, triage.repeats = maxReportBytes, true, "column"
	batch := api("/api/v1/which/batch", heavy, apiBatch, "in", "arch", "image", "all")
	batch.maxBody, batch.volatile = maxListBytes, true
	bugs := api("/api/v1/bugs", heavy, apiBugs, "from", "to", "complete", "image", "arch")
	bugs.repeats = "image"
	return []route{
		page("/{$}", light, homePage),
		page("/go", light, goPage),
		page("/search", heavy, searchPage),
		page("/fix", light, fixPage),
		page("/streams/{stream}", heavy, streamPage),
		page("/releases/{release}", heavy, releasePage),
		page("/releases/{release}/vulnerabilities", heavy, vulnerabilitiesPage),
		page("/compare", heavy, comparePage),
		page("/compare/download", heavy, comparisonFile),
		page("/plan", heavy, planPage),
		page("/triage", free, triageForm),
		{pattern: "/triage/findings", cost: light, answer: takeReports, refuse: refuseTriage, maxBody: maxReportBytes, volatile: true},
		{pattern: "/triage/findings/{upload}", cost: heavy, answer: triagePage, refuse: refuseTriage, volatile: true},
		page("/releasetag/{release}", free, controllerPage),
		page("/releasestream/{stream}/release/{release}", free, controllerPage),
		page("/assets/style.css", free, styleSheet),
		page("/assets/pages.js", free, asset("pages.js", "text/javascript; charset=utf-8")),
		page("/assets/icon.svg", free, asset("icon.svg", "image/svg+xml")),
		page("/", free, noSuchRoute),

		api("/api/v1/which", light, apiWhich, "q", "in", "arch", "image", "all"),
		batch,
		api("/api/v1/cves", heavy, apiCVEs, "from", "to", "open", "severity", "image", "arch"),
		api("/api/v1/modules", heavy, apiModules, "from", "to", "image", "arch"),
		api("/api/v1/rpms", light, apiRPMs, "from", "to", "arch"),
		api("/api/v1/search", heavy, apiSearch, "q", "stream", "image", "repo", "from", "to", "fixed-after", "year", "arch", "limit", "offset", "facets"),
		api("/api/v1/missing", heavy, apiMissing, "from", "to", "image", "backports", "arch"),
		api("/api/v1/plan", heavy, apiPlan, "from", "to", "channel", "versions", "arch"),
		changelog,
		bugs,
		api("/api/v1/info", light, apiInfo, "release", "arch"),
		triage,
		api("/api/v1/list", light, apiList, "stream", "versions", "arch"),
		api("/api/v1/status", light, apiStatus),
		api("/api/v1/openapi.json", free, apiDescription),
		{pattern: "/api/", answer: noSuchRoute, refuse: refuseAsJSON},
		{pattern: "/healthz", answer: health, refuse: refuseAsText, volatile: true},
		{pattern: "/metrics", answer: metrics, refuse: refuseAsText, volatile: true},

		controller("/changelog", heavy, controllerChangelog, "from", "to", "format", "arch"),
		controller("/api/v1/releasestream/{stream}/tags", light, controllerTags, "phase", "format"),
		controller("/api/v1/releasestream/{stream}/latest", light, controllerLatest, "in", "prefix", "rel", "format"),
		controller("/api/v1/releasestream/{stream}/release/{tag}", heavy, controllerRelease, "from", "format"),
		controller("/api/v1/releasestreams/accepted", light, controllerAccepted),
		controller("/releasetag/{tag}/json", light, controllerInfo),
	}
}

func (ro route) check(params url.Values) error {
	if !ro.strict {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		switch {
		case !slices.Contains(ro.params, name):
			return invalid("there is no parameter %q; this route takes [%s]", name, strings.Join(ro.params, ", "))
		case len(params[name]) > 1 && name != ro.repeats:
			return invalid("parameter %q may be given only once", name)
		}
	}
	return nil
}

func noSuchRoute(r *request) (reply, error) {
	return reply{}, notFound("there is nothing at %s", r.URL.Path)
}

func health(*request) (reply, error) { return content(textType, []byte("ok\n")), nil }
