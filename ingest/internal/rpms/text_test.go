package rpms

import (
	"fmt"
	"strings"
	"testing"
)

const rpmQA = "cri-o-1.30.7-2.rhaos4.17.el9.x86_64\ngpg-pubkey-5a6340b3-6229229e\nlibstdc++-11.4.1-3.el9.i686\ntzdata-2024a-1.el9.noarch\n"

func TestListsAsUsersSaveThem(t *testing.T) {
	const packages = "amd64 false [{cri-o 1.30.7-2.rhaos4.17.el9} {gpg-pubkey 5a6340b3-6229229e} {libstdc++ 11.4.1-3.el9} {tzdata 2024a-1.el9}]"
	const fromOC = " true [{acl 2.3.1-4.el9} {podman 4:5.2-1.el9}]"
	for text, want := range map[string]string{
		rpmQA: packages,
		strings.ReplaceAll(rpmQA, "\n", " \r\n\r\n"):                    packages,
		"Starting pod/a-debug ...\n" + rpmQA + "Removing debug pod ...": packages,
		"Package contents:\n  acl-2.3.1-4.el9\n  podman-4:5.2-1.el9\n":  fromOC,
		`{"podman":"4:5.2-1.el9","acl":"2.3.1-4.el9"}`:                  fromOC,

		rpmQA + "kernel-5.14.0-427.4":                      "line 5 is no package, or is cut off",
		"Package contents:\n":                              "no packages",
		"Package contents:\n a-1-1.el9\nPackage contents:": "second list",
		`{"a":"1-1.el9","b":"1-1.el9","c":`:                "cut off",
	} {
		list, err := ParseText([]byte(text))
		got := fmt.Sprint(list.Arch, " ", list.HasEpochs, list.Packages)
		if err != nil {
			got = err.Error()
		}
		if !Recognises([]byte(text)) || !strings.Contains(got, want) {
			t.Errorf("%q: recognised %v, as %s", text, Recognises([]byte(text)), got)
		}
	}
	for _, other := range []string{"", "{}", "Name: 4.17.3\nImages:\n", "Fixed in\ncri-o-1.30.7-2.el9\nand later.\n", `{"kind":"ImageStream"}`} {
		if Recognises([]byte(other)) {
			t.Errorf("%q is taken for a list", other)
		}
	}
}

func FuzzParseText(f *testing.F) {
	f.Add([]byte(rpmQA))
	f.Add([]byte(`{"a":"1:1-1"}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		list, err := ParseText(text)
		for _, p := range list.Packages {
			if isWhole := p.Name != "" && strings.Count(p.Version, "-") == 1; err == nil && !isWhole {
				t.Errorf("the package %q", p)
			}
		}
	})
}
