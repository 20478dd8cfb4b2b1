package payload_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/ingest/internal/payload"
	"github.com/reldex/reldex/query/info"
	"github.com/reldex/reldex/testdata/rig"
)

const (
	digest = "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
	commit = "89abcdef0123456789abcdef0123456789abcdef"

	listing = `Name:      4.30.1
Digest:    ` + digest + `
Created:   2030-02-03T04:05:06Z
OS/Arch:   multi (linux/s390x)
Manifests: 12

Pull From: example.com/release@` + digest + `

Release Metadata:
  Version:  4.30.1
  Upgrades: 4.29.9, 4.30.0
  Metadata:
    release.openshift.io/architecture: multi
    url:                               https://example.com/errata/7

Component Versions:
  kubectl 1.40.0
  os      11.0.0 An Operating System

Images:
  NAME        REPO                         COMMIT
  base
  cli         https://example.com/acme/cli ` + commit + `
  cluster-web https://example.com/acme/web
  tests                                    ` + commit + `

`

	cluster = `apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata:
  creationTimestamp: "2030-01-01T00:00:00Z"
status:
  desired:
    image: example.com/release:next
    version: 4.30.2
  history:
  - state: Partial
    version: 4.30.2
  - image: example.com/release@` + digest + `
    state: Completed
    version: 4.30.11
  - state: Completed
    version: 4.29.0
  versionHash: abc
`
)

// powerShell returns text as PowerShell's > saves it.
func powerShell(text string) string {
	return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n")))
}

// textForms returns a file of each form that Parse reads.
func textForms(t testing.TB) map[string]string {
	r := must(payload.FromImage(sample(nil).Image()))
	references := printed(t, r, info.Options{Output: "jsonpath={.references}"})
	return map[string]string{
		"references": references,
		"YAML":       string(must(yaml.JSONToYAML([]byte(references)))),
		"info":       printed(t, r, info.Options{Output: "json"}),
		"listing":    listing,
	}
}

func TestParse(t *testing.T) {
	forms, want := textForms(t), must(payload.FromImage(sample(nil).Image()))
	want.Form = release.FormInfo
	equal(t, "info", parse(t, forms["info"]), want)
	want.Summary = index.Summary{Version: want.Version, Created: want.Created, Form: index.FormReferences}
	want.Config, want.Metadata = nil, nil
	equal(t, "references", parse(t, forms["references"]), want)
	equal(t, "YAML", parse(t, forms["YAML"]), want)
}

func TestParseListing(t *testing.T) {
	r := parse(t, "$ oc adm release info --commits\n"+listing)
	equal(t, "summary", r.Summary, index.Summary{
		Version: "4.30.1", Arch: "multi", ListDigest: digest, Created: time.Date(2030, 2, 3, 4, 5, 6, 0, time.UTC),
		Errata: "https://example.com/errata/7", Form: release.FormListing,
	})
	equal(t, "location", r.Location, "example.com/release@"+digest)
	equal(t, "images", r.Images, []index.Image{
		{Name: "base"},
		{Name: "cli", Source: "https://example.com/acme/cli", Commit: commit, Versions: "kubectl=1.40.0,os=11.0.0", DisplayNames: "os=An Operating System"},
		{Name: "cluster-web", Source: "https://example.com/acme/web"},
		{Name: "tests", Commit: commit},
	})
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	for form, text := range textForms(t) {
		for how, saved := range map[string]string{
			"PowerShell": powerShell(text),
			"Notepad":    "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
			"CR alone":   strings.ReplaceAll(text, "\n", "\r"),
			"trimmed":    strings.TrimSpace(text),
			"one LF":     strings.TrimSpace(text) + "\n",
		} {
			equal(t, form+", "+how, parse(t, saved), parse(t, text))
		}
	}
}

func TestCutOffFiles(t *testing.T) {
	for form, text := range textForms(t) {
		whole := parse(t, text)
		for end := 100; end < len(text); end++ {
			switch r, err := payload.Parse([]byte(text[:end])); {
			case err == nil:
				equal(t, form+" that lost nothing", r, whole)
			case errors.Is(err, payload.ErrNotRelease):
				t.Fatalf("%s, cut at byte %d: %v", form, end, err)
			default:
				failsWith(t, form, err, "cut off")
			}
		}
	}
}

func TestForeignFiles(t *testing.T) {
	for _, text := range []string{
		"", "\n", "\x00\xff\x01", "# Changelog\n\n* ImageStream: [fix\n", `{"from":{"name":"4.30.0"}}`, "[1]", "{ not JSON }", cluster,
		"apiVersion: image.openshift.io/v1\nkind: ImageStreamTag\n", `{"kind":"List","items":[{"apiVersion":"image.openshift.io/v1"}]}`,
	} {
		if _, err := payload.Parse([]byte(text)); !errors.Is(err, payload.ErrNotRelease) {
			t.Errorf("%.40q: got %v, want ErrNotRelease", text, err)
		}
	}
}

func TestBadFiles(t *testing.T) {
	stream := func(name, tags string) string {
		return `{"kind":"ImageStream","apiVersion":"image.openshift.io/v1","metadata":{"name":"` + name + `"},"spec":{"tags":[` + tags + `]}}`
	}
	for cause, text := range map[string]string{
		"no version":         stream(" ", ""),
		"control characters": stream(`4.1\u001b[2J`, ""),
		"longer than":        stream(strings.Repeat("4", 300), ""),
		"has no name":        stream("4.1.0", "{}"),
		"more images":        stream("4.1.0", strings.Repeat(`{"name":"a"},`, 5000)+`{"name":"a"}`),
		"more values":        stream("4.1.0", strings.Repeat("{},", 400_000)+"{}"),
		"invalid JSON":       stream("4.1.0", "]"),
		"not a digest":       strings.Replace(listing, digest, "sha256:12", 1),
		"aliases":            "kind: ImageStream\na: &a [x, x]\nb: &b [*a, *a]\nc: [*b, *b]\n",
	} {
		_, err := payload.Parse([]byte(text))
		failsWith(t, "Parse", err, cause)
	}
}

func TestJoinedDocumentsAreNotMixed(t *testing.T) {
	stream := textForms(t)["YAML"]
	equal(t, "one between markers", parse(t, "---\n"+stream+"---\n"), parse(t, stream))
	for _, between := range []string{"", "---\n"} {
		_, err := payload.Parse([]byte(stream + between + stream))
		failsWith(t, "image-references", err, "more than one document")
	}
	asJSON := string(must(yaml.YAMLToJSON([]byte(cluster))))
	for _, text := range []string{cluster + cluster, cluster + "---\n" + cluster, asJSON + "\n" + asJSON} {
		_, err := payload.ParseCluster([]byte(text))
		failsWith(t, text, err, "more than one document")
	}
	for _, end := range []string{"4.29.9", "tests"} {
		before, _, _ := strings.Cut(listing, end)
		_, err := payload.Parse([]byte(before + end + listing))
		failsWith(t, "listing", err, "another listing")
	}
}

func TestParseCluster(t *testing.T) {
	const header = "NAME      VERSION   AVAILABLE   PROGRESSING   SINCE   STATUS\n"
	asJSON := string(must(yaml.YAMLToJSON([]byte(cluster))))
	updating := update.Cluster{Version: "4.30.11", Digest: digest, Target: "4.30.2"}
	for text, want := range map[string]update.Cluster{
		cluster: updating,
		asJSON:  updating,
		"$ oc get clusterversion version -o yaml\nW0101 00:00:00.0 1 x.go:1] old\n" + cluster: updating,
		"```yaml\n" + cluster + "```\n":                     updating,
		`{"kind":"List","items":[` + asJSON + `]}`:          updating,
		strings.ReplaceAll(cluster, "Completed", "Partial"): {Version: "4.30.2", Target: "4.30.2"},
		`{"metadata":{"name":"version"},"spec":{"channel":"eus-4.30"},"status":{"desired":{"version":"4.30.1"}}}`: {Version: "4.30.1", Channel: "eus-4.30"},
		header + "version   4.30.1    True   False   5m   Cluster version is 4.30.1\n":                            {Version: "4.30.1"},
		header + "version   4.30.1    True   True    5m   Working towards 4.30.2: 7 of 900 done":                  {Version: "4.30.1", Target: "4.30.2"},
		"version             False  True    5m   Unable to apply 4.30.2: wait":                                    {Version: "4.30.2", Target: "4.30.2"},
		"Client tools\n---\n\n" + listing: {Version: "4.30.1", Digest: digest},
	} {
		got, err := payload.ParseCluster([]byte(text))
		rig.Must(t, err)
		equal(t, text, []string{got.Name(), got.Target, got.Channel}, []string{want.Name(), want.Target, want.Channel})
	}
	for text, cause := range map[string]string{
		strings.Split(cluster, "  history")[0]:    "cut off",
		strings.Split(cluster, "1\n  - state")[0]: "cut off",
		asJSON[:100]:                                   "cut off",
		`{"kind":"ClusterVersion"}`:                    "names no release",
		`{"items":[` + asJSON + "," + asJSON + `]}`:    "2 items",
		"version 4.1.0 True\nversion 4.2.0 True\n":     "several versions",
		`{"kind":"Pod","metadata":{"name":"version"}}`: payload.ErrNotRelease.Error(),
	} {
		_, err := payload.ParseCluster([]byte(text))
		failsWith(t, text, err, cause)
	}
}
