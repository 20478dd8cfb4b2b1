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
