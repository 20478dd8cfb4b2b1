package published

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/testdata/rig"
)

// ends are the results of Parse.
type ends struct{ From, To *index.Release }

func parse(t *testing.T, text string) ends {
	t.Helper()
	from, to, err := Parse([]byte(text))
	rig.Must(t, err)
	return ends{from, to}
}

func read(t testing.TB, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	rig.Must(t, err)
	return string(text)
}

func same(t *testing.T, form string, want, got ends) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", form, diff)
	}
}

// pasted returns Markdown as it is, and in each way that pasting mangles it.
func pasted(text string) map[string]string {
	paragraphs := strings.Split(text, "\n\n")
	for i, p := range paragraphs {
		paragraphs[i] = strings.ReplaceAll(p, "\n", " ")
	}
	return map[string]string{
		"whole":             text,
		"trimmed":           strings.TrimSpace(text),
		"joined":            strings.ReplaceAll(text, "\n", ""),
		"joined by spaces":  strings.ReplaceAll(text, "\n", " "),
		"joined paragraphs": strings.Join(paragraphs, "\n\n"),
	}
}

// sample is what the Markdown and HTML in testdata state.
func sample() ends {
	const cli, magnet = "https://github.com/acme/cli", "https://git.example.com/acme/magnet"
	a, b, digest := strings.Repeat("a", 40), strings.Repeat("b", 40), "sha256:"+strings.Repeat("d", 64)
	anvil := index.Image{Name: "anvil", Source: "https://github.com/acme/anvil", Commit: a, PullSpec: digest}
	system := index.Image{Name: "os", PullSpec: ":latest"}
	from := &index.Release{
		Summary: index.Summary{Version: "4.90.1", Form: release.FormChangelog},
		Images: []index.Image{
			{Name: "cli", Source: cli, Commit: a}, {Name: "magnet", Source: magnet, Commit: a[:8]},
			{Name: "os"}, {Name: "tools", Source: cli, Commit: a},
		},
	}
	to := &index.Release{
		Summary: index.Summary{
			Version: "4.90.2", Digest: digest, Created: time.Date(2031, 2, 3, 4, 5, 6, 0, time.UTC), Form: release.FormChangelog,
		},
		PromotedFrom: "registry.example.com/ocp/release:4.90.0-0.nightly-2031-02-01-000000",
		Images: []index.Image{
			anvil, {Name: "cli", Source: cli, Commit: b}, {Name: "magnet", Source: magnet, Commit: b[:8]},
			system, {Name: "tools", Source: cli, Commit: b},
		},
		Changelogs: []release.Changelog{{
			From:       "4.90.1",
			Components: []release.Component{{Name: "Acme OS", Version: "9.2-0", From: "9.1-0"}, {Name: "Kubernetes", Version: "1.99.0"}},
			Gates: release.GateTable{
				Columns: []release.GateColumn{{FeatureSet: "Default", Profile: "Hypershift"}, {FeatureSet: "Default", Profile: "SelfManagedHA"}},
				Rows:    []release.GateRow{{GateTests: release.GateTests{Gate: "Warp", Tests: 3}, Status: []string{"Enabled (Changed)", "Disabled (New)"}}},
			},
			New: []index.Image{anvil}, Removed: []string{"rocket"}, Rebuilt: []index.Image{system},
			Ranges: []release.Range{{
				Images: []string{"cli", "tools"}, Source: cli, From: a, To: b, Elided: 4,
				Entries: []index.Entry{
					{Issues: []string{"ACME-1", "ACME-2"}, Title: "Don't pass --force to <nil> in `run` since 4.90.1 ", PR: 7},
					{Issues: []string{"11", "12"}, Title: "a * b ### [x](y) #12 [#9](https://github.com/acme/other/pull/9) * c", PR: 6},
				},
			}, {
				Images: []string{"magnet"}, Source: magnet, From: a[:8], To: b[:8], Entries: []index.Entry{{Title: "Attract", PR: 5}},
			}},
		}},
	}
	return ends{from, to}
}

func TestMarkdown(t *testing.T) {
	for _, file := range []string{"oc.md", "controller.md"} {
		for form, text := range pasted(read(t, "testdata", file)) {
			t.Run(file+" "+form, func(t *testing.T) { same(t, form, sample(), parse(t, text)) })
		}
	}
}

// wrapped breaks each line at a width: at the last space that fits, if spaces is
// set and there is one, and else in the middle of a word.
func wrapped(text string, width int, spaces bool, breakWith string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		for len(line) > width+1 {
			at := strings.LastIndexByte(line[:width], ' ')
			if spaces && at > 0 {
				out.WriteString(line[:at] + breakWith)
				line = line[at+1:]
			} else {
				out.WriteString(line[:width] + "\n")
				line = line[width:]
			}
		}
		out.WriteString(line)
	}
	return out.String()
}

func TestMarkdownAsEditorsSaveIt(t *testing.T) {
	const odd = "a * b ### [x](y) #12 [#9](https://github.com/acme/other/pull/9) * c"
	text, want := strings.Replace(read(t, "testdata", "oc.md"), odd, "Mend a - b", 1), sample()
	text = strings.Replace(text, "4.90.1  [#7]", "4.90.1 [#7]", 1)
	entries := want.To.Changelogs[0].Ranges[0].Entries
	entries[0].Title, entries[1].Title = strings.TrimSpace(entries[0].Title), "Mend a - b"
	forms := map[string]string{
		"dashes":            strings.ReplaceAll(text, "\n* ", "\n- "),
		"padded pluses":     strings.ReplaceAll(text, "\n* ", "\n+   "),
		"at a hyphen":       strings.Replace(text, "[ACME-1]", "[ACME-\n1]", 1),
		"a note":            text + "Questions? Write to us.\n\n* by mail\n",
		"a note, at once":   strings.TrimSpace(text) + "\nThanks\n",
		"a note with title": text + "---\n\n## Support\n\nCall us.",
	}
	for _, width := range []int{72, 80, 100, 120} {
		forms[fmt.Sprint("terminal ", width)] = wrapped(text, width, false, "")
		forms[fmt.Sprint("mail ", width)] = wrapped(text, width, true, "\n")
		forms[fmt.Sprint("fold ", width)] = wrapped(text, width, true, " \n")
		forms[fmt.Sprint("formatter ", width)] = wrapped(text, width, true, "\n  ")
	}
	for form, text := range forms {
		t.Run(form, func(t *testing.T) { same(t, form, want, parse(t, text)) })
	}

	lists, _, _ := strings.Cut(text, "### [cli")
	same(t, "a note below a list", parse(t, lists), parse(t, lists+"That is all.\n"))
	same(t, "a heading of 2019", want, parse(t, strings.Replace(text, "/tree/"+strings.Repeat("b", 40), "", 1)))
}

func TestHTML(t *testing.T) {
	page := read(t, "testdata", "page.html")
	same(t, "page", sample(), parse(t, page))

	fragment := page[strings.Index(page, "<h2>"):strings.LastIndex(page, "<hr>")]
	reply := fmt.Sprintf(`{"name": "4.90.2", "phase": "Ready", "changeLog": %q, "changeLogJson": {"from": {"name": ""}}}`,
		base64.StdEncoding.EncodeToString([]byte(fragment)))
	same(t, "reply", sample(), parse(t, reply))

	if _, _, err := Parse([]byte(fragment)); !errors.Is(err, errNoName) {
		t.Errorf("without the page's heading: %v", err)
	}
}

func TestJSON(t *testing.T) {
	want := sample()
	want.From.Digest, want.From.Created = "sha256:"+strings.Repeat("e", 64), time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC)
	log := &want.To.Changelogs[0]
	log.Ranges[0].Entries[0].Merged = time.Date(2031, 1, 20, 0, 0, 0, 0, time.UTC)
	// JSON has neither counts of tests, nor commits for hosts other than GitHub.
	log.Gates.Rows[0].Tests = 0
	log.Ranges[1].From, log.Ranges[1].To, want.From.Images[1].Commit, want.To.Images[2].Commit = "", "", "", ""

	text := read(t, "testdata", "oc.json")
	same(t, "oc", want, parse(t, text))
	same(t, "reply", want, parse(t, `{"name": "4.90.2", "phase": "Ready", "changeLogJson": `+text+`}`))
}

func TestTitleCannotForgeLines(t *testing.T) {
	const cli = "https://github.com/acme/cli"
	title := "x [#1](" + cli + "/pull/1) * [Full changelog](" + cli + "/compare/a...b) ### Gaps * y"
	got := parse(t, strings.Replace(read(t, "testdata", "oc.md"), "Attract", title, 1))
	want := sample()
	want.To.Changelogs[0].Ranges[1].Entries[0].Title = title
	same(t, "forged", want, got)
}

// Every cut must be named as one, unless it leaves whole lists and sections.
func TestCutOff(t *testing.T) {
	removed := sample().To.Changelogs[0].Removed[0] // half of this name is a name too
	markdown := read(t, "testdata", "oc.md")
	texts := pasted(markdown)
	texts["json"], texts["html"] = read(t, "testdata", "oc.json"), read(t, "testdata", "page.html")
	for form, text := range texts {
		start, end := len("# 4.90."), len(strings.TrimSpace(text))
		switch form {
		case "json":
			start = strings.Index(text, "4.90.1")
		case "html":
			start, end = strings.Index(text, "<a "), strings.LastIndex(text, "<hr>")
		}
		for n := start; n < end; n++ {
			_, _, err := Parse([]byte(text[:n]))
			left := strings.TrimSpace(text[:n])
			lastWord := left[strings.LastIndexByte(left, ' ')+1:]
			whole := strings.HasSuffix(text[:n], "\n\n") || strings.HasPrefix(removed, lastWord) ||
				slices.ContainsFunc([]string{"d`", "latest`", "bb)"}, func(end string) bool { return strings.HasSuffix(left, end) })
			passesForWhole := err == nil && whole && form != "json" && form != "html"
			if !passesForWhole && !errors.Is(err, errCutOff) {
				t.Fatalf("%s, cut after %q: %v", form, text[max(0, n-40):n], err)
			}
		}
	}
}

func TestRefused(t *testing.T) {
	markdown, asJSON := read(t, "testdata", "oc.md"), read(t, "testdata", "oc.json")
	for text, want := range map[string]error{
		"":                                     ErrNotChangelog,
		"# 1.2.3\n\n### Fixed\n\n* A bug\n":    ErrNotChangelog,
		"## Changes from 1.2.3\n\n* A bug\n":   ErrNotChangelog,
		"<html><h2>Changes</h2><ul><li>":       ErrNotChangelog,
		`{"from": "me", "to": "you"}`:          ErrNotChangelog,
		`{"kind": "Pod", "spec": {`:            ErrNotChangelog,
		`{"name": "4.90.2", "phase": "Ready"}`: ErrNotChangelog,

		`{"updatedImages": [{"name": "cli"}]}`:        errNoEnds,
		strings.Replace(asJSON, `"to"`, `"other"`, 1): errNoEnds,

		markdown + "### Gaps\n\n* etcd: no history\n":                      errGaps,
		pasted(markdown + "### Gaps\n\n* etcd: no history\n")["joined"]:    errGaps,
		strings.Replace(asJSON, `"components"`, `"gaps": [{}], "rest"`, 1): errGaps,
	} {
		if _, _, err := Parse([]byte(text)); !errors.Is(err, want) {
			t.Errorf("%.60q: got %v, want %v", text, err, want)
		}
	}
	for _, text := range []string{
		strings.Replace(markdown, "* And 4", "stray text\n* And 4", 1),
		strings.Replace(markdown, "* os ", "* cli ", 1),
		strings.Replace(markdown, "sha256:d", "sha256:", 1),
		strings.Replace(markdown, "### magnet", "", 1),
		asJSON + asJSON,
	} {
		if _, _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("got %v, want damage", err)
		}
	}
}

func TestJoinedChangelogsAreNotMixed(t *testing.T) {
	markdown, page := read(t, "testdata", "oc.md"), read(t, "testdata", "page.html")
	fragment := page[strings.Index(page, "<h2>"):strings.LastIndex(page, "<hr>")]
	texts := []string{page + page, fragment + fragment}
	for _, end := range []string{"### Components", "### FeatureGate", "### New", "### Removed", "### magnet"} {
		first, _, _ := strings.Cut(markdown, end)
		texts = append(texts, pasted(first + markdown)["joined by spaces"])
	}
	for i, text := range texts {
		if _, _, err := Parse([]byte(text)); !errors.Is(err, errJoined) {
			t.Errorf("text %d: %v", i, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, file := range []string{"oc.md", "controller.md", "oc.json", "page.html"} {
		f.Add(read(f, "testdata", file))
	}
	f.Add(pasted(read(f, "testdata", "oc.md"))["joined"])
	f.Fuzz(func(t *testing.T, text string) {
		from, to, err := Parse([]byte(text))
		if err != nil {
			return
		}
		log := to.Changelogs[0]
		if from.Version == "" || to.Version == "" || log.From != from.Version {
			t.Errorf("a changelog from %q joins %q and %q", log.From, from.Version, to.Version)
		}
		for _, row := range log.Gates.Rows {
			if len(row.Status) != len(log.Gates.Columns) {
				t.Errorf("%d statuses in %d columns", len(row.Status), len(log.Gates.Columns))
			}
		}
	})
}
