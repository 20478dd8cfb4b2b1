package osv

import (
	"fmt"
	"testing"
)

func entryWith(affected string) []byte {
	return []byte(`{"id": "go-2025-0001", "aliases": ["ghsa-ABCD-efgh-2345"], "details": "It\nleaks. Badly.",
		"affected": [{"package": {"name": "example.test/net", "ecosystem": "Go"}, ` + affected + `}]}`)
}

func TestRanges(t *testing.T) {
	for affected, want := range map[string]string{
		`"ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}, {"fixed": "1.2.0"}]}]`:                                                      "[{ v1.2.0 }] false",
		`"ranges": [{"type": "SEMVER", "events": [{"introduced": "2.0.0"}, {"fixed": "1.2.0"}, {"introduced": "0"}]}]`:                             "[{ v1.2.0 } {v2.0.0  }] false",
		`"ranges": [{"type": "ECOSYSTEM", "events": [{"introduced": "1.0.0"}, {"last_affected": "1.4.0"}]}]`:                                       "[{v1.0.0  v1.4.0}] false",
		`"ranges": [{"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": "2024.05.01"}]}]`:                                              "[] true",
		`"ranges": [{"type": "GIT", "events": [{"introduced": "abc"}]}], "versions": ["1.0.1"]`:                                                    "[{v1.0.1  v1.0.1}] false",
		`"ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}]}], "ecosystem_specific": {"custom_ranges": [{"events": [{"fixed": "7"}]}]}`: "[{  }] true",
		`"ranges": []`: "[] true",
	} {
		a, err := Parse(entryWith(affected))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(a.Modules[0].Ranges, a.Modules[0].Vague); got != want {
			t.Errorf("%s: got %s, want %s", affected, got, want)
		}
		if a.ID != "GO-2025-0001" || a.Aliases[0] != "GHSA-abcd-efgh-2345" || a.Summary != "It leaks" {
			t.Errorf("got %+v", a)
		}
	}
}

func TestOtherJSONIsNoEntry(t *testing.T) {
	for _, text := range []string{`{"document": {"id": "x", "modified": "y"}}`, `[{"id": "GO-2025-0001", "modified": ""}]`, `{"id": "a layer"}`, "modified: yes"} {
		if Is([]byte(text)) {
			t.Errorf("%s passes for an entry", text)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(entryWith(`"ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}, {"fixed": "1.2.0"}]}]`))
	f.Fuzz(func(t *testing.T, text []byte) {
		Is(text)
		a, err := Parse(text)
		if err != nil {
			return
		}
		for _, m := range a.Modules {
			if len(m.Ranges) == 0 && !m.Vague {
				t.Errorf("%q would clear every version", text)
			}
		}
	})
}
