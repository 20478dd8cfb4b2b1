package index_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
)

func TestParseTag(t *testing.T) {
	for tag, want := range map[string]string{
		"4.17.3-x86_64":      "4.17.3 amd64",
		"v4.17.3-aarch64":    "4.17.3 arm64",
		"4.17.3-arm64":       "4.17.3 arm64",
		"4.1.0":              "4.1.0 ",
		"5.0.0-ec.1-multi":   "5.0.0-ec.1 multi",
		"4.18.0-okd-scos.8":  "4.18.0-okd-scos.8 ",
		"4.2.0-rc.5-ppc64le": "4.2.0-rc.5 ppc64le",

		"4.7.0-0.okd-2021-04-24-103438":           "4.7.0-0.okd-2021-04-24-103438 ",
		"4.9.0-0.nightly-s390x-2021-01-02-030405": "4.9.0-0.nightly-s390x-2021-01-02-030405 ",
		"4.6.1-0.hotfix-2020-11-02-030405-x86_64": "4.6.1-0.hotfix-2020-11-02-030405 amd64",

		"4.17.3-x86_64-etcd": "", "4.17.3-multi-x86_64": "", "4.1.0-etcd": "", "4.1.0-rc.1-etcd": "", "sha256-abc.sig": "", "latest": "", "4.17": "",
	} {
		got := ""
		if version, arch, ok := index.ParseTag(tag); ok {
			got = version + " " + arch
		}
		if got != want {
			t.Errorf("ParseTag(%q) = %q, want %q", tag, got, want)
		}
	}
}

func TestVersionsSortIntoStreams(t *testing.T) {
	ordered := [][2]string{
		{"custom", "other"},
		{"4.9.0-fc.1", "4.9"}, {"4.9.0-rc.2", "4.9"}, {"4.9.0-rc.10", "4.9"}, {"4.9.0", "4.9"}, {"4.9.2", "4.9"}, {"4.9.10", "4.9"},
		{"4.10.0-ec.0", "4.10"}, {"5.0.0-ec.0", "5.0"},
		{"4.9.0-0.ci-2021-01-02-030405", "4.9-ci"}, {"4.9.1-0.hotfix-2021-01-02-030405", "4.9-hotfix"},
		{"4.9.0-0.nightly-2021-01-02-030405", "4.9-nightly"}, {"4.9.0-0.nightly-2021-02-01-000000", "4.9-nightly"},
		{"4.7.0-0.okd-2021-04-24-103438", "okd-4.7"},
		{"4.18.0-okd-scos.ec.8", "okd-4.18"}, {"4.18.0-okd-scos.8", "okd-4.18"}, {"4.18.0-okd-scos.10", "okd-4.18"},
	}
	shuffled := slices.Clone(ordered)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	slices.SortFunc(shuffled, func(a, b [2]string) int { return index.CompareVersions(a[0], b[0]) })
	if !slices.Equal(shuffled, ordered) {
		t.Errorf("sorted as %v", shuffled)
	}
	for _, v := range ordered {
		if got := index.StreamOf(v[0]).String(); got != v[1] {
			t.Errorf("%s is in stream %s, want %s", v[0], got, v[1])
		}
	}
}

func TestVersionRanges(t *testing.T) {
	all := []string{"4.13.9", "4.14.0-ec.0", "4.14.2", "4.17.3", "4.18.0-rc.1", "4.18.0-okd-scos.8", "5.0.0"}
	for text, want := range map[string]string{
		"":                   strings.Join(all, " "),
		">=4.14 <4.18":       "4.14.0-ec.0 4.14.2 4.17.3",
		" >= 4.14, < 4.18 ":  "4.14.0-ec.0 4.14.2 4.17.3",
		"4.14.x || v4.17.3":  "4.14.0-ec.0 4.14.2 4.17.3",
		">4.17":              "4.18.0-rc.1 4.18.0-okd-scos.8 5.0.0",
		"<=4.14 !=4.14.2":    "4.13.9 4.14.0-ec.0",
		">=4.14.0 <4.17.3":   "4.14.2",
		"5":                  "5.0.0",
		"=4.18.0-okd-scos.8": "4.18.0-okd-scos.8",
	} {
		set, err := index.ParseVersions(text)
		got := strings.Join(slices.DeleteFunc(slices.Clone(all), func(v string) bool { return !set.Has(v) }), " ")
		if err != nil || got != want {
			t.Errorf("%q holds %q (%v), want %q", text, got, err, want)
		}
	}
	for _, text := range []string{">=", "latest", "4.17 ||", "=>4.1", "4.1.2.3"} {
		if _, err := index.ParseVersions(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestRepoName(t *testing.T) {
	for source, want := range map[string]string{
		"https://GitHub.com/org/repo.git/": "github.com/org/repo",
		"git@example.com:org/repo.git":     "example.com/org/repo",
		"https://user:pw@host/a/../../b":   "host/b",
		"file:///srv/repo":                 "", "/srv/repo": "", "../repo": "", "https://../x": "", `https://host/a\b`: "",
	} {
		if got := index.RepoName(source); got != want {
			t.Errorf("RepoName(%q) = %q, want %q", source, got, want)
		}
	}
}

func FuzzVersions(f *testing.F) {
	f.Add(">=4.14 <4.18 || 5.x", "4.17.0-0.nightly-2024-01-02-030405-x86_64")
	f.Fuzz(func(t *testing.T, text, tag string) {
		version, _, _ := index.ParseTag(tag)
		if set, err := index.ParseVersions(text); err == nil {
			set.Has(version)
		}
		if index.CompareVersions(text, version) != -index.CompareVersions(version, text) {
			t.Errorf("%q and %q have no order", text, version)
		}
	})
}
