package message

import (
	"maps"
	"strings"
	"testing"
)

var testProjects = Projects{"WIDGET": true}

func TestIssues(t *testing.T) {
	for text, want := range map[string]string{
		"OCPBUGS-12, WIDGET-7: tidy":                           "OCPBUGS-12 WIDGET-7",
		"ocpbugs_345 and OCPBUG 6789":                          "OCPBUGS-345 OCPBUGS-6789",
		"widget-77-tidy gadget-77":                             "WIDGET-77",
		"cve-2031-12345":                                       "CVE-2031-12345",
		"Bugs 1000001, 1000002 and 1000003":                    "1000001 1000002 1000003",
		"bz1000001 rhbz#1000002":                               "1000001 1000002",
		"https://bugzilla.redhat.com/show_bug.cgi?id=1000001":  "1000001",
		"Closes-Bug: #1000001":                                 "",
		"https://bugs.launchpad.net/widget/+bug/1000001":       "",
		"SHA-256, UTF-8, RFC-1123, WIDGET-1.2, WIDGET-3x, A-1": "",
		"bug 12, timeout 1000001, WIDGET-007":                  "",
	} {
		var ids []string
		for _, issue := range testProjects.Issues(text) {
			ids = append(ids, issue.ID)
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("Issues(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestLearn(t *testing.T) {
	known := Projects{}
	for _, title := range []string{"[release-4.1] WIDGET-1: tidy", "Support GADGET-2: the new model", "CVE-2031-1234: bump", "GIZMO-3 tidy"} {
		known.Learn(title)
	}
	if !maps.Equal(known, testProjects) {
		t.Errorf("learned %v, want %v", known, testProjects)
	}
}

// checkClaims compares claims with ids that are led by + for a fix, and ? for a mention.
func checkClaims(t *testing.T, text string, claims []NamedID, want string) {
	t.Helper()
	var ids []string
	for _, claim := range claims {
		ids = append(ids, map[bool]string{true: "+", false: "?"}[claim.Fix]+claim.ID)
	}
	if got := strings.Join(ids, " "); got != want {
		t.Errorf("claims of %q are %q, want %q", text, got, want)
	}
}

func TestInTitle(t *testing.T) {
	for title, want := range map[string]string{
		"[release-4.9] Bug 1000001, WIDGET-2: stop the leak": "+1000001 +WIDGET-2",
		"[gears] WIDGET-2 stop the leak":                     "+WIDGET-2",
		"Stop the leak (WIDGET-2)":                           "+WIDGET-2",
		"Bump gears to mitigate CVE-2031-1234":               "+CVE-2031-1234",
		"Tell the scanner to ignore CVE-2031-1234":           "?CVE-2031-1234",
		"CVE-2031-1234 is a false positive":                  "?CVE-2031-1234",
		"Document that CVE-2031-1234 does not affect us":     "?CVE-2031-1234",
		"CVE-2031-1234: add to the scanner's exclusions":     "?CVE-2031-1234",
		"Temporarily allow CVE-2031-1234":                    "?CVE-2031-1234",
		"WIDGET-1: use gears 2.1 against CVE-2031-1234":      "+WIDGET-1 +CVE-2031-1234",
		"Bump gears, doesn't fix CVE-2031-1234":              "?CVE-2031-1234",
		"Won't fix CVE-2031-1234":                            "?CVE-2031-1234",
		"Drop patch for CVE-2031-1234":                       "?CVE-2031-1234",
		"UPSTREAM: <drop>: fix CVE-2031-1234":                "+CVE-2031-1234",
		"Remove the fix for WIDGET-2":                        "?WIDGET-2",
		"Remove gears to fix WIDGET-2":                       "+WIDGET-2",
		"Update the docs on CVE-2031-1234":                   "?CVE-2031-1234",
		"Update the allowlist with CVE-2031-1234":            "?CVE-2031-1234",
		"Bump gears for WIDGET-2":                            "+WIDGET-2",
		"Prepare for WIDGET-2":                               "?WIDGET-2",
		"Add a test for WIDGET-2":                            "?WIDGET-2",
		"WIDGET-1: work around WIDGET-2":                     "+WIDGET-1 ?WIDGET-2",
		`WIDGET-1: Revert "WIDGET-2: stop the leak"`:         "+WIDGET-1 ?WIDGET-2",
		`Revert "[release-4.9] WIDGET-2: stop the leak"`:     "?WIDGET-2",
	} {
		checkClaims(t, title, testProjects.InTitle(title), want)
	}
}

func TestIsUpkeep(t *testing.T) {
	for subject, want := range map[string]bool{
		"WIDGET-1: add unit tests for the gears": true, "docs: explain oiling": true, "Mend the flaky gear oiling e2e": true, "Add tests and docs": true,
		"pkg/gears: add unit tests for oiling": true,
		"Oil the gears and add a test":         false, "Stop the crash when a connection test fails": false, "Oil the gears": false, "": false,
	} {
		if got := testProjects.IsUpkeep(subject); got != want {
			t.Errorf("IsUpkeep(%q) = %t", subject, got)
		}
	}
}

func TestInBranch(t *testing.T) {
	for _, c := range []struct{ head, title, want string }{
		{"widget-12-leak", "Stop the leak", "+WIDGET-12"},
		{"1000001", "Stop the leak", "+1000001"},
		{"leak-1000001", "Stop the leak", "?1000001"},
		{"debug-widget-12", "Log more", "?WIDGET-12"},
		{"revert-5-widget-12", "Drop it", "?WIDGET-12"},
		{"widget-12-docs", "NO-JIRA: explain the leak", "?WIDGET-12"},
		{"cve-2031-1234", "NO-JIRA: bump gears", "+CVE-2031-1234"},
		{"ocpbugs-120", "OCPBUGS-130: sort the events", "?OCPBUGS-120"},
		{"cve-2031-1234-main", "OCPBUGS-130: refuse long headers", "+CVE-2031-1234"},
		{"gears-parser-cve-2031-1234", "OCPBUGS-130: update gears", "+CVE-2031-1234"},
		{"fix-ipv6-brackets-cve-2031-1234", "OCPBUGS-130: join host and port", "?CVE-2031-1234"},
	} {
		checkClaims(t, c.head, testProjects.InBranch(Heading{Head: c.head, Title: c.title}), c.want)
	}
}

func TestInBody(t *testing.T) {
	for body, want := range map[string]string{
		"This commit fixes bug 1000001.":                                    "+1000001",
		"Fixes https://tracker.example/browse/WIDGET-2":                     "+WIDGET-2",
		"Fixes:\n- WIDGET-2\n\n- WIDGET-3\nAlso:\n- WIDGET-4":               "+WIDGET-2 +WIDGET-3 ?WIDGET-4",
		"https://tracker.example/fix/WIDGET-2":                              "?WIDGET-2",
		"This does not fix WIDGET-2":                                        "?WIDGET-2",
		"This doesn't fix WIDGET-2":                                         "?WIDGET-2",
		"This does not\nfix WIDGET-2":                                       "?WIDGET-2",
		"It did not\nFixes WIDGET-2":                                        "+WIDGET-2",
		"We still need to fix WIDGET-2":                                     "?WIDGET-2",
		"* WIDGET-2: oil\n* WIDGET-3: tidy\n* Revert \"WIDGET-2: oil\"":     "?WIDGET-2 +WIDGET-3 ?WIDGET-2",
		"It was fixed in WIDGET-2":                                          "?WIDGET-2",
		"The fix for WIDGET-2 broke this":                                   "?WIDGET-2",
		"A later change will fix WIDGET-2":                                  "?WIDGET-2",
		"* WIDGET-2: stop the leak\n* acme/gears@0a1b2c3d: WIDGET-3: oil\n": "+WIDGET-2 ?WIDGET-3",
	} {
		checkClaims(t, body, testProjects.InBody(body), want)
	}
}
