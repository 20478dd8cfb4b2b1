package web

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

type route struct {
	pattern string
	answer  func(*request) (reply, error)
	refuse  func(*request, fault) reply
	// A strict route takes no parameter but its params: to pass over a misspelt
	// one would answer a question that was not asked.
	strict    bool
	params    []string
	repeats   string // the one that may be given several times
	immediate bool   // it does not wait for a turn
	volatile  bool   // its replies are never stored
	maxBody   int64  // if it is set, the route takes a body of up to so many bytes, and only by POST
}

func routes() []route {
	page := func(pattern string, answer func(*request) (reply, error)) route {
		return route{pattern: pattern, answer: answer, refuse: refuseAsPage}
	}
	file := func(pattern string, answer func(*request) (reply, error)) route {
		return route{pattern: pattern, answer: answer, refuse: refuseAsText, immediate: true}
	}
	api := func(pattern string, answer func(*request) (reply, error), params ...string) route {
		return route{pattern: pattern, answer: answer, refuse: refuseAsJSON, strict: true, params: params}
	}
	controller := func(pattern string, answer func(*request) (reply, error), params ...string) route {
		return route{pattern: pattern, answer: answer, refuse: refuseAsText, params: params}
	}
	changelog := api("/api/v1/changelog", apiChangelog, "from", "to", "complete", "asPublished", "image", "arch", "format")
	changelog.repeats = "image"
	triage := api("/api/v1/triage", apiTriage, "in", "image", "severity", "status", "column", "arch", "format")
	triage.maxBody, triage.volatile, triage.repeats = maxReportBytes, true, "column"
	batch := api("/api/v1/which/batch", apiBatch, "in", "arch", "image", "all")
	batch.maxBody, batch.volatile = maxListBytes, true
	bugs := api("/api/v1/bugs", apiBugs, "from", "to", "complete", "image", "arch")
	bugs.repeats = "image"
	fleet := api("/api/v1/fleet", apiFleet, "fix", "platform", "arch", "format")
	fleet.maxBody, fleet.volatile, fleet.repeats = maxReportBytes, true, "fix"
	return []route{
		page("/{$}", homePage),
		page("/go", goPage),
		page("/search", searchPage),
		page("/fix", fixPage),
		page("/streams", streamsPage),
		page("/streams/{$}", streamsPage),
		page("/streams/{stream}", streamPage),
		page("/releases", releasesPage),
		page("/releases/{$}", releasesPage),
		page("/releases/{release}", releasePage),
		page("/releases/{release}/vulnerabilities", vulnerabilitiesPage),
		page("/compare", comparePage),
		page("/plan", planPage),
		page("/triage", triageForm),
		{pattern: "/triage/findings", answer: takeReports, refuse: refuseTriage, maxBody: maxReportBytes, volatile: true},
		{pattern: "/triage/findings/{upload}", answer: triagePage, refuse: refuseTriage, volatile: true},
		{pattern: "/fleet", answer: fleetPage, refuse: refuseFleet, volatile: true},
		page("/fleet/upload", fleetPage),
		{pattern: "/fleet/clusters", answer: takeClusters, refuse: refuseFleet, maxBody: maxReportBytes, volatile: true},
		{pattern: "/fleet/clusters/{upload}", answer: fleetPage, refuse: refuseFleet, volatile: true},
		page("/releasetag/{release}", controllerPage),
		page("/releasestream/{stream}/release/{release}", controllerPage),
		file("/assets/style.css", styleSheet),
		file("/assets/pages.js", asset("pages.js", "text/javascript; charset=utf-8")),
		file("/assets/icon.svg", asset("icon.svg", "image/svg+xml")),
		page("/", noSuchRoute),

		api("/api/v1/which", apiWhich, "q", "in", "arch", "image", "all"),
		batch,
		api("/api/v1/cves", apiCVEs, "from", "to", "open", "severity", "image", "arch"),
		api("/api/v1/modules", apiModules, "from", "to", "image", "arch"),
		api("/api/v1/rpms", apiRPMs, "from", "to", "arch"),
		api("/api/v1/search", apiSearch, "q", "stream", "image", "repo", "from", "to", "fixed-after", "year", "arch", "limit", "offset", "facets"),
		api("/api/v1/missing", apiMissing, "from", "to", "image", "backports", "arch"),
		api("/api/v1/plan", apiPlan, "from", "to", "channel", "versions", "platform", "arch"),
		changelog,
		bugs,
		api("/api/v1/info", apiInfo, "release", "arch"),
		triage,
		fleet,
		api("/api/v1/list", apiList, "stream", "versions", "arch"),
		api("/api/v1/status", apiStatus),
		api("/api/v1/openapi.json", apiDescription),
		{pattern: "/api/", answer: noSuchRoute, refuse: refuseAsJSON},
		{pattern: "/healthz", answer: health, refuse: refuseAsText, volatile: true, immediate: true},
		{pattern: "/metrics", answer: metrics, refuse: refuseAsText, volatile: true, immediate: true},

		controller("/changelog", controllerChangelog, "from", "to", "format", "arch"),
		controller("/api/v1/releasestream/{stream}/tags", controllerTags, "phase", "format"),
		controller("/api/v1/releasestream/{stream}/latest", controllerLatest, "in", "prefix", "rel", "format"),
		controller("/api/v1/releasestream/{stream}/release/{tag}", controllerRelease, "from", "format"),
		controller("/api/v1/releasestreams/accepted", controllerAccepted),
		controller("/releasetag/{tag}/json", controllerInfo),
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
