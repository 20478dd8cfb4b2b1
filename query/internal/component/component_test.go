package component

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/reldex/reldex/index"
)

func TestVersions(t *testing.T) {
	images := []index.Image{
		{Name: "os", Versions: " os=9.0.0, os=9.1.0+build ", DisplayNames: "os=Some OS (9)"},
		{Name: "cli", Versions: "kubectl=1.30.0,engine=1.9.0"},
		{Name: "tools", Versions: "kubectl=1.2.0,engine=1.10.0"},
		{Name: "broken", Versions: "lost=1.0.0,bad=1"},
		{Name: "plain"},
	}
	versions, warnings := Versions(images)
	want := []Version{{"engine", "1.10.0", ""}, {"kubectl", "1.30.0", ""}, {"os", "9.1.0", "Some OS (9)"}}
	if !slices.Equal(versions, want) {
		t.Errorf("got %v, want %v", versions, want)
	}
	if len(warnings) != 2 || !strings.HasSuffix(warnings[0], ": engine") || !strings.Contains(warnings[1], "image broken") {
		t.Errorf("got the warnings %q, want one of engine's versions and one of the image broken", warnings)
	}
	if got, want := Images(images), map[string]string{"os": "os", "engine": "tools", "kubectl": "tools"}; !maps.Equal(got, want) {
		t.Errorf("got the images %v, want %v", got, want)
	}
}

func TestSeveralOperatingSystems(t *testing.T) {
	versions, warnings := Versions([]index.Image{
		{Name: "os", Versions: "machine-os=9.8.20260101-0", DisplayNames: "machine-os=Some CoreOS 9.8"},
		{Name: "os-10", Versions: "machine-os=10.2.20260101-0", DisplayNames: "machine-os=Some CoreOS 10.2"},
	})
	if want := []Version{{"machine-os", "10.2.20260101-0", "Some CoreOS 10.2"}}; !slices.Equal(versions, want) || len(warnings) > 0 {
		t.Errorf("got %v and %q, want %v and no warning", versions, warnings, want)
	}
}

func TestInvalidAnnotations(t *testing.T) {
	for _, lists := range [][2]string{
		{"os"}, {"o=1.0.0"}, {"OS=1.0.0"}, {"os-=1.0.0"}, {"os=v1.0.0"}, {"os=1.0.0,"},
		{"os=1.0.0", "os"}, {"os=1.0.0", "os="}, {"os=1.0.0", "os=a<b>c"},
	} {
		versions, warnings := Versions([]index.Image{{Versions: lists[0], DisplayNames: lists[1]}})
		if len(versions) != 0 || len(warnings) != 1 {
			t.Errorf("%q: got %v and %q, want only a warning", lists, versions, warnings)
		}
	}
}

func FuzzVersions(f *testing.F) {
	f.Add("os=1.0.0-a+b,engine=2.0.0", "os=An OS")
	f.Fuzz(func(t *testing.T, list, names string) {
		versions, _ := Versions([]index.Image{{Versions: list, DisplayNames: names}})
		for i, v := range versions {
			outOfOrder := i > 0 && versions[i-1].Key >= v.Key
			if _, err := semver.Parse(v.Version); err != nil || outOfOrder {
				t.Errorf("%v is invalid or out of order at %d", versions, i)
			}
		}
	})
}
