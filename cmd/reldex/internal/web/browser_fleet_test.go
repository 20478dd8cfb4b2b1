package web

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/reldex/reldex/testdata/rig"
	"github.com/reldex/reldex/testdata/sample"
)

const demoDir = "../../../../testdata/demo"

// fleetSite serves the sample with its update graph, and with some clusters in its settings.
func fleetSite(t *testing.T, clusters ...string) *site {
	s := siteOf(t, sample.WriteShipping(t.TempDir()))
	s.ingest(filepath.Join(filepath.Dir(s.GitDir), "published"), "")
	s.ingest(demoDir+"/published", "")
	s.serve(Options{Clusters: clusters})
	return s
}

func TestBrowserShowsAFleet(t *testing.T) {
	s, b := fleetSite(t), newBrowser(t)
	download := func(ending string) string {
		return s.get(eval[string](b, fmt.Sprintf(`document.querySelector('[download$=%q]').getAttribute("href")`, ending)), http.StatusOK).body
	}
	says(t, "an upload that is gone", b.open(s.url+"/fleet/clusters/OLD"), "choose them again", "Drop or choose")

	b.open(s.url)
	b.enters(`nav a[href="/fleet"]`)
	eval[bool](b, fmt.Sprintf(`{ const dropped = new DataTransfer();
		dropped.items.add(new File([%q], "prod.yaml"));
		dropped.items.add(new File(["hello"], "<img class=planted>.txt"));
		for (let i = 0; i < 20; i++) dropped.items.add(new File(["Server Version: 4.1.0"], "edge-" + i + ".txt"));
		document.querySelector("[type=file]").files = dropped.files; true }`, must(os.ReadFile(demoDir+"/clusters/prod.yaml"))))
	says(t, "the fleet", b.enters(".controls button"), "22 clusters: 21 with a release to take, 1 not judged", "<img class=planted>.txt")
	says(t, "its table", b.shown("#clusters tbody tr:first-child"), "prod", "4.2.1", "4.2.2, with risks")
	says(t, "its CSV", download(".csv"), "edge-19,,4.1.0")
	says(t, "its image set", download(".yaml"), "ImageSetConfiguration", "minVersion: 4.1.2")
	says(t, "its JSON", download(".json"), `"take": "4.2.2"`)

	says(t, "no such fix", b.types("[name=fix]", "hello!"), "hello!", "!Drop or choose")
	says(t, "a fix, with no second upload", b.types("[name=fix]", "OCPBUGS-150"), "2025-03-29 08:00 to 2025-04-12 09:30", "first released: 4.1.2")
	if drawn := eval[int](b, `[...document.querySelectorAll(".lane:first-child .band.exposed")].filter(l => l.getBoundingClientRect().width > 10).length`); drawn != 2 {
		t.Errorf("the picture has %d times of exposure for prod, want 2", drawn)
	}
	says(t, "the auditor's CSV", download(".csv"), "exposed,2025-03-29T08:00:00Z,2025-04-12T09:30:00Z")
	rig.Must(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(360, 740)))
	b.expects("it fits a phone, and a file's name stays text", `document.documentElement.scrollWidth <= 360 && !document.querySelector(".planted")`)

	says(t, "an answer's link", b.enters(`tbody a[href^="/fix"]`), "In 4.2.1: yes")
	eval[bool](b, "history.back(), true")
	b.expects("going back shows the fleet again", `document.querySelector(".exposure") != null`)
}

func TestTheFleetOfTheSettings(t *testing.T) {
	dir := t.TempDir()
	s := fleetSite(t, dir)
	rig.Must(t, os.CopyFS(dir, os.DirFS(demoDir+"/clusters"))) // they are read for each request
	says(t, "the page", s.get("/fleet", http.StatusOK).body, "3 clusters", "!Drop or choose")
	says(t, "the form", s.get("/fleet/upload", http.StatusOK).body, "Drop or choose")
	post := func(params, body string) string {
		return must(fetch(http.MethodPost, s.url+"/api/v1/fleet?"+params, body)).body
	}
	says(t, "the API", post("fix=OCPBUGS-150", ""), `"name": "prod"`, `"to": "2025-04-12T09:30:00Z"`, "!"+filepath.Dir(dir))
	says(t, "a posted table", post("format=csv", "name,version\nother,4.1.0\n"), "other,,4.1.0", "!prod")
}
