package web

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/testdata/rig"
)

// text returns the words of a page's content.
func (s *site) text(path string, status int) string {
	s.t.Helper()
	_, content, _ := strings.Cut(s.get(path, status).body, "<main")
	content = regexp.MustCompile(`</?(a|span|mark)\b[^>]*>`).ReplaceAllString(content, "") // these do not part words
	return strings.Join(strings.Fields(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(content, " "))), " ")
}

func TestTheBox(t *testing.T) {
	s := servedSite(t)
	image := s.Payloads[0].Images[0].Digest()
	for text, want := range map[string]string{
		" ":           "/",
		"ocpbugs-101": "/fix?q=ocpbugs-101",
		"https://github.com/example/web-console/pull/30": fixURL("https://github.com/example/web-console/pull/30"),
		image:               fixURL(image),
		image[:19]:          fixURL(image),
		"sha256:0000000000": fixURL("sha256:0000000000"),
		"4.2.z":             "/streams/4.2",
		"latest":            "/releases/4.3.1",
		"v4.2":              "/streams/4.2",
		"v4.2.1":            "/releases/4.2.1",
		"4.9.9":             "/releases/4.9.9",
		"4.1.2 4.2.0":       "/compare?from=4.1.2&to=4.2.0",
		"4.1.2..4.2.0":      "/compare?from=4.1.2&to=4.2.0",
		"4.1.2 to 4.2.0":    "/compare?from=4.1.2&to=4.2.0",
		"leak in 4.2.0":     "/search?q=leak+in+4.2.0",
		"//example.com/x":   "/search?q=%2F%2Fexample.com%2Fx",
	} {
		if got := s.get("/go?q="+url.QueryEscape(text), http.StatusSeeOther).header.Get("Location"); got != want {
			t.Errorf("%q leads to %s, want %s", text, got, want)
		}
	}
}

func TestPages(t *testing.T) {
	s := servedSite(t)
	for path, phrases := range map[string][]string{
		"/":                                      {"9 releases in 3 streams", "4.3 2 4.3.0 4.3.1", "4.2.2 to 4.3.1", "!missing"},
		"/fix?q=OCPBUGS-102":                     {"4.1 ✓ present first in 4.1.1", "4.2 ✓ present first in 4.2.0-rc.0 (the oldest indexed); first stable 4.2.0", "inherited from"},
		"/fix?q=OCPBUGS-102&in=4.1.0":            {"In 4.1.0: no, its stream got the fix later", "Take 4.1.1", "not yet example/network-operator#12"},
		"/fix?q=OCPBUGS-160&in=4.2.1":            {"In 4.2.1: yes"},
		"/fix?q=OCPBUGS-160&in=4.2.2":            {"In 4.2.2: no, the fix is reverted", "4.2 ✕ reverted first in 4.2.1, reverted in 4.2.2", "reverts #16", "!✓"},
		"/fix?q=OCPBUGS-180":                     {"– unreleased", "in no indexed release", "No evidence of it in 4.1 to 4.2", "!✓"},
		"/fix?q=OCPBUGS-999":                     {"No evidence", "Fixes in RPMs", "!not fixed", "!✓"},
		"/search?q=netlink":                      {"Fix a memory leak", "kept one netlink socket", "✓ 4.1.1", "inherited by 4.3"},
		"/search?q=policies":                     {"4.2 reverted in 4.2.2", "!✓"},
		"/search?q=unheard":                      {"No evidence", "Fixes in RPMs"},
		"/search?q=network&limit=1":              {"Hits 1 to 1", "Next", "!Previous"},
		"/search?q=leak&offset=20":               {"no more hits", "!No evidence"},
		"/streams/4.1":                           {"3 releases", "4.1.1, 2025-03-03: 4 changes", "4.1.2, 2025-03-17: 1 change"},
		"/releases/4.1.0":                        {"No earlier release", "Images (5)"},
		"/releases/4.2.2":                        {"1 change removed on purpose", "Reverted in 4.2.2", "reverted since 4.2.2", "1 change from 4.2.1"},
		"/releases/4.1.1?image=console":          {"old login page", "Correct a link", "!memory leak"},
		"/releases/4.1.1":                        {"4 changes from 4.1.0", "old login page", "memory leak", "Correct a link"},
		"/compare?from=4.1.2&to=4.2.0":           {"1 known fix would be lost", "pod MTU for IPsec", "arrives in 4.2.1", "no known counterpart", "Feature gates (1)"},
		"/compare":                               {"Compare releases"},
		fixURL(s.Payloads[0].Images[0].Digest()): {"A rebuild is another image", "last in 4.1.0"},
	} {
		says(t, path, s.text(path, http.StatusOK), phrases...)
	}
	says(t, "a release that is not indexed", s.text("/releases/4.1.9", http.StatusNotFound), "4.1.2")
	says(t, "words for an id", s.text("/fix?q=mere+words", http.StatusBadRequest), "Search for these words")
	s.get("/releases/4.1.1?image=nonsense", http.StatusNotFound)
}

func TestPagesShowGaps(t *testing.T) {
	s := servedSite(t)
	s.add("4.3.2", "", lost("a"))
	s.add("4.3.3", "", lost("b"))
	// The console's history is hidden in 4.3.4, and has the fix by 4.3.5.
	console := &s.Payloads[len(s.Payloads)-1].Images[0]
	console.Commit = strings.Repeat("c", 40)
	s.add("4.3.4", "")
	says(t, "behind a gap", s.text("/fix?q=OCPBUGS-180&in=4.3.4", http.StatusOK), "4.3 ? unknown", "In 4.3.4: unknown", "!✓")
	console.Commit = s.Console.Tip("release-4.3")
	s.add("4.3.5", "")

	for path, phrases := range map[string][]string{
		"/":                  {"2 gaps in the index", "example/lost"},
		"/releases/4.3.3":    {"This may be incomplete", "example/lost", "To fill in", "0 known fixes would be lost; gaps may hide more"},
		"/streams/4.3":       {"Some releases have gaps", "4.3.5, 2025-05-13: an unknown number of changes"},
		"/fix?q=OCPBUGS-180": {"✓ present first in 4.3.5 (or earlier: a release before it has a gap)", "may be incomplete"},
		"/search?q=sort":     {"4.3.5, after a gap"},
		"/search?q=unheard":  {"could hide a match"},
	} {
		says(t, path, s.text(path, http.StatusOK), phrases...)
	}
}

func TestPartialFix(t *testing.T) {
	s := servedSite(t)
	images := s.Payloads[len(s.Payloads)-1].Images
	images[2].Commit = s.Network.Commit("release-4.3", "Tidy up")
	s.Network.Merge("release-4.3", 40, "team/one", "OCPBUGS-200: Send the new field")
	s.Console.Merge("release-4.3", 41, "team/other", "OCPBUGS-200: Show the new field")
	images[0].Commit = s.Console.Tip("release-4.3")
	s.add("4.3.2", "")
	says(t, "half a fix", s.text("/fix?q=OCPBUGS-200&in=4.3.2", http.StatusOK), "4.3 ◐ partial in part in 4.3.2", "only part", "lacks example/network-operator#40", "!✓")
}

func TestFixInNoIndexedRelease(t *testing.T) {
	s := servedSite(t)
	s.Console.Merge("main", 42, "team/late", "OCPBUGS-210: Remember the zoom")
	s.Payloads[len(s.Payloads)-1].Images[0].Commit = s.Console.Commit("release-4.3", "Tidy up")
	s.add("4.3.2", "")
	says(t, "the fix", s.text("/fix?q=OCPBUGS-210", http.StatusOK), "main – unreleased", "No evidence of it in 4.1 to 4.3", "!✓")
	says(t, "the search", s.text("/search?q=zoom", http.StatusOK), "– main unreleased", "!✓")
}

func TestFoldingPassesOverNoStream(t *testing.T) {
	s := servedSite(t)
	s.add("4.4.0", "")
	s.add("4.6.0", "")
	says(t, "the fix", s.text("/fix?q=OCPBUGS-101", http.StatusOK), "4.3 to 4.4 ✓ present", "4.6 ✓ present", "!to 4.6")
}

func TestLongChangelogsAreCut(t *testing.T) {
	s := servedSite(t)
	for pr := range 1001 {
		s.Console.Commit("release-4.3", fmt.Sprintf("Step (#%d)", 100+pr))
	}
	images := s.Payloads[len(s.Payloads)-1].Images
	images[0].Commit = s.Console.Tip("release-4.3")
	s.add("4.3.2", "")
	says(t, "every component", s.text("/releases/4.3.2", http.StatusOK), "Show all 1,002", "#1100", "!#100 ")
	says(t, "one component", s.text("/releases/4.3.2?image=console", http.StatusOK), "!Show all", "#100 ")
}

// Every link leads somewhere, even where releases share a version. No page or download names a flag.
func TestLinks(t *testing.T) {
	s := servedSite(t)
	s.add("4.3.2", "amd64")
	s.add("4.3.2", "arm64")
	s.add("4.3.3", "arm64")
	says(t, "a shared version", s.get("/releases/4.3.2", http.StatusBadRequest).body, `href="/releases/4.3.2-x86_64"`, `href="/releases/4.3.2-aarch64"`)

	links := regexp.MustCompile(`(?:href|src)="(/[^"#]*)`)
	commandLine := regexp.MustCompile("\\w --[a-z]+|`reldex \\w+")
	queue, seen := []string{"/", "/plan?from=4.1.0&to=4.2.2", "/search?q=network&limit=2", "/fix?q=CVE-2025-2222"}, map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		r := s.get(queue[0], http.StatusOK)
		if r.header.Get("Content-Security-Policy") != securityPolicy {
			t.Errorf("%s has no security policy", queue[0])
		}
		if hint := commandLine.FindString(r.body); hint != "" && r.header.Get("Content-Type") != jsonType {
			t.Errorf("%s tells a reader who has no command line of %q", queue[0], hint)
		}
		for _, link := range links.FindAllStringSubmatch(r.body, -1) {
			if path := html.UnescapeString(link[1]); !seen[path] && r.header.Get("Content-Type") == htmlType {
				seen[path], queue = true, append(queue, path)
			}
		}
	}
	if !seen["/releases/4.3.2-aarch64"] || !seen["/fix?q=OCPBUGS-102"] {
		t.Errorf("the walk reached only %v", seen)
	}
}

func TestEmptyIndex(t *testing.T) {
	s := newSite(t)
	w := must(index.OpenWriter(t.Context(), s.dir, index.WriterOptions{}))
	defer w.Close()
	must(w.Remove(func(index.Summary) bool { return true }))
	rig.Must(t, w.Publish(t.Context()))
	s.serve(Options{})
	says(t, "home", s.text("/", http.StatusOK), "no release yet")
	says(t, "a fix", s.text("/fix?q=OCPBUGS-101", http.StatusOK), "No evidence")
	says(t, "a search", s.text("/search?q=leak", http.StatusOK), "No evidence")
}

func TestErrorsLinkTheirSuggestions(t *testing.T) {
	s := servedSite(t)
	for path, link := range map[string]string{
		"/releases/4.1.9":                               "/releases/4.1.2",
		"/streams/4.9":                                  "/streams/4.2",
		"/compare?from=4.1.9&to=4.2.0":                  "/compare?from=4.1.2&to=4.2.0",
		"/compare?from=4.1.0&to=4.2.9":                  "/compare?from=4.1.0&to=4.2.2",
		"/releases/4.1.1?image=storage":                 "/releases/4.1.1?image=storage-driver",
		"/search?q=leak&stream=9.9":                     "/search?q=leak&stream=4.1",
		"/search?q=leak&image=network":                  "/search?image=network-operator&q=leak",
		"/plan?from=4.1.0&channel=nightly":              "/plan?channel=fast&from=4.1.0",
		"/releases/4.1.0/vulnerabilities?image=storage": "/releases/4.1.0/vulnerabilities?image=storage-driver",
	} {
		says(t, path, must(fetch(http.MethodGet, s.url+path, "")).body, `role="alert"`, `href="`+html.EscapeString(link)+`"`)
	}
}

func TestPagesShowWhatRedHatPublishes(t *testing.T) {
	s := servedSite(t)
	s.ingestFiles(map[string]string{
		"4.1.0.txt": "kernel-5.14.0-1.el9_4.x86_64\n",
		"4.1.1.txt": "kernel-5.14.0-2.el9_4.x86_64\n",
		"ocp-4-1-release-notes.txt": "# Release notes\n\n## RHBA-2025:0002 - Red Hat OpenShift Container Platform 4.1.1 bug fix update\n\nIssued: 5 March 2025\n\n" +
			"### Known issues\n\n* The wizard can freeze. (OCPBUGS-901)\n\n### Bug fixes\n\n* The wizard lost its place. (OCPBUGS-900)\n",
	})
	for path, phrases := range map[string][]string{
		"/releases/4.1.1":             {"RHBA-2025:0002", "Known issues in the release notes (1)", "Fixed bugs in the release notes (1)", "lost its place", "Packages in the operating system (1)", "5.14.0-1.el9_4 → 5.14.0-2.el9_4"},
		"/fix?q=OCPBUGS-900&in=4.1.2": {"In 4.1.2: yes", "lists it as fixed in 4.1.1", "lost its place"},
		"/fix?q=OCPBUGS-901":          {"Known issue in the release notes of 4.1.1", "!✓"},
		"/fix?q=RHBA-2025:0002":       {"The erratum of 4.1.1"},
		"/search?q=wizard+freeze":     {"Known issues", "Known issue in the release notes", "no evidence of a fix"},
		"/search?q=leak+in+4.1.0":     {"In 4.1.0: no", "Take 4.1.1"},
		"/search?q=OCPBUGS-102+4.1.2": {"node agent In 4.1.2: yes"},
	} {
		says(t, path, s.text(path, http.StatusOK), phrases...)
	}
}
