package web

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/testdata/rig"
)

func TestAPIGivesTheLibrarysAnswers(t *testing.T) {
	s := newSite(t)
	links := render.Links{Jira: "https://jira.example.com"}
	s.serve(Options{Links: links})
	ix, err := index.Open(s.dir)
	rig.Must(t, err)
	defer ix.Close()
	ctx := t.Context()

	sameJSON(s, "/api/v1/which?q=OCPBUGS-101&in=4.1.0", must(query.Which(ctx, ix, "OCPBUGS-101", query.WhichOptions{In: "4.1.0"})))
	sameJSON(s, "/api/v1/which?q=OCPBUGS-999", must(query.Which(ctx, ix, "OCPBUGS-999", query.WhichOptions{})))
	sameJSON(s, "/api/v1/search?q=ocpbugs+network&stream=4.2&limit=1&offset=1&facets=true",
		must(query.Search(ctx, ix, "ocpbugs network", query.SearchOptions{Stream: "4.2", Limit: 1, Offset: 1, Facets: true})))
	sameJSON(s, "/api/v1/missing?from=4.1.2&to=4.2.0", must(query.Missing(ctx, ix, "4.1.2", "4.2.0", query.MissingOptions{})))
	sameJSON(s, "/api/v1/list?stream=4.2", must(query.List(ix, query.ListOptions{Stream: "4.2"})))
	sameJSON(s, "/api/v1/status", must(query.Status(ix)))

	log := must(query.Changelog(ctx, ix, "", "4.1.1", query.ChangelogOptions{Complete: true, Images: []string{"console", "storage-driver"}}))
	var document, markdown strings.Builder
	rig.Must(t, render.JSON(&document, log, links))
	rig.Must(t, render.Markdown(&markdown, log, links))
	for format, want := range map[string]string{"": document.String(), "markdown": markdown.String()} {
		if got := s.get("/api/v1/changelog?to=4.1.1&complete=true&image=console&image=storage-driver&format="+format, http.StatusOK).body; got != want {
			t.Errorf("format %q: got\n%s\nwant\n%s", format, got, want)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sameJSON[T any](s *site, path string, answer T) {
	s.t.Helper()
	if got, want := must(json.Marshal(getJSON[json.RawMessage](s, path))), must(json.Marshal(answer)); string(got) != string(want) {
		s.t.Errorf("%s: got\n%s\nwant\n%s", path, got, want)
	}
}

func TestAPIErrors(t *testing.T) {
	s := servedSite(t)
	s.add("4.3.2", "amd64")
	s.add("4.3.2", "arm64")
	for _, c := range []struct {
		path    string
		status  int
		message string
	}{
		{"/api/v1/which", 400, `"q" is required`},
		{"/api/v1/which?q=mere+words", 400, "use search"},
		{"/api/v1/which?q=OCPBUGS-101&inn=4.1.0", 400, `no parameter "inn"`},
		{"/api/v1/which?q=OCPBUGS-101&in=4.1.0&in=4.1.1", 400, "only once"},
		{"/api/v1/which?q=OCPBUGS-101&in=%zz", 400, "cannot be read"},
		{"/api/v1/which?q=OCPBUGS-101&in=4.1.9", 404, "nearest"},
		{"/api/v1/which?q=OCPBUGS-101&in=4.3.2", 400, "4.3.2-aarch64"},
		{"/api/v1/search?q=leak&limit=-1", 400, "whole number"},
		{"/api/v1/search?q=leak&limit=1001", 400, "limit"},
		{"/api/v1/search?q=leak&stream=9.9", 404, "4.1, 4.2"},
		{"/api/v1/missing?to=4.2.0", 400, `"from" is required`},
		{"/api/v1/changelog?to=4.1.1&complete=1&asPublished=1", 400, "both"},
		{"/api/v1/list?versions=four", 400, "four"},
		{"/api/v2/list", 404, "nothing at"},
	} {
		var f fault
		rig.Must(t, json.Unmarshal([]byte(s.get(c.path, c.status).body), &f))
		if says(t, c.path, f.Message, c.message); f.Status != c.status {
			t.Errorf("%s: the body has status %d", c.path, f.Status)
		}
	}
	if f := faultOf(fmt.Errorf("search: %w", context.DeadlineExceeded)); f.Status != http.StatusGatewayTimeout {
		t.Errorf("a deadline gives %d", f.Status)
	}
}

func TestBatch(t *testing.T) {
	s := servedSite(t)
	post := func(params, list string) response {
		return must(fetch(http.MethodPost, s.url+"/api/v1/which/batch?"+params, list))
	}
	var got batch
	rig.Must(t, json.Unmarshal([]byte(post("in=4.1.1", "\ufeff- ocpbugs-102\r\n\r\nOCPBUGS-180\r\nsha256:abc\r\n").body), &got))
	if len(got.Answers) != 3 {
		t.Fatalf("got %+v", got)
	}
	if a := got.Answers; a[0].Query != "OCPBUGS-102" || a[0].In.Status != query.Present || a[1].In.Status != query.Absent || a[2].Answer != nil {
		t.Errorf("got %+v", a)
	}
	says(t, "a bad subject", got.Answers[2].Error, "64 digits")
	says(t, "a bad release", post("in=4.1.9", "OCPBUGS-1").body, `"status": 404`)
	says(t, "nothing", post("", "\n").body, `"status": 400`)
	says(t, "too many", post("", strings.Repeat("OCPBUGS-1\n", maxSubjects+1)).body, "more than 1000")
}

func TestBugsInfoAndMetrics(t *testing.T) {
	s := shippingSite(t)
	says(t, "bugs", s.get("/api/v1/bugs?to=4.1.1&complete=true&image=console", http.StatusOK).body, "OCPBUGS-140", "!OCPBUGS-102")
	says(t, "info", s.get("/api/v1/info?release=4.1", http.StatusOK).body, `"version": "4.1.2"`, "storage-driver")
	s.get("/api/v1/info?release=4.1.9", http.StatusNotFound)
	says(t, "metrics", s.get("/metrics", http.StatusOK).body, "\nreldex_index_releases 9\n", `reldex_feed_published_timestamp_seconds{feed="go"} 1.738368e+09`,
		`_count{code="404",route="/api/v1/info"} 1`, `_bucket{code="200",route="/api/v1/info",le="+Inf"} 1`)
}
