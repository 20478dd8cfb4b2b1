package web

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/reldex/reldex/testdata/rig"
)

// riskySite adds 4.3.2 and 4.3.3. Updates to 4.3.3 have one risk from 4.3.1, and another from 4.3.2.
func riskySite(t *testing.T) *site {
	s := shippingSite(t)
	for version, previous := range map[string][]string{"4.3.2": {"4.3.1"}, "4.3.3": {"4.3.1", "4.3.2"}} {
		p := s.later(version)
		p.Previous = previous
		s.ingest(p.WriteDir(t.TempDir()), "")
	}
	const risk = "to: 4.3.3\nfrom: 4[.]3[.]%d[+].*\nname: %s\nmessage: Nodes drain slowly.\nurl: https://example.com/1\nmatchingRules: [{type: Always}]\n"
	s.ingestFiles(map[string]string{
		"version":                  "1.1.0",
		"channels/stable-4.3.yaml": "name: stable-4.3\nversions: [4.3.0, 4.3.1, 4.3.2, 4.3.3]\n",
		"blocked-edges/a.yaml":     fmt.Sprintf(risk, 1, "LongJump"),
		"blocked-edges/b.yaml":     fmt.Sprintf(risk, 2, "ShortStep"),
	})
	return s
}

// download fetches the file of the page's first download whose name has some ending.
func (b browser) download(s *site, ending string) string {
	b.t.Helper()
	return s.get(eval[string](b, fmt.Sprintf(`document.querySelector('[download$=%q]').getAttribute("href")`, ending)), http.StatusOK).body
}

func TestBrowserComparisonsHaveTheirOwnRisks(t *testing.T) {
	t.Parallel()
	s, b := riskySite(t), newBrowser(t)
	says(t, "the page", b.open(s.url+"/compare?from=4.3.2&to=4.3.3"), "ShortStep", "!LongJump")
	for _, format := range []string{".md", ".html", ".json"} {
		says(t, format, b.download(s, format), "ShortStep", "!LongJump")
	}
	b.open(s.url + "/compare?from=4.1.0&to=4.1.1")
	says(t, "a title in JSON", b.download(s, ".json"), "Show <b> as text", "!&lt;", `!\u003c`)

	b.open(s.url + "/compare?from=4.1.0&to=4.3.1")
	says(t, "its vulnerabilities", b.download(s, ".md"), "CVE-2025-2222")
	says(t, "the suspects", b.types("#suspects [name=q]", "memory leak"), "Suspects between 4.1.0 and 4.3.1", "node agent")
}

func TestBrowserPlansWithAListOfStops(t *testing.T) {
	t.Parallel()
	s, b := riskySite(t), newBrowser(t)
	b.open(s.url + "/plan?from=4.3.1&to=4.3.3")
	for _, stops := range []string{"4.3.2,4.3.3", "4.3.2 4.3.3", "4.3.2, 4.3.3"} {
		says(t, stops, b.types("[name=versions]", stops), "4.3.1 → 4.3.3", "!No route")
	}
	says(t, "a platform that is none", b.types("[name=platform]", "vmwar"), "vmwar", "Try again")
	b.open(s.url + "/plan?from=4.3.1&to=4.3.3&format=html")
	b.expects("a saved plan keeps its style", `getComputedStyle(document.querySelector(".route")).display == "flex"`)
}

func TestBrowserReadsWhatIsTyped(t *testing.T) {
	t.Parallel()
	s, b := shippingSite(t), newBrowser(t)
	shortDigest := strings.TrimPrefix(s.Payloads[0].Images[0].Digest(), "sha256:")[:12]
	for typed, want := range map[string]string{
		"CVE-2025-2222 in 4.2.0": "In 4.2.0: no",
		"https://issues.redhat.com/browse/OCPBUGS-101?jql=" + url.QueryEscape("project = OCPBUGS"): "Fix a memory leak",
		shortDigest: "A rebuild is another image",
		"101":       "Fix a memory leak",
	} {
		b.open(s.url)
		says(t, typed, b.types(box, typed), want)
	}
	says(t, "the streams", b.enters(`nav [href="/streams"]`), "3 streams")
	says(t, "the releases", b.enters(`.actions [href="/releases"]`), "9 releases")

	b.open(s.url + "/releases/4.2.0/vulnerabilities")
	b.types("[name=image]", "console")
	says(t, "a narrowed heading", b.shown("h1"), "4.2.0, in console: 0 open")
}

func TestBrowserShowsBothSidesOfADispute(t *testing.T) {
	t.Parallel()
	s, b := servedSite(t), newBrowser(t)
	s.ingestFiles(map[string]string{
		"ocp-4-1-release-notes.txt": "# Release notes\n\n## RHBA-2025:0002 - Red Hat OpenShift Container Platform 4.1.1 bug fix update\n\n" +
			"### Bug fixes\n\n* Large packets were lost. (OCPBUGS-152)\n",
	})
	rig.Must(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(360, 740)))
	b.open(s.url + "/fix?q=OCPBUGS-152&in=4.1.1")
	says(t, "the answer", b.shown("#answer.disputed"), "lists it as fixed in 4.1.1", "history lacks", "network-operator#15")
	b.expects("it is neither green nor red", `!document.querySelector("#answer :is(.good, .bad)")`)
	b.expects("the evidence has one left edge on a phone",
		`new Set([...document.querySelectorAll("#verdicts .note")].map(note => note.getBoundingClientRect().left)).size == 1`)
}
