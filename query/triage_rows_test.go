package query_test

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/testdata/rig"
)

var scannedFirst = query.TriageOptions{In: "4.1.0"}

func triageClusters(c scannedCluster) {
	t, err := c.tryReport(query.TriageOptions{}, `Cluster,CVE,Image,Package
old,CVE-2025-1001,@api,example.com/net
old,CVE-2025-1001,@web,example.com/net
new,CVE-2025-1001,@later,example.com/net
new,CVE-2025-1002,web,example.com/net
updating,CVE-2025-1001,@web,example.com/net
updating,CVE-2025-1001,@later,example.com/net
elsewhere,CVE-2025-1001,@own,example.com/net
`)
	rig.Must(c, err)
	var got []string
	for _, cluster := range t.Clusters {
		got = append(got, fmt.Sprint(cluster))
	}
	for _, f := range t.Findings {
		got = append(got, fmt.Sprint(f.Release, " ", f.Image, " ", f.Status, " ", f.Clusters))
	}
	if diff := cmp.Diff([]string{
		"{elsewhere [] [] {0 0 0 0} 1}", "{new [4.1.2] [4.2.0] {0 1 1 0} 0}", "{old [4.1.0] [] {1 0 0 1} 0}", "{updating [4.1.0 4.1.2] [4.2.0] {0 0 1 1} 0}",
		"4.1.0 api affected [old]", "4.1.2 web unknown [new]", "4.1.2 api fixed [new updating]", "4.1.0 web not_affected [old updating]",
	}, got); diff != "" {
		c.Error(diff)
	}
	if t.Summary.Unidentified != 1 || len(t.Releases) != 2 || t.Targets[0].From != "4.1.0" || !strings.Contains(c.csvOf(t, nil), ",reldex_release\n") {
		c.Errorf("%+v", t)
	}
}

func triageFoldsAliases(c scannedCluster) {
	t := c.triage("GHSA-aaaa-bbbb-cccc,@api,example.com/net,1.4.0", "CVE-2025-1001,@api,example.com/net,v1.4.0",
		"GO-2025-1001 CVE-2025-1001,@api,example.com/net,v1.4.0")
	if len(t.Findings) != 1 || t.Findings[0].ID != "CVE-2025-1001" || len(t.Rows) != 3 {
		c.Errorf("%d rows give %+v", len(t.Rows), t.Findings)
	}
}

func triageAccountsForEveryRow(c scannedCluster) {
	const header, cleared = "CVE,Image,Package,Seen\n", "CVE-2025-1001,@web,example.com/net\n"
	for report, isSettled := range map[string]bool{
		header:                                             true,
		header + cleared + "Total,1":                       true,
		header + cleared + "CVE-2025-1001,@own":            true,
		header + "CVE-2025-1001,@own":                      false,
		header + cleared + "pending,@api":                  false,
		header + cleared + "CVE-2025-1001,apii":            false,
		header + cleared + ",@later":                       false,
		header + "CVE-2025-1001,@web,example.com/net,v1.0": false,
		header + cleared + "CVE-2025-1001,quay.io/openshift-release-dev/ocp-v4.0-art-dev@sha256:" + strings.Repeat("0", 64): false,
	} {
		t, err := c.tryReport(scannedFirst, report)
		rig.Must(c, err)
		if t.Summary.Affected > 0 || t.IsSettled() != isSettled {
			c.Errorf("%q: %+v", report, t.Summary)
		}
	}
	t, err := c.tryReport(query.TriageOptions{In: "4.1.1"}, "CVE,Image,Version\nCVE-2025-1002,web,v1.4.0\nCVE-2025-1002,web,v1.7.0\n")
	rig.Must(c, err)
	if want := (query.StatusCounts{Unknown: 1, Fixed: 1}); t.Summary.StatusCounts != want {
		c.Errorf("a version with no package: %+v", t.Summary)
	}
}

func triageWithAnImage(c scannedCluster) {
	for images, want := range map[string]error{
		"": nil, "api": nil, "@api": nil, "saved.tar": nil, "web,": nil,
		"web": query.ErrInvalid, "@own": query.ErrInvalid, "one.tar,other.tar": query.ErrInvalid,
	} {
		var rows []string
		for image := range strings.SplitSeq(images, ",") {
			rows = append(rows, "CVE-2025-1001,"+image+",example.com/net")
		}
		t, err := c.try(query.TriageOptions{In: "4.1.0", Image: "api"}, rows...)
		if !errors.Is(err, want) || err == nil && t.Findings[0].Image != "api" {
			c.Errorf("with the images %q: %v", images, err)
		}
	}
}

func triageKeepsCells(c scannedCluster) {
	const row = "CVE-2025-1001,api\xa0,example.com/net,gepr\xfcft \x96 offen ,-"
	if got := c.csvOf(c.tryReport(scannedFirst, "CVE,Image,Package,Pr\xfcfung,Link\n"+row)); !strings.HasPrefix(got, "CVE,Image,Package,Pr\xfcfung,") || !strings.Contains(got, row+",affected,") {
		c.Errorf("in Windows-1252: %q", got)
	}
	got := c.csvOf(c.tryReport(scannedFirst, "\ufeffCVE,Remark\nCVE-2025-1001,geprüft\nlater,\n"))
	if !strings.HasPrefix(got, "\ufeffCVE,") || !strings.Contains(got, "\nlater,,not_understood,") {
		c.Errorf("with a mark: %q", got)
	}
}

func triageFilters(c scannedCluster) {
	t, err := c.try(query.TriageOptions{In: "4.1.0", Status: "Affected, not affected", Words: "WEB"},
		"CVE-2025-1001,@api,example.com/net", "CVE-2025-1001,@web,example.com/net", "CVE-2025-1001,@web,lodash")
	rig.Must(c, err)
	if len(t.Findings) != 1 || len(t.Rows) != 1 || t.Summary.Hidden != 2 || t.Summary.Affected != 1 {
		c.Errorf("%+v", t)
	}
}

func triageOpenVEXHidesNothing(c scannedCluster) {
	t, err := c.tryReport(query.TriageOptions{In: "4.1.1"}, `CVE,Image,Package,Version,Other version
CVE-2025-1002,web,example.com/net,v1.7.0,
CVE-2025-1002,web,example.com/net,v1.7.0,v1.4.0
CVE-2025-1002,web,,,
`)
	rig.Must(c, err)
	var out strings.Builder
	rig.Must(c, render.OpenVEX(&out, t, time.Now()))
	if t.Summary.Fixed != 2 || strings.Contains(out.String(), `"fixed"`) || !strings.Contains(out.String(), "under_investigation") {
		c.Errorf("%+v: %s", t.Summary, &out)
	}
}
