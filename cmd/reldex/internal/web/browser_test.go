package web

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/reldex/reldex/testdata/rig"
)

// A browser is a tab of headless Chromium that can reach nothing but loopback.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	t.Helper()
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(rig.Program(t, "chromium")), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun,
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	}
	for _, name := range []string{"quic", "background-networking", "component-update", "sync", "dev-shm-usage"} {
		options = append(options, chromedp.Flag("disable-"+name, true))
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := browser{t, ctx}
	rig.Must(t, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 900)))
	return b
}

// goes does something that loads a page, and returns the page's text.
func (b browser) goes(steps ...chromedp.Action[chromedp.Void]) string {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, steps...)
	rig.Must(b.t, err)
	return eval[string](b, "document.body.textContent")
}

// enters presses Enter on an element.
func (b browser) enters(selector string) string {
	b.t.Helper()
	return b.goes(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(kb.Enter))
}

// open loads a page, and returns its text.
func (b browser) open(address string) string {
	b.t.Helper()
	return b.goes(chromedp.Navigate(address))
}

// types replaces a field's text, presses Enter, and returns the next page's text.
func (b browser) types(selector, text string) string {
	b.t.Helper()
	eval[string](b, fmt.Sprintf("document.querySelector(%q).value = %q", selector, text))
	return b.enters(selector)
}

// shown returns the text of the elements that a selector finds, and that can be seen.
func (b browser) shown(selector string) string {
	b.t.Helper()
	return eval[string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText).join("\n")`, selector))
}

// expects waits until an expression is true.
func (b browser) expects(what, expression string) {
	b.t.Helper()
	for range 200 {
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](expression)); holds { // it fails while a page loads
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	b.t.Errorf("not so: %s", what)
}

func eval[T any](b browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	rig.Must(b.t, err)
	return value
}

func TestBrowserFromHomeToChangelog(t *testing.T) {
	s := servedSite(t)
	b := newBrowser(t)
	must(chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}))

	says(t, "home", b.goes(chromedp.Navigate(s.url)), "Which release has the fix?")
	b.goes(chromedp.SendKeys(chromedp.CSS("[name=q]"), "memory leaks"+kb.Enter))
	says(t, "the highlights", eval[string](b, `[...document.querySelectorAll("h2 mark")].map(m => m.textContent).join()`), "memory,leak")
	says(t, "with a facet", b.enters(`.facets a[href*="stream=4.1"]`), "stream: 4.1", "node agent")

	says(t, "the fix", b.enters("#hit-1 h2 a"), "backport of #11", "OCPBUGS-102")
	if drawn := eval[int](b, `[...document.querySelectorAll(".lane circle.present")].filter(c => c.getBoundingClientRect().width > 0).length`); drawn != 3 {
		t.Errorf("the picture marks %d first releases, want 3", drawn)
	}
	says(t, "in a release", b.goes(chromedp.SendKeys(chromedp.CSS("[name=in]"), "4.1.0"+kb.Enter)), "In 4.1.0: no, its stream got the fix later")

	says(t, "the changelog", b.enters(`#verdicts a[href="/releases/4.1.1"]`), "changes from 4.1.0", "Fix a memory leak", "Show <b> as text")
	rig.Must(t, chromedp.Do(b.ctx, chromedp.SendKeys(chromedp.CSS("[name=image]"), "storage")))
	says(t, "one component", b.enters(".controls button"), "Retry detach", "!Fix a memory leak")
	download := eval[string](b, `document.querySelector('[download="4.1.0-to-4.1.1-storage-driver.md"]').getAttribute("href")`)
	says(t, "its Markdown", s.get(download, 200).body, "# 4.1.0 to 4.1.1, in storage-driver", "Retry detach", "!memory leak")
}

func TestBrowserKeepsHostileTextAsText(t *testing.T) {
	const (
		markup = `"><img class=planted src=x onerror=alert(1)></title></svg><script class=planted>alert(1)</script>`
		branch = `<i/class=planted>"'`
		script = "javascript:alert(1)//github.com/example/x"
	)
	s := servedSite(t)
	repo := rig.NewRepo(s.GitDir + "/github.com/example/hostile")
	for i, version := range []string{"4.5.0", "4.5.1"} {
		if repo.Commit("main", "Prepare"); i == 1 {
			repo.Merge("main", 7, "team/"+branch, "OCPBUGS-666: trouble "+markup, rig.Object{Message: "Say more\n\nneedle " + markup})
			repo.Set(branch, repo.Tip("main"))
			repo.Merge(branch, 8, "team/cherry-pick-7-to-"+branch, "OCPBUGS-667: "+script)
		}
		commit := strings.Repeat("ab"[i:i+1], 40)
		s.ingest(rig.Payload{Version: version, Created: repo.Clock, Errata: script, Images: []rig.Component{
			{Name: "hostile", Source: "https://github.com/example/hostile", Commit: repo.Tip([]string{"main", branch}[i])},
			{Name: "scripted", Source: script, Commit: commit},
			{Name: "marked", Source: "https://github.com/example/" + markup, Commit: commit},
			{Name: "new-" + version, Source: script, Commit: markup},
		}}.WriteDir(t.TempDir()), "")
	}
	scripted := rig.Component{Name: "scripted", Source: script, Commit: strings.Repeat("b", 40)}

	b := newBrowser(t)
	rig.Must(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(360, 740)))
	for path, text := range map[string]string{
		"/":                                          "javascript:",
		"/search?q=trouble":                          markup,
		"/search?q=needle":                           "needle",
		"/search?q=" + url.QueryEscape(markup):       markup,
		"/fix?q=OCPBUGS-666":                         markup,
		"/fix?q=OCPBUGS-667":                         script,
		fixURL(scripted.Digest()):                    "scripted",
		fixURL(markup):                               "planted",
		"/streams/4.5":                               "4.5.1",
		"/releases/4.5.1":                            markup,
		releaseURL(markup):                           "planted",
		"/plan?from=4.5.0&to=4.5.1":                  "4.5.1",
		"/plan?from=" + url.QueryEscape(markup):      "planted",
		"/triage?in=" + url.QueryEscape(markup):      "Triage",
		"/releases/4.5.1/vulnerabilities":            "4.5.1",
		"/compare?from=4.5.1&to=4.5.0":               markup,
		"/compare?from=" + url.QueryEscape(markup):   "Compare",
		"/changelog?from=4.5.0&to=4.5.1&format=html": markup,
	} {
		says(t, path, b.goes(chromedp.Navigate(s.url+path)), text)
		faults := eval[[]string](b, `[
			...[...document.querySelectorAll(".planted, script:not([src='/assets/pages.js']), body style, [style], [onerror]")].map(e => e.outerHTML),
			...[...document.querySelectorAll("a[href]")].map(a => a.getAttribute("href")).filter(h => !/^(https?:\/\/|\/(?!\/)|#(?!Zgotmpl))/.test(h)),
			...performance.getEntriesByType("resource").map(r => r.name).filter(n => !n.startsWith(location.origin + "/assets/")),
			...getComputedStyle(document.body).marginTop == "0px" ? [] : ["it has no style"],
			...document.documentElement.scrollWidth <= 360 ? [] : ["it is wider than a phone"],
		]`)
		if len(faults) > 0 {
			t.Errorf("%s: %q", path, faults)
		}
	}

	// Were markup to get through, the policy would keep it from running.
	if eval[bool](b, `{ const s = document.createElement("script"); s.textContent = "window.ran = true"; document.body.append(s); window.ran === true }`) {
		t.Error("an inline script ran")
	}
}
