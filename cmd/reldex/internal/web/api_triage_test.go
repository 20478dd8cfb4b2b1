package web

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/reldex/reldex/testdata/rig"
)

func TestTriageTakesAPostedReport(t *testing.T) {
	s := servedSite(t)
	post := func(report string) response {
		return must(fetch(http.MethodPost, s.url+"/api/v1/triage?in=4.2.0&format=csv", report))
	}
	says(t, "a report", post("CVE,Image\nCVE-2025-1111,console\n").body, "CVE-2025-1111,console,fixed,commit")
	says(t, "no report", post("hello").body, `"status": 400`, "SARIF or CycloneDX")
	if allowed := s.get("/api/v1/triage", http.StatusMethodNotAllowed).header.Get("Allow"); allowed != "POST" {
		t.Errorf("it allows %q", allowed)
	}

	// A body whose length is not announced is cut off at the limit.
	endless := io.MultiReader(strings.NewReader(strings.Repeat(" ", maxReportBytes+1)))
	reply, err := http.Post(s.url+"/api/v1/triage", "text/csv", endless)
	rig.Must(t, err)
	defer reply.Body.Close()
	says(t, "too much", string(must(io.ReadAll(reply.Body))), `"status": 413`, "64 MiB")
}
