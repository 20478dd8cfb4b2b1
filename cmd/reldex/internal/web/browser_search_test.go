package web

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/reldex/reldex/testdata/rig"
)

func TestBrowserSearches(t *testing.T) {
	t.Parallel()
	s, b := servedSite(t), newBrowser(t)
	const longName = "cluster-csi-snapshot-controller-operator-for-very-old-tape-libraries"
	tape := rig.NewRepo(s.GitDir + "/github.com/example/" + longName)
	tape.Commit("main", "Start")
	tape.Merge("main", 1, "team/leak", "Leak no reels")
	images := []rig.Component{{Name: "tape", Source: "https://github.com/example/" + longName, Commit: tape.Tip("main")}}
	s.ingest(rig.Payload{Version: "4.10.0", Images: images}.WriteDir(t.TempDir()), "")
	s.ingestFiles(map[string]string{
		"graph/version":                  "1.1.0",
		"graph/channels/stable-4.2.yaml": "name: stable-4.2\nversions: [4.2.0, 4.2.1, 4.2.2]\n",
		"graph/blocked-edges/4.2.1-EarlyPolicies.yaml": "to: 4.2.1\nfrom: .*\nfixedIn: 4.2.2\nname: EarlyPolicies\nurl: https://example.com/risk\n" +
			"message: Pods may start late under network policies.\nmatchingRules: [{type: Always}]\n",
		"ocp-4-2-release-notes.txt": "# Release notes\n\n## RHBA-2025:0002 - Red Hat OpenShift Container Platform 4.2.1 bug fix update\n\nIssued: 5 March 2025\n\n" +
			"### Known issues\n\n* Network policies can delay pods. As a workaround, restart the agent. (OCPBUGS-901)\n",
	})

	// A filter that leaves nothing says what it hides, and can be taken off.
	says(t, "an empty filter", b.open(s.url+"/search?q=netlink&year=1999"), "The filters leave no hit", "Without them, the search gives 1 hit.", "!Nothing in the index", "!No evidence")
	says(t, "without it", b.enters(".filters a"), "Fix a memory leak")

	// Neither a reverted fix nor its revert is good news.
	for words, warning := range map[string]string{"apply+policies": "Reverted by example/network-operator#17", "revert+early+policies": "This is a revert"} {
		b.open(s.url + "/search?q=" + words)
		says(t, words, b.shown("#hit-1"), warning, "!✓")
		b.expects("nothing of it is green", `!document.querySelector("#hit-1 .good")`)
	}

	b.open(s.url + "/search?q=network+policies+pods+4.2.1")
	says(t, "the risk", b.shown("#risks"), "EarlyPolicies", "Some updates to 4.2.1 have this risk. Take 4.2.2")
	says(t, "the known issue", b.shown("#known-issues"), "OCPBUGS-901", "restart the agent")

	b.open(s.url + "/search?q=network+policies")
	rig.Must(t, chromedp.Do(b.ctx, chromedp.Click(chromedp.CSS(".suspects summary")), chromedp.SendKeys(chromedp.CSS(".suspects [name=from]"), "4.2.0")))
	says(t, "the suspects", b.types(".suspects [name=to]", "4.2.1"),
		"Suspects between 4.2.0 and 4.2.1", "leads, not findings", "EarlyPolicies", "Later reverted by example/network-operator#17. Mended in 4.2.2")

	for _, width := range []int64{1280, 360} {
		rig.Must(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(width, 900)))
		says(t, "the facets", b.open(s.url+"/search?q=leak"), longName)
		b.expects("no label is cut, or runs into its count", `[...document.querySelectorAll("#filters a")].every(a => {
			const label = a.querySelector("span"), count = a.querySelector("small").getBoundingClientRect()
			return label.scrollWidth <= label.clientWidth && label.getBoundingClientRect().right <= count.left && count.right <= innerWidth
		})`)
		b.expects("a stream or a year keeps to one line", `[...document.querySelectorAll("#filters .short span")].every(s => s.offsetHeight < 30)`)
	}
}
