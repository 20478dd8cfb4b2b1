package ingest_test

import (
	"testing"

	"github.com/reldex/reldex/testdata/indexed"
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
