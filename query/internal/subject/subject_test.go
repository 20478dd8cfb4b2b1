package subject

import (
	"errors"
	"strings"
	"testing"
)

func TestSubjectsAsTheyArePasted(t *testing.T) {
	const cve = "CVE-2031-1234"
	forms := map[string][]string{
		"OCPBUGS-12": {"OCPBUGS-12:", "https://issues.example.com/browse/OCPBUGS-12#comment-34"},
		"2001001":    {"Bug 2001001", "https://bugzilla.redhat.com/show_bug.cgi?format=multiple&id=2001001"},
		cve: {
			"prom  1.0  " + cve + "  High", "openssl-3    " + cve, cve + ",openssl-3", cve + "," + cve,
			"201234," + cve + ",High,8108cf306e", cve + ",https://nvd.nist.gov/vuln/detail/" + cve,
			cve + ",RHSA-2031:1234,RLSA-2031:1234,DSA-5678-1,GHSA-W32M-9786-JP63,GO-2031-3333,CWE-79,BSD-3-Clause",
		},
	}
	for _, hyphen := range "\u2010\u2011\u2012\u2013\u2014\u2015\u2212" {
		forms[cve] = append(forms[cve], strings.ReplaceAll(cve, "-", string(hyphen)))
	}
	for want, texts := range forms {
		for _, text := range texts {
			if got, err := Parse(text); got != (Subject{Kind: Issue, ID: want}) {
				t.Errorf("%q: got %+v, %v, want %s", text, got, err, want)
			}
		}
	}
}

func TestNoPartOfASubjectIsDropped(t *testing.T) {
	texts := []string{
		"https://bugzilla.redhat.com/show_bug.cgi?format=multiple&id=2001001&id=2001002",
		"prom  1.0  CVE-2031-1234  High  MON-12",
	}
	for _, other := range []string{
		"CVE-2031-5678", "CVE-2031-56", "OCPBUGS-012", "OCPBUGS-12", "ocpbugs-12", "OCPBUGS\u201312", "MON-12", "bz#2001001", "Bug 2001001", "2001001",
		"https://bugzilla.redhat.com/show_bug.cgi?id=2001001", "https://issues.example.com/browse/MON-12#comment-34",
		"org/repo#12", "https://github.com/org/repo/pull/12/files", "8108cf306e", "sha256:" + strings.Repeat("a", 64),
	} {
		for _, between := range []string{",", " ", "  ", "\t", "; ", "|"} {
			texts = append(texts, "CVE-2031-1234"+between+other, other+between+"CVE-2031-1234", "org/other#1"+between+other)
		}
	}
	for _, text := range texts {
		if got, err := Parse(text); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), "names both") {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestProseIsNoSubject(t *testing.T) {
	for _, text := range []string{
		"what fixed CVE-2031-1234", "Fixed.  See CVE-2031-1234 there", "the fix for  CVE-2031-1234", "why  CVE-2031-1234 came back",
	} {
		if s, err := Parse(text); err == nil {
			t.Errorf("%q is taken for %s", text, s)
		}
	}
}

func TestACommitAsItIsPrinted(t *testing.T) {
	for _, digits := range []string{"84037583", "8108cf30"} {
		if got, err := Parse("org/repo@" + digits); got != (Subject{Kind: Commit, ID: digits}) {
			t.Errorf("%s: got %+v, %v", digits, got, err)
		}
	}
}
