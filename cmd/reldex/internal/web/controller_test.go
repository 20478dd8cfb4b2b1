package web

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/testdata/rig"
)

func TestControllerNames(t *testing.T) {
	for _, c := range []struct{ version, arch, names, pullSpec string }{
		{"4.17.3", "amd64", "4.17 4-stable", "quay.io/openshift-release-dev/ocp-release:4.17.3-x86_64"},
		{"4.17.0-rc.1", "", "4.17 4-stable", "quay.io/openshift-release-dev/ocp-release:4.17.0-rc.1-x86_64"},
		{"4.1.0", "amd64", "4.1 4-stable", "quay.io/openshift-release-dev/ocp-release:4.1.0"},
		{"5.0.0-ec.1", "arm64", "5.0-arm64 5-dev-preview-arm64", "quay.io/openshift-release-dev/ocp-release:5.0.0-ec.1-aarch64"},
		{"4.9.0-0.nightly-s390x-2021-06-01-010203", "s390x", "4.9-nightly-s390x 4.9.0-0.nightly-s390x", "registry.ci.openshift.org/ocp-s390x/release-s390x:4.9.0-0.nightly-s390x-2021-06-01-010203"},
		{"5.0.0-0.nightly-2026-06-01-010203", "", "5.0-nightly 5.0.0-0.nightly", "registry.ci.openshift.org/ocp/release-5:5.0.0-0.nightly-2026-06-01-010203"},
		{"4.8.0-0.ci-2021-06-01-010203", "", "4.8-ci 4.8.0-0.ci", "registry.ci.openshift.org/ocp/release:4.8.0-0.ci-2021-06-01-010203"},
		{"4.7.0-0.okd-2021-06-01-010203", "", "okd-4.7 okd-4-stable 4.7.0-0.okd", "quay.io/openshift/okd:4.7.0-0.okd-2021-06-01-010203"},
		{"4.22.0-0.okd-scos-2026-06-01-010203", "", "okd-4.22-ci 4.22.0-0.okd-scos", "quay.io/okd/scos-release:4.22.0-0.okd-scos-2026-06-01-010203"},
		{"4.18.0-okd-scos.8", "", "okd-4.18 4-scos-stable", "quay.io/okd/scos-release:4.18.0-okd-scos.8"},
		{"4.19.0-okd-scos.ec.2", "", "okd-4.19 4-scos-next", "quay.io/okd/scos-release:4.19.0-okd-scos.ec.2"},
		{"custom", "", "other", ""},
	} {
		s := index.Summary{Version: c.version, Arch: c.arch}
		if names, spec := strings.Join(controllerNames(s), " "), publicPullSpec(s); names != c.names || spec != c.pullSpec {
			t.Errorf("%s: in %q as %q", c.version, names, spec)
		}
	}
}

func TestControllerStreams(t *testing.T) {
	s := servedSite(t)
	s.add("4.3.2", "amd64")
	s.add("4.3.2", "arm64")
	s.add("4.10.0", "amd64")
	s.add("4.11.0-ec.0", "amd64")
	for stream, want := range map[string]string{
		"4-stable":       "4.10.0 4.3.2 4.3.1 4.3.0 4.2.2 4.2.1 4.2.0 4.2.0-rc.0 4.1.2 4.1.1 4.1.0",
		"4-stable-arm64": "4.3.2",
		"4-dev-preview":  "4.11.0-ec.0",
		"4.1":            "4.1.2 4.1.1 4.1.0",
	} {
		list := getJSON[tagList](s, "/api/v1/releasestream/"+stream+"/tags")
		var names []string
		for _, tag := range list.Tags {
			names = append(names, tag.Name)
		}
		if got := strings.Join(names, " "); got != want || list.Name != stream {
			t.Errorf("%s: %s has %s", stream, list.Name, got)
		}
	}
	for params, want := range map[string]string{
		"": "4.10.0", "rel=1": "4.3.2", "prefix=4.1": "4.1.2", "prefix=4.2.0-": "4.2.0-rc.0",
		"in=>4.2.0-0+<4.3.0-0": "4.2.2", "in=<4.2.0": "4.2.0-rc.0", "in=<4.2": "4.1.2",
	} {
		if got := getJSON[releaseTag](s, "/api/v1/releasestream/4-stable/latest?"+params); got.Name != want {
			t.Errorf("latest?%s is %s, want %s", params, got.Name, want)
		}
	}
	says(t, "a version of two architectures", s.get("/changelog?from=4.3.1&to=4.3.2", http.StatusOK).body, "# 4.3.2")
	says(t, "on ARM", s.get("/api/v1/releasestream/4-stable-arm64/release/4.3.2", http.StatusOK).body, "changeLogJson")
	says(t, "the oldest", s.get("/api/v1/releasestream/4-stable/release/4.1.0", http.StatusOK).body, "Accepted", "!changeLog")

	for path, status := range map[string]int{
		"/changelog?from=4.1.0&to=4.1.9":                          400,
		"/changelog?to=4.1.1":                                     400,
		"/api/v1/releasestream/4-stable/release/4.11.0-ec.0":      404,
		"/api/v1/releasestream/4-stable/release/4.1.1?from=4.0.0": 404,
		"/api/v1/releasestream/4-stable/latest?format=yaml":       400,
		"/releasetag/4.1.9/json":                                  400,
		"/api/v1/releasestream/4-stable/latest?prefix=9":          404,
		"/api/v1/releasestream/9-stable/tags":                     404,
	} {
		if got := s.get(path, status).header.Get("Content-Type"); got != textType {
			t.Errorf("%s is in %s", path, got)
		}
	}
}

func TestControllerRelease(t *testing.T) {
	s := servedSite(t)
	info := getJSON[releaseInfo](s, "/api/v1/releasestream/4-stable/release/4.1.2?from=4.1.0")
	says(t, "the HTML", string(info.HTML), "<h2>Changes from 4.1.0</h2>", "OCPBUGS-102", "OCPBUGS-152")
	sameJSON(s, "/changelog?from=4.1.0&to=4.1.2&format=json", info.JSON)
}

func TestControllerFormats(t *testing.T) {
	s := servedSite(t)
	const stream = "/api/v1/releasestream/4-stable"
	for format, want := range map[string]string{"name": "4.3.1\n", "pullSpec": "quay.io/openshift-release-dev/ocp-release:4.3.1-x86_64\n"} {
		if r := s.get(stream+"/latest?format="+format, http.StatusOK); r.body != want || r.header.Get("Content-Type") != textType {
			t.Errorf("latest as %s: %q, %v", format, r.body, r.header)
		}
	}
	says(t, "accepted tags", s.get(stream+"/tags?phase=Ready&phase=Accepted", http.StatusOK).body, "4.3.1")
	says(t, "rejected tags", s.get(stream+"/tags?phase=Rejected", http.StatusOK).body, `"tags": []`)
	says(t, "a short reply", s.get(stream+"/release/4.1.2?format=short", http.StatusOK).body, "Accepted", "!changeLog")
	says(t, "oc's JSON", s.get("/releasetag/4.1.2/json", http.StatusOK).body, `"version": "4.1.2"`, `"references"`)
	if got := getJSON[map[string][]string](s, "/api/v1/releasestreams/accepted")["4-stable"]; len(got) != 9 || got[0] != "4.3.1" {
		t.Errorf("accepted in 4-stable: %q", got)
	}
	for path, want := range map[string]string{"/changelog?from=4.1.0&to=4.1.1": "*", "/api/v1/list": ""} {
		if got := s.get(path, http.StatusOK).header.Get("Access-Control-Allow-Origin"); got != want {
			t.Errorf("%s allows the origin %q", path, got)
		}
	}
}

// A client that reads the real controller's reply finds the same changes in ours.
func TestControllerAgreesWithARealReply(t *testing.T) {
	corpus, _ := rig.Corpus(t)
	file := filepath.Join(corpus, "published", "4.12.1", "release-controller.json")
	s := &site{t: t, dir: t.TempDir(), Sample: newSite(t).Sample}
	s.ingest(file, "")
	s.serve(Options{})

	type document struct {
		Name, Phase   string
		ChangeLogJSON struct {
			From, To      struct{ Name string }
			UpdatedImages []struct{ Commits []struct{ PullURL string } }
		}
	}
	summary := func(d document) []string {
		lines := []string{d.Name, d.Phase, d.ChangeLogJSON.From.Name, d.ChangeLogJSON.To.Name}
		for _, image := range d.ChangeLogJSON.UpdatedImages {
			for _, commit := range image.Commits {
				lines = append(lines, commit.PullURL)
			}
		}
		return lines
	}
	var published document
	rig.Must(t, json.Unmarshal(must(os.ReadFile(file)), &published))
	got, want := summary(getJSON[document](s, "/api/v1/releasestream/4-stable/release/4.12.1")), summary(published)
	if !slices.Equal(got, want) || len(want) < 10 {
		t.Errorf("got\n%v\nwant\n%v", got, want)
	}
}
