package notes_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/ingest/internal/notes"
)

func heading(erratum, version string) string {
	return "## " + erratum + " - Red Hat OpenShift Container Platform " + version + " bug fix update\n\nIssued: 5 March 2025\n\n"
}

func fixed(bug string) string { return "### Bug fixes\n\n* It broke. (OCPBUGS-" + bug + ")\n\n" }

func releaseOf(erratum string) string { return map[string]string{"RHBA-2025:0009": "4.7.9"}[erratum] }

// outline gives each note as its release, "fixed" or "known", and its bugs.
func outline(releases []fact.ReleaseNotes) string {
	var lines []string
	for _, r := range releases {
		for _, n := range r.Notes {
			lines = append(lines, fmt.Sprint(n.Release, map[bool]string{false: " fixed ", true: " known "}[n.Known], n.Bugs))
		}
	}
	return strings.Join(lines, "; ")
}

func TestParse(t *testing.T) {
	for _, c := range []struct {
		name, text, want string
		skipped          int
	}{
		{"the first release's lists, with areas",
			"# New features\n* Shiny. (OCPBUGS-1)\n# Bug fixes\n## Node\n* A. (OCPBUGS-2)\n# Technology Preview\n* B. (OCPBUGS-3)\n# Known issues\n* C. (BZ#1917280)\n",
			"4.7.0 fixed [OCPBUGS-2]; 4.7.0 known [1917280]", 0},
		{"a release's lists, at any level",
			heading("RHBA-2025:0002", "4.7.2") + "## Known issue\n* A. (OCPBUGS-1)\n## Fixed Issues\n* B. (OCPBUGS-2).\n* No id.\n### Updating\n* C. (OCPBUGS-3)\n",
			"4.7.2 known [OCPBUGS-1]; 4.7.2 fixed [OCPBUGS-2]; 4.7.2 fixed []", 0},
		{"ids that are the item's, and one that is only mentioned",
			"# Bug fixes\n* The fix of OCPBUGS-9 (OCPBUGS-9) broke it. (OCPBUGS-1, RHEL-2) and (OOCPBUGS-3)\n* B.\n\nMore.\n\nOCPBUGS-4\n",
			"4.7.0 fixed [OCPBUGS-1 RHEL-2 OCPBUGS-3]; 4.7.0 fixed [OCPBUGS-4]", 0},
		{"code and lists within an item",
			"# Bug fixes\n* With:\n```yaml\n# ...\n* x\n```\nit broke these:\n* one\n* two\n(OCPBUGS-1)\n* B. (OCPBUGS-2)\n",
			"4.7.0 fixed [OCPBUGS-1]; 4.7.0 fixed [OCPBUGS-2]", 0},
		{"an attribute for the stream", heading("RHBA-2025:0003", "{product-version}.3") + fixed("1"), "4.7.3 fixed [OCPBUGS-1]", 0},
		{"another stream, settled by the erratum", heading("RHBA-2025:0009", "4.6.8") + fixed("1"), "4.7.9 fixed [OCPBUGS-1]", 0},
		{"another stream, settled by the text",
			heading("RHBA-2025:0004", "4.6.4") + "```\n$ oc adm release info 4.7.4 --pullspecs\n```\n" + fixed("1"), "4.7.4 fixed [OCPBUGS-1]", 0},
		{"another stream, and nothing to settle it", heading("RHBA-2025:0004", "4.6.4") + fixed("1"), "", 1},
		{"two headings with one version",
			heading("RHBA-2025:0005", "4.7.4") + "Platform release 4.7.5 is out.\n" + fixed("1") + heading("RHBA-2025:0004", "4.7.4") + "Platform release 4.7.4 is out.\n" + fixed("2"),
			"4.7.5 fixed [OCPBUGS-1]; 4.7.4 fixed [OCPBUGS-2]", 0},
		{"a later release whose heading is not understood", "# Asynchronous errata updates\n## March\n" + fixed("1"), "", 1},
	} {
		for _, text := range []string{c.text, strings.ReplaceAll(c.text, "\n", " \r\n"), strings.NewReplacer("\n", "\r", " ", "\u00a0").Replace(c.text)} {
			releases, skipped := notes.Parse(text, "4.7", releaseOf)
			if got := outline(releases); got != c.want || len(skipped) != c.skipped {
				t.Errorf("%s: got %q and skipped %q, want %q and %d", c.name, got, skipped, c.want, c.skipped)
			}
		}
	}
}

const assembly = `[id="ocp-4-7-release-notes"]
= {product-title} {product-version} release notes
include::_attributes/common-attributes.adoc[]

== Bug fixes

* On {os}, the *agent* ignored ` + "`--wait`" + `.
+
See xref:../a.adoc#b[the guide]. (link:https://issues.example.com/browse/OCPBUGS-1[*OCPBUGS-1*])

// * Its fix has slipped. (OCPBUGS-2)
////
* So has this one's. (OCPBUGS-3)
////
ifdef::openshift-origin[]
* Another product's. (OCPBUGS-4)
endif::[]

include::modules/zstream-4-7-1.adoc[leveloffset=+2]
include::modules/gone.adoc[]
`

func included(name string) (string, bool) {
	text, found := map[string]string{
		"_attributes/common-attributes.adoc": ":os: RHCOS\nifdef::openshift-origin[]\n:os: FCOS\nendif::[]\n",
		"modules/zstream-4-7-1.adoc":         "= RHSA-2025:0001 - {product-title} {product-version}.1 update\n\n[id=\"x\"]\n== Known issues\n\n* B. (OCPBUGS-5)\n",
		"modules/loop.adoc":                  "include::modules/loop.adoc[]\n",
	}[name]
	return text, found
}

func TestAsciiDoc(t *testing.T) {
	text, missing, err := notes.PlainText(assembly, "4.7", included)
	if err != nil || !slices.Equal(missing, []string{"modules/gone.adoc"}) {
		t.Fatalf("missing %q, error %v", missing, err)
	}
	releases, _ := notes.Parse(text, "4.7", releaseOf)
	if got, want := outline(releases), "4.7.0 fixed [OCPBUGS-1]; 4.7.1 known [OCPBUGS-5]"; got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
	if got, want := releases[0].Notes[0].Text, "On RHCOS, the agent ignored --wait.\n\nSee the guide."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, _, err := notes.PlainText("include::modules/loop.adoc[]", "4.7", included); err == nil {
		t.Error("a file that includes itself was read")
	}
}

func FuzzNotes(f *testing.F) {
	f.Add(assembly)
	f.Add(heading("RHBA-2025:0002", "4.7.2") + fixed("1"))
	f.Fuzz(func(t *testing.T, source string) {
		converted, _, _ := notes.PlainText(source, "4.7", included)
		releases, _ := notes.Parse(source+converted, "4.7", releaseOf)
		for _, r := range releases {
			if !strings.HasPrefix(r.Version, "4.7.") {
				t.Errorf("the notes of 4.7 tell of %q", r.Version)
			}
			for _, n := range r.Notes {
				if !strings.HasSuffix(n.Text, n.Workaround()) || len(n.Summary()) > len(n.Text) {
					t.Errorf("%q has the summary %q and the workaround %q", n.Text, n.Summary(), n.Workaround())
				}
			}
		}
	})
}
