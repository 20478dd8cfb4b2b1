package ingest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

func TestALaterListOfRPMsCorrectsAnEarlierOne(t *testing.T) {
	for _, order := range [][2]string{{"1.0", "2.0"}, {"2.0", "1.0"}} {
		dir := t.TempDir()
		for _, version := range []string{order[0], order[1], order[1]} {
			list := "bash-5.1-1.el9.x86_64\nkernel-" + version + "-1.el9.x86_64\nrpm-4.16-1.el9.x86_64\n"
			indexed.Ingest(t, dir, "", saved(t, t.TempDir(), "4.1.0-rpms.txt", []byte(list)))
		}
		lists, err := indexed.Open(t, dir).RPMLists("4.1.0")
		if err != nil || len(lists) != 1 || lists[0].Packages[1].Version != order[1]+"-1.el9" {
			t.Errorf("after %v: %+v, %v", order, lists, err)
		}
	}
}

func TestAPartOfAListOfRPMsNeverReplacesIt(t *testing.T) {
	t.Parallel()
	names := strings.Fields("NetworkManager bash coreutils glibc kernel openssl-libs podman rpm systemd util-linux xz")
	for n := range 30 {
		names = append(names, fmt.Sprint("zlib", n))
	}
	fromRPM := func(names []string) string { return strings.Join(names, "-1-1.el9.x86_64\n") + "-1-1.el9.x86_64\n" }
	fromOC := func(names []string) string {
		return "Package contents:\n" + strings.Join(names, "-1-1.el9\n") + "-1-1.el9\n"
	}
	whole, noKernel := fromRPM(names), slices.Delete(slices.Clone(names), 4, 5)
	for _, c := range []struct {
		lists             []string
		packages, partial int
	}{
		{[]string{fromRPM(noKernel)}, 40, 1},
		{[]string{whole, fromRPM(noKernel)}, 41, 0},
		{[]string{fromRPM(noKernel), whole}, 41, 0},
		{[]string{whole, fromRPM(names[:20])}, 41, 0},
		{[]string{whole, fromOC(noKernel)}, 41, 0},
		{[]string{fromOC(noKernel), whole}, 41, 0},
	} {
		dir := t.TempDir()
		for _, list := range c.lists {
			report := ingestAny(t, dir, saved(t, t.TempDir(), "4.1.0.txt", []byte(list)))
			if isNamed := len(report.Failures) > 0; isNamed == (list == whole) {
				t.Errorf("%+v", report)
			}
		}
		ix := indexed.Open(t, dir)
		list, err := ix.RPMs(index.Summary{Version: "4.1.0", Arch: "amd64"})
		rig.Must(t, err)
		partial, err := ix.PartialRPMLists()
		if err != nil || len(list.Packages) != c.packages || len(partial) != c.partial {
			t.Errorf("after %d lists it has %d packages and %d partial lists, want %d and %d", len(c.lists), len(list.Packages), len(partial), c.packages, c.partial)
		}
	}
}
