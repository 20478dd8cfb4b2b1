package web

import (
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/reldex/reldex/testdata/rig"
)

const box = "[role=search] [name=q]"

func TestBrowserTakesWhatPagesShow(t *testing.T) {
	s, b := servedSite(t), newBrowser(t)
	b.open(s.url + "/releases/4.1.1")
	copied := eval[string](b, `{ const fold = document.querySelector("#images"); fold.open = true;
		getSelection().selectAllChildren(fold.querySelector("[data-column=Digest]")); getSelection().toString() }`)
	says(t, "a copied digest", b.types(box, copied), "A rebuild is another image", copied)

	b.open(s.url + fixURL("OCPBUGS-102"))
	says(t, "a pull request's address", b.types(box, eval[string](b, `document.querySelector("#verdicts .name").href`)), "Fix a memory leak")

	log := strings.Repeat(`E0102 10:00:00.1 agent.go:12] "netlink" socket: memory leak {"pod":"a/b"} `, 400)
	eval[bool](b, fmt.Sprintf(`{ const box = document.querySelector(%q); box.focus(); box.select(); document.execCommand("insertText", false, %q) }`, box, log))
	says(t, "a pasted log", b.enters(box), "Only the first 16,000 bytes", "Fix a memory leak")
}

func TestBrowserChecksReleases(t *testing.T) {
	s, b := servedSite(t), newBrowser(t)
	b.open(s.url + fixURL("OCPBUGS-102"))
	for _, stream := range []string{"4.1", "4.1.z"} {
		says(t, stream, b.types("[name=in]", stream), stream+" stands for 4.1.2", "In 4.1.2: yes")
	}
	says(t, "a release that is not indexed", b.types("[name=in]", "4.1.99"), "By stream", `"4.1.99" is not in`)
	says(t, "a suggestion", b.enters("#problem a"), "In 4.1.0: no")

	b.types("[name=in]", "4.1.1")
	eval[bool](b, "history.back(), true")
	b.expects("Back shows the question of its answer", `document.querySelector("#answer").textContent.includes("In 4.1.0") && document.querySelector("[name=in]").value == "4.1.0"`)

	b.open(s.url + "/compare?from=4.1.0&to=4.2.9")
	says(t, "the form of an error", b.types("[aria-invalid]", "4.2.1"), "changes from 4.1.0")
}

func TestBrowserKeepsFilters(t *testing.T) {
	s, b := servedSite(t), newBrowser(t)
	b.open(s.url + "/search?q=leak+retry+snapshots+login")
	rig.Must(t, chromedp.Do(b.ctx, chromedp.Focus(chromedp.CSS(`[href="#filters"]`)), chromedp.KeyEvent(kb.Enter), chromedp.KeyEvent(kb.Tab)))
	b.expects("the filters are two keys away", `document.activeElement.matches("#filters a")`)

	for _, link := range eval[[]string](b, `[...document.querySelectorAll("#filters a")].map(a => a.href + " " + a.querySelector("small").textContent)`) {
		address, offered, _ := strings.Cut(link, " ")
		if listed := strings.Count(s.get(strings.TrimPrefix(address, s.url), http.StatusOK).body, `<section id="hit-`); fmt.Sprint(listed) != offered {
			t.Errorf("%s offers %s hits, and lists %d", address, offered, listed)
		}
	}
	b.enters(`#filters a[href*="stream=4.1"]`)
	says(t, "another search", b.types(box, "memory leak"), "stream: 4.1")
	says(t, "its mark", b.shown(".hits .badge.good"), "4.1.1", "!4.2")
}

func TestBrowserCompares(t *testing.T) {
	s, b := servedSite(t), newBrowser(t)
	b.open(s.url + "/compare?from=4.1.1&to=4.1.0")
	says(t, "reversed", b.shown("main"), "The pair is reversed", "!would be lost", "!0 changes")
	says(t, "swapped", b.enters("#reversed a"), "4 changes from 4.1.0", "!reversed")

	download := func(file string) string {
		return s.get(eval[string](b, fmt.Sprintf(`document.querySelector('[download=%q]').getAttribute("href")`, file)), http.StatusOK).body
	}
	b.open(s.url + "/compare?from=4.1.2&to=4.2.0")
	says(t, "Markdown", download("4.1.2-to-4.2.0.md"), "1 known fix would be lost", "pod MTU", "Changes from 4.1.2")
	says(t, "JSON", download("4.1.2-to-4.2.0.json"), `"fixes"`, "pod MTU", `"changelog"`)
	says(t, "oc's form", download("4.1.2-to-4.2.0-oc.md"), "Changes from 4.1.2", "!pod MTU")

	says(t, "another component", b.open(s.url+"/compare?from=4.1.2&to=4.2.0&image=storage-driver"), "0 known fixes would be lost in storage-driver", "!pod MTU")
	b.open(s.url + "/compare?from=4.1.2&to=4.2.0&image=network-operator")
	says(t, "the component that loses it", b.shown("#losses"), "pod MTU", "!login page")
	says(t, "its download", download("4.1.2-to-4.2.0-network-operator.md"), "lost in network-operator", "pod MTU", "!login page")
}

func TestBrowserOnUnevenIndexes(t *testing.T) {
	s, b := servedSite(t), newBrowser(t)
	unfetched := func(commit string) (images []rig.Component) {
		for i := range 5 {
			images = append(images, rig.Component{Name: fmt.Sprint("lost-", i), Source: fmt.Sprint("https://github.com/example/lost-", i), Commit: strings.Repeat(commit, 40)})
		}
		return images
	}
	s.add("4.0.1", "amd64", unfetched("a")...)
	s.add("4.0.2", "amd64", unfetched("b")...)
	says(t, "the oldest release", b.open(s.url+"/releases/4.0.1"), "5 gaps in the index", "No earlier release")
	page := b.open(s.url + "/releases/4.0.2")
	if says(t, "gaps", page, "5 gaps in the index", "unknown number of changes", "!0 changes"); strings.Count(page, " in the index.") != 1 {
		t.Errorf("the gaps are counted more than once: %s", page)
	}
	b.expects("gaps with one cause are one group, with no commit", `[...document.querySelectorAll("#gaps li")].filter(e => !e.textContent.includes("bbbbbbbb")).length == 1`)
	says(t, "a component with no history", b.open(s.url+"/releases/4.0.2?image=lost-1"), "unknown number of changes", "1 gap in the index")

	s.add("4.3.2", "amd64")
	s.add("4.3.2", "arm64")
	b.open(s.url + "/fix?q=OCPBUGS-101&in=4.3.2")
	says(t, "an architecture", b.enters("#problem a"), "In 4.3.2: yes")
	s.addImage("4.3.3", "arm64")
	s.addImage("4.3.3", "arm64", lost("c"))
	s.add("4.3.4", "arm64")
	says(t, "two builds", b.open(s.url+"/releases/4.3.3"), "4.3.3", "one of")
	says(t, "after two builds", b.open(s.url+"/releases/4.3.4"), "Choose the release to compare it with")
	says(t, "one of them", b.enters("#problem a"), "changes from 4.3.3")

	published := &site{Sample: s.Sample, t: t, dir: filepath.Join(t.TempDir(), "index")}
	changelog := s.get("/api/v1/changelog?to=4.1.1&format=markdown", http.StatusOK).body
	s.GitDir = t.TempDir()
	published.ingestFiles(map[string]string{"4.1.1.md": changelog})
	published.serve(Options{})
	says(t, "a published changelog", b.open(published.url+"/releases/4.1.1"), "From a published changelog", "Fix a memory leak", "as far as a published changelog names them")
	says(t, "its fix", b.enters(`#changelog a[href*="OCPBUGS-102"]`), "present", "4.1.1")
}

func TestBrowserLayouts(t *testing.T) {
	s, b := servedSite(t), newBrowser(t)
	for i, state := range []string{"disabled", "enabled"} {
		p := s.Payloads[len(s.Payloads)-1]
		p.Version, p.Extra = fmt.Sprint("4.20.", i), map[string][]byte{}
		for _, set := range []string{"Default", "DevPreviewNoUpgrade", "OKD", "TechPreviewNoUpgrade"} {
			for _, profile := range []string{"ibm-cloud-managed", "self-managed-high-availability"} {
				p.Extra["0000_50_featureGate-"+profile+set+".yaml"] = fmt.Appendf(nil, "apiVersion: config.openshift.io/v1\nkind: FeatureGate\n"+
					"metadata: {name: cluster, annotations: {include.release.openshift.io/%s: 'true'}}\nspec: {featureSet: %s}\n"+
					"status: {featureGates: [{%s: [{name: ExternalOIDCWithUIDAndExtraClaimMappingsForEveryProvider}]}]}\n", profile, set, state)
			}
		}
		s.ingest(p.WriteDir(t.TempDir()), "")
	}
	b.open(s.url + "/releases/4.20.1")
	b.expects("a gate's four feature sets fit", `{ const fold = document.querySelector("#gates"); fold.open = true;
		fold.innerText.match(/: Enabled/g).length == 4 && fold.scrollWidth <= fold.clientWidth }`)

	rig.Must(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(360, 740)))
	for _, id := range []string{"OCPBUGS-102", "OCPBUGS-160"} {
		b.open(s.url + "/fix?q=" + url.QueryEscape(id))
		b.expects("no label of "+id+" is covered", `{
			const boxes = (selector) => [...document.querySelectorAll(selector)].map(e => e.getBoundingClientRect()).filter(r => r.width > 0);
			const meet = (a, b) => a != b && a.left < b.right && b.left < a.right && a.top + 1 < b.bottom && b.top + 1 < a.bottom;
			const labels = boxes(".mark text"), all = [...labels, ...boxes(".mark g")];
			labels.length > 1 && labels.every(a => a.left >= 0 && a.right <= 360 && !all.some(b => meet(a, b))) }`)
	}
}
