package release_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index/release"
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

		"4.14.13-assembly.art10187-x86_64":    "4.14.13-assembly.art10187 amd64",
		"4.4.0-0.okd-2020-04-21-163702-beta4": "4.4.0-0.okd-2020-04-21-163702-beta4 ",
		"4.5.0-0.okd-2020-07-14-153706-ga":    "4.5.0-0.okd-2020-07-14-153706-ga ",

		"4.7.0-0.okd-2021-04-24-103438-etcd": "", "4.4.0-0.okd-2020-04-21-163702-beta4-etcd": "",
		"4.17.3-x86_64-etcd": "", "4.17.3-multi-x86_64": "", "4.1.0-etcd": "", "4.1.0-rc.1-etcd": "", "sha256-abc.sig": "", "latest": "", "4.17": "",
	} {
		got := ""
		if version, arch, ok := release.ParseTag(tag); ok {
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
		{"4.9.2-assembly.art7", "4.9-hotfix"},
		{"4.9.0-0.nightly-2021-01-02-030405", "4.9-nightly"}, {"4.9.0-0.nightly-2021-02-01-000000", "4.9-nightly"},
		{"4.5.0-0.okd-2020-06-29-110348-beta6", "okd-4.5"}, {"4.5.0-0.okd-2020-07-14-153706-ga", "okd-4.5"},
		{"4.7.0-0.okd-2021-04-24-103438", "okd-4.7"},
		{"4.18.0-okd-scos.ec.8", "okd-4.18"}, {"4.18.0-okd-scos.8", "okd-4.18"}, {"4.18.0-okd-scos.10", "okd-4.18"},
		{"4.18.0-0.okd-scos-2025-01-02-030405", "okd-4.18-ci"},
	}
	shuffled := slices.Clone(ordered)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	slices.SortFunc(shuffled, func(a, b [2]string) int { return release.CompareVersions(a[0], b[0]) })
	if !slices.Equal(shuffled, ordered) {
		t.Errorf("sorted as %v", shuffled)
	}
	for _, v := range ordered {
		if got := release.StreamOf(v[0]).String(); got != v[1] {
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
		"4.13.9, 4.17.3":     "4.13.9 4.17.3",
		"4.14 5; !=4.14.2":   "4.14.0-ec.0 5.0.0",
		"5":                  "5.0.0",
		"=4.18.0-okd-scos.8": "4.18.0-okd-scos.8",
	} {
		set, err := release.ParseVersions(text)
		got := strings.Join(slices.DeleteFunc(slices.Clone(all), func(v string) bool { return !set.Has(v) }), " ")
		if err != nil || got != want {
			t.Errorf("%q holds %q (%v), want %q", text, got, err, want)
		}
	}
	for _, text := range []string{">=", "latest", "4.17 ||", "=>4.1", "4.1.2.3"} {
		if _, err := release.ParseVersions(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestOnlyGeneralReleasesAreStable(t *testing.T) {
	for version, want := range map[string]bool{
		"4.17.3": true, "4.18.0-okd-scos.8": true, "4.7.0-0.okd-2021-04-24-103438": true, "4.5.0-0.okd-2020-07-14-153706-ga": true,
		"4.17.0-rc.1": false, "4.14.13-assembly.art10187": false, "4.18.0-okd-scos.ec.8": false,
		"4.22.0-0.okd-scos-2026-01-02-030405": false, "4.4.0-0.okd-2020-04-21-163702-beta4": false,
	} {
		if got := (release.Summary{Version: version}).Stable(); got != want {
			t.Errorf("%s: stable is %v", version, got)
		}
	}
}

func TestAHotfixFollowsItsRelease(t *testing.T) {
	for text, want := range map[string]bool{">=4.14.13": true, ">4.14.13 <4.14.14": true, "4.14": true, "<4.14.13": false, "4.14.13": false} {
		set, err := release.ParseVersions(text)
		if got := set.Has("4.14.13-assembly.art10187"); err != nil || got != want {
			t.Errorf("%q holds it: %v, %v", text, got, err)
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
		if got := release.RepoName(source); got != want {
			t.Errorf("RepoName(%q) = %q, want %q", source, got, want)
		}
	}
}

func FuzzVersions(f *testing.F) {
	f.Add(">=4.14 <4.18 || 5.x", "4.17.0-0.nightly-2024-01-02-030405-x86_64")
	f.Fuzz(func(t *testing.T, text, tag string) {
		version, _, _ := release.ParseTag(tag)
		if set, err := release.ParseVersions(text); err == nil {
			set.Has(version)
		}
		if release.CompareVersions(text, version) != -release.CompareVersions(version, text) {
			t.Errorf("%q and %q have no order", text, version)
		}
	})
}
