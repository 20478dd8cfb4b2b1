package web

import (
	"fmt"
	"net/http"
	"testing"
)

func TestBrowserShowsAVulnerability(t *testing.T) {
	s, b := shippingSite(t), newBrowser(t)
	b.open(s.url)
	says(t, "the feeds", b.shown("#feeds"), "go", "2025-02-01")
	says(t, "its page", b.types(box, "cve-2025-2222"), "Vulnerability", "Endless loop", "Also GO-2025-2222")
	says(t, "its grid", b.shown("#grid tbody"), "network-operator", "affected", "storage-driver", "fixed", "from ")
	b.enters(`#grid a.good[href*="storage-driver"]`)
	says(t, "its answer", b.shown("#answer"), ": yes", "for storage-driver alone")
	says(t, "the evidence", b.shown("#evidence"), "example.com/net v1.6.0", "!network-operator")

	b.types(box, "example.com/net@v1.6.0")
	says(t, "a package", b.shown("#grid tbody"), "has it", "older", "!fixed")

	b.open(s.url + "/releases/4.1.0")
	says(t, "what is open", b.enters(`[href$="/vulnerabilities"]`), "4.1.0: 1 open", "Endless loop", "storage-driver")
	b.open(s.url + "/compare?from=4.1.0&to=4.3.1")
	says(t, "what is closed", b.shown("#vulnerabilities"), "closed in some images only", "CVE-2025-2222")
}

func TestBrowserPlans(t *testing.T) {
	s, b := servedSite(t), newBrowser(t)
	p := s.later("4.3.2")
	p.Previous = []string{"4.3.1"}
	s.ingest(p.WriteDir(t.TempDir()), "")
	s.ingestFiles(map[string]string{
		"version":                  "1.1.0",
		"channels/stable-4.3.yaml": "name: stable-4.3\nversions: [4.3.0, 4.3.1, 4.3.2]\n",
		"blocked-edges/4.3.2.yaml": "to: 4.3.2\nfrom: .*\nname: SlowDrain\nmessage: Nodes drain <b>slowly</b>.\nurl: https://example.com/1\nmatchingRules: [{type: Always}]\n",
	})
	says(t, "a release's risks", b.open(s.url+"/releases/4.3.2"), "1 known risk of some updates to 4.3.2", "Nodes drain <b>slowly</b>")
	says(t, "a risk's name", b.types(box, "slowdrain"), "Nodes drain", "not declared", "It applies to every cluster")
	b.enters(`nav [href="/plan"]`)
	says(t, "the plan", b.types("[name=from]", "4.3.1"), "Upgrade plan: 4.3.1 to 4.3.2", "SlowDrain", "It applies to every cluster")
	says(t, "the hop", b.shown(".route .bad"), "1 known risk")
	for _, format := range []string{".md", ".html", ".json"} {
		address := eval[string](b, fmt.Sprintf(`document.querySelector('[download$=%q]').getAttribute("href")`, format))
		says(t, format, s.get(address, http.StatusOK).body, "SlowDrain")
	}
}
