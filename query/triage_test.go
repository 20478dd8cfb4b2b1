package query_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

// A scannedCluster runs 4.1.0. CVE-2025-1001 is in example.com/net/html before v1.5.0, and in Go
// itself before 1.22.7; CVE-2025-1002 is in all of that module before v1.7.0. Red Hat fixed
// CVE-2025-1003 in zlib, and CVE-2025-1001 in the proxy's image of 4.1.2.
//
//	       4.1.0   4.1.1   4.1.2   4.2.0   4.3.0-rc.0
//	api    v1.4.0  v1.4.0  v1.5.0  v1.5.0  v1.7.0
//	web    v1.4.0  v1.7.0  …                          it does not vendor html
//	proxy  a fork  …
type scannedCluster struct {
	*testing.T
	ix    *index.Index
	names *strings.Replacer // of @api, @web, @proxy, @os and @later, by pull specs
}

func newScannedCluster(t *testing.T) scannedCluster {
	dir, gitDir, sources := t.TempDir(), t.TempDir(), t.TempDir()
	build := func(name, module string) rig.Component {
		repo := rig.NewRepo(filepath.Join(gitDir, "github.com/example", name+strings.Fields(module)[0]))
		repo.SetFiles(map[string]string{"go.mod": "module example.com/" + name + "\n\ngo 1.22\n", "vendor/modules.txt": "# example.com/net " + module + "\n"})
		return rig.Component{Name: name, Source: "https://github.com/example/" + filepath.Base(repo.Dir), Commit: repo.Commit("main", "Build")}
	}
	const html, idna = "\nexample.com/net/html", "\nexample.com/net/idna"
	api, fixedAPI, newAPI := build("api", "v1.4.0"+html), build("api", "v1.5.0"+html), build("api", "v1.7.0"+html)
	web, newWeb := build("web", "v1.4.0"+idna), build("web", "v1.7.0"+idna)
	proxy, system := build("proxy", "v1.4.0 => example.com/fork v0.1.0"+html), rig.Component{Name: "rhel-coreos"}
	rebuilt := proxy
	rebuilt.Build++
	for version, images := range map[string][]rig.Component{
		"4.1.0": {api, web, proxy}, "4.1.1": {api, newWeb, proxy}, "4.1.2": {fixedAPI, newWeb, rebuilt},
		"4.2.0": {fixedAPI, newWeb, proxy}, "4.3.0-rc.0": {newAPI, newWeb, proxy},
	} {
		rig.Payload{Version: version, Images: append(images, system)}.WriteDir(filepath.Join(sources, version))
	}
	files := []string{sources}
	write := func(name string, content []byte) {
		files = append(files, filepath.Join(t.TempDir(), name))
		rig.Must(t, os.WriteFile(files[len(files)-1], content, 0o644))
	}
	const advisory = `{"schema_version": "1.3.1", "id": "GO-2025-%d", "modified": "2025-02-01T00:00:00Z", "aliases": [%s], "affected": [%s]}`
	const module = `{"package": {"name": %q, "ecosystem": "Go"}, "ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}, {"fixed": %q}]}], "ecosystem_specific": {"imports": [%s]}}`
	write("1.json", fmt.Appendf(nil, advisory, 1001, `"CVE-2025-1001", "GHSA-aaaa-bbbb-cccc"`,
		fmt.Sprintf(module, "example.com/net", "1.5.0", `{"path": "example.com/net/html"}`)+","+fmt.Sprintf(module, "stdlib", "1.22.7", "")))
	write("2.json", fmt.Appendf(nil, advisory, 1002, `"CVE-2025-1002"`, fmt.Sprintf(module, "example.com/net", "1.7.0", "")))
	write("zlib.json", rig.CSAF{ID: "RHSA-2025:1003", Title: "zlib security update", Rows: []rig.CSAFRow{
		{CVE: "CVE-2025-1003", Status: "fixed", Product: rig.EUS("9.4"), PURLs: rig.RPMs("1.2-5.el9_4", "zlib", "zlib")},
	}}.JSON())
	write("proxy.json", rig.CSAF{ID: "RHSA-2025:1001", Title: "OpenShift Container Platform 4.1.2 security update", Rows: []rig.CSAFRow{
		{CVE: "CVE-2025-1001", Status: "fixed", Product: rig.OpenShift("4.1"), PURLs: []string{rig.ImagePURL("ose-proxy", rebuilt.Digest(), "0000000")}},
	}}.JSON())
	write("4.1.0.txt", []byte("zlib-1.2-3.el9_4.x86_64\nbash-5.1-9.el9.x86_64\nkernel-5.14.0-1.el9_4.x86_64\n"))
	write("4.1.1.txt", []byte("zlib-1.2-5.el9_4.x86_64\nbash-5.1-9.el9.x86_64\nkernel-5.14.0-1.el9_4.x86_64\n"))
	indexed.Ingest(t, dir, gitDir, files...)
	const mirror = "mirror.test/ocp/release@"
	return scannedCluster{t, indexed.Open(t, dir), strings.NewReplacer("@api", mirror+api.Digest(), "@web", mirror+web.Digest(),
		"@proxy", mirror+proxy.Digest(), "@os", mirror+system.Digest(), "@later", mirror+fixedAPI.Digest(), "@own", mirror+"sha256:"+strings.Repeat("0", 64))}
}

func (c scannedCluster) try(o query.TriageOptions, rows ...string) (*query.Triaged, error) {
	return c.tryReport(o, "CVE,Image,Package,Version,Severity,Deployment\n"+strings.Join(rows, "\n"))
}

func (c scannedCluster) tryReport(o query.TriageOptions, report string) (*query.Triaged, error) {
	scan, err := query.NewScan(query.ScanOptions{})
	rig.Must(c, err)
	rig.Must(c, scan.Read(c.Context(), "report", strings.NewReader(c.names.Replace(report))))
	return query.Triage(c.Context(), c.ix, scan, o)
}

func (c scannedCluster) csvOf(t *query.Triaged, err error) string {
	rig.Must(c, err)
	var out strings.Builder
	rig.Must(c, render.TriageCSV(&out, t))
	return out.String()
}

func (c scannedCluster) triage(rows ...string) *query.Triaged {
	triaged, err := c.try(query.TriageOptions{In: "4.1.0"}, rows...)
	rig.Must(c, err)
	return triaged
}

func TestTriage(t *testing.T) {
	t.Parallel()
	c := newScannedCluster(t)
	for name, test := range map[string]func(scannedCluster){
		"verdicts": triageVerdicts, "targets": triageTargets, "release": triageInfers, "CSV": triageAsCSV, "OpenVEX": triageAsOpenVEX,
		"clusters": triageClusters, "aliases": triageFoldsAliases, "every row": triageAccountsForEveryRow, "image": triageWithAnImage,
		"own cells": triageKeepsCells, "filter": triageFilters, "OpenVEX hides nothing": triageOpenVEXHidesNothing,
	} {
		t.Run(name, func(t *testing.T) { test(scannedCluster{t, c.ix, c.names}) })
	}
}

func triageVerdicts(c scannedCluster) {
	for row, want := range map[string]string{ // status, basis and take, and then words of the reason
		"CVE-2025-1001,@api,example.com/net,v1.4.0":       "affected version 4.1.2: is in range",
		"GHSA-aaaa-bbbb-cccc,@api,example.com/net,1.4.0":  "affected version 4.1.2: is in range",
		"CVE-2025-1001,api,example.com/net":               "affected version 4.1.2: is in range",
		"CVE-2025-1001,@web,example.com/net,v1.4.0":       "not_affected version: none of the advisory's packages",
		"CVE-2025-1001,@web,example.com/net,v1.3.0":       "unknown version: differs from the index: that has v1.4.0",
		"CVE-2025-1001,@api,example.com/net/html,v1.4.0":  "affected version 4.1.2: is in range",
		"CVE-2025-1002,@web,,v1.0.0":                      "affected version 4.1.1: is in range",
		"CVE-2025-1001,@web,example.com/net/v2,v1.4.0":    "unknown none: the index does not have there",
		"CVE-2025-1001,@web,example.com/other,v1.3.0":     "unknown none: the index does not have there",
		"CVE-2025-1001,@web":                              "unknown version: is part of Go itself",
		"CVE-2025-1002,@proxy,example.com/fork,v0.1.0":    "unknown version: is replaced by example.com/fork",
		"CVE-2025-1002,@api,example.com/net,v1.4.0":       "affected version: is in range",
		"CVE-2025-1002,,example.com/net,v1.4.0":           "affected version: is in range",
		"CVE-2025-1002,,example.com/net,v1.0.0":           "unknown version: differs from the index",
		"CVE-2025-1001,@later,example.com/net,v1.5.0":     "unknown none: not in 4.1.0, but in 4.1.2, 4.2.0",
		"CVE-2025-9999,@api,example.com/net,v1.4.0":       "unknown none: no advisory",
		"CVE-2025-1001,@web,stdlib,go1.22.5":              "affected version: by the scanner's version",
		"CVE-2025-1001,@web,stdlib,v1.22":                 "affected version: by the scanner's version",
		"CVE-2025-1001,@proxy,stdlib,1.22.5":              "affected version 4.1.2: by the scanner's version",
		"CVE-2025-1001,@web,stdlib,1.22.7 (Red Hat 1.22)": "fixed version: outside the advisory's ranges",
		"CVE-2025-1001,@web,stdlib,devel":                 "unknown version: no version of Go",
		"CVE-2025-1002,@web,stdlib,1.22.7":                "unknown none: no advisory that ties it to Go",
		"CVE-2025-1001,@web,lodash,4.0.0":                 "unknown none: only Go modules",
		"CVE-2025-1001,@web,nghttp2,1.4-1.el9":            "unknown none: no word from Red Hat",
		"CVE-2025-1003,@web,zlib,0:1.2-4.el9_4.x86_64":    "affected version: older than the fix for RHEL 9.4",
		"CVE-2025-1003,@web,zlib,1.2-5.el9_4":             "fixed version: has the fix",
		"RHSA-2025:1003,@web,zlib,1.2-4.el9_4":            "affected version: older than the fix",
		"CVE-2025-1003,@os,zlib,1.2-3.el9_4":              "affected version 4.1.1: older than the fix",
		"CVE-2025-1003,,zlib,1.2-3.el9_4":                 "affected version 4.1.1: older than the fix",
		"CVE-2025-1003,,zlib,1.2-4.el9_4":                 "affected version: older than the fix",
		"CVE-2025-1003,@os,zlib,1.2-5.el9_4":              "unknown version: differs from the index: that has 1.2-3.el9_4",
	} {
		t := c.triage(row)
		if len(t.Findings) != 1 {
			c.Errorf("%s: %+v", row, t)
			continue
		}
		f := t.Findings[0]
		verdict, reason, _ := strings.Cut(want, ": ")
		if got := strings.TrimSpace(fmt.Sprint(f.Status, " ", f.Basis, " ", f.Take)); got != verdict || !strings.Contains(f.Evidence.Reason, reason) {
			c.Errorf("%s: got %s: %s; want %s", row, got, f.Evidence.Reason, want)
		}
	}
}

func triageTargets(c scannedCluster) {
	rows := []string{
		"CVE-2025-1001,@api,example.com/net,v1.4.0,High,one", "CVE-2025-1001,@api,example.com/net,v1.4.0,Low,two",
		"CVE-2025-1002,@web,example.com/net,v1.4.0,Critical", "CVE-2025-1002,@api,example.com/net,v1.4.0,Low",
		"CVE-2025-1001,@web,example.com/net,v1.4.0", "CVE-2025-1001,@own", "CVE-2025-1001,example.test/app:1",
		"CVE-2025-1002,@proxy", "CVE-2025-1001,web",
	}
	for severity, want := range map[string]string{
		"":         "{3 2 0 1} outside 2, below 0; 4.1.2 closes 2 of 5; 4.2.0 closes 2 of 5;  closes 0 of 5",
		"critical": "{1 1 0 0} outside 2, below 5; 4.1.1 closes 1 of 2; 4.2.0 closes 1 of 2;  closes 0 of 2",
	} {
		t, err := c.try(query.TriageOptions{In: "4.1.0", Severity: severity}, rows...)
		rig.Must(c, err)
		got := fmt.Sprint(t.Summary.StatusCounts, " outside ", t.Summary.Outside, ", below ", t.Summary.BelowSeverity)
		for _, target := range t.Targets {
			got += fmt.Sprintf("; %s closes %d of %d", target.Release, target.Closes, target.Closes+target.Leaves)
		}
		if got != want {
			c.Errorf("from %q on:\n got %s\nwant %s", severity, got, want)
		}
	}
	findings := c.triage(rows...).Findings
	if f := findings[1]; f.Count != 2 || f.Severity != "important" || len(f.Workloads) != 2 || findings[2].Candidate != "4.3.0-rc.0" {
		c.Errorf("the folded finding is %+v, and the next %+v", f, findings[2])
	}
}

func triageInfers(c scannedCluster) {
	t, err := c.try(query.TriageOptions{}, "CVE-2025-1001,@api", "CVE-2025-1001,@web", "CVE-2025-1001,@own")
	rig.Must(c, err)
	if !t.Inferred || t.Release.Version != "4.1.0" {
		c.Errorf("it took %s", t.Release.Version)
	}
	for rows, want := range map[string]string{
		"CVE-2025-1001,@api": "are in 4.1.0, 4.1.1", "CVE-2025-1001,@own": "no digest of",
	} {
		if _, err := c.try(query.TriageOptions{}, rows); !errors.Is(err, query.ErrAmbiguous) || !strings.Contains(err.Error(), want) {
			c.Errorf("%s: %v", rows, err)
		}
	}
}

func triageAsCSV(c scannedCluster) {
	var out bytes.Buffer
	rig.Must(c, render.TriageCSV(&out, c.triage("CVE-2025-1001,api,example.com/net,,-1,=1+1,beyond", "CVE-2025-1001,app:1", "CVE-2025-1001,web,@sum(1)")))
	rows, err := csv.NewReader(&out).ReadAll()
	rig.Must(c, err)
	var got []string
	for _, row := range rows {
		got = append(got, fmt.Sprintf("%.130s", strings.Join(row, ",")))
	}
	if diff := cmp.Diff([]string{
		"CVE,Image,Package,Version,Severity,Deployment,Column 7,reldex_status,reldex_basis,reldex_image,reldex_take,reldex_evidence",
		"CVE-2025-1001,api,example.com/net,,-1,'=1+1,beyond,affected,version,api,4.1.2,example.com/net v1.4.0 is in range, and an affected ",
		"CVE-2025-1001,app:1,,,,,,not_judged,,,,the report gives no digest",
		"CVE-2025-1001,web,'@sum(1),,,,,unknown,none,web,,'@sum(1): only Go modules, Go itself and RPMs are judged by their versions",
	}, got); diff != "" {
		c.Error(diff)
	}
}

func triageAsOpenVEX(c scannedCluster) {
	var out bytes.Buffer
	t := c.triage("GHSA-aaaa-bbbb-cccc,@web,example.com/net,1.4.0", "CVE-2025-1001,@web,stdlib,go1.22.7", "CVE-2025-1001,@web,lodash,4", "CVE-2025-1003,@web,zlib,1:1.2-4.el9_4.x86_64")
	rig.Must(c, render.OpenVEX(&out, t, time.Now()))
	type product struct {
		ID            string `json:"@id"`
		Subcomponents []struct {
			ID string `json:"@id"`
		}
	}
	var document struct {
		Statements []struct {
			Vulnerability         struct{ Name string }
			Products              []product
			Status, Justification string
		}
	}
	rig.Must(c, json.Unmarshal(out.Bytes(), &document))
	var got []string
	for _, s := range document.Statements {
		got = append(got, strings.TrimSpace(fmt.Sprintln(s.Vulnerability.Name, s.Products[0].Subcomponents, s.Status, s.Justification)))
		if want := strings.Replace(c.names.Replace("@web"), "mirror.test/ocp/release@sha256:", "pkg:oci/release@sha256%3A", 1); s.Products[0].ID != want {
			c.Errorf("the product is %s, want %s", s.Products[0].ID, want)
		}
	}
	if diff := cmp.Diff([]string{
		"CVE-2025-1003 [{pkg:rpm/redhat/zlib@1.2-4.el9_4}] affected",
		"CVE-2025-1001 [{pkg:generic/lodash@4}] under_investigation",
		"CVE-2025-1001 [{pkg:golang/stdlib@v1.22.7} {pkg:golang/stdlib@1.22.7}] fixed",
		"GHSA-aaaa-bbbb-cccc [{pkg:golang/example.com/net@v1.4.0}] not_affected vulnerable_code_not_present",
	}, got); diff != "" {
		c.Error(diff)
	}
}
