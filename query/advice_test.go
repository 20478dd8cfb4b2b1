package query_test

import (
	"reflect"
	"testing"

	"github.com/reldex/reldex/query"
)

func TestAdviceCanBeFollowed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.payloads[1].Previous = []string{"4.1.0"}
	cut := func(version string, previous ...string) { w.release(version).Previous = previous }
	w.a.Merge("release-4.2", 1, "team/fix", "OCPBUGS-1: Stop the leak")
	w.a.Set("main", w.a.Tip("release-4.2"))
	cut("4.1.1", "4.1.0")
	cut("4.2.1", "4.1.0", "4.2.0")
	cut("4.2.2", "4.1.1", "4.2.1")
	cut("4.1.2", "4.1.1")
	w.a.Merge("main", 2, "team/other", "OCPBUGS-2: Stop the crash")
	w.a.Set("release-4.3", w.a.Tip("main"))
	w.b.Set("release-4.3", w.b.Tip("main"))
	cut("4.3.0-ec.0", "4.2.2")
	w.a.Merge("release-4.3", 3, "team/third", "OCPBUGS-3: Stop the loop")
	cut("4.3.0-ec.1", "4.3.0-ec.0")

	for _, test := range []struct {
		why, subject, in, take string
		want                   query.Advice
	}{
		{"the first with the fix has a route", "OCPBUGS-1", "4.1.0", "4.2.1", query.Advice{}},
		{"the first with the fix is older than the cluster's", "OCPBUGS-1", "4.1.1", "4.2.2", query.Advice{}},
		{"none has a route yet", "OCPBUGS-1", "4.1.2", "", query.Advice{OutOfReach: "4.2.1"}},
		{"only a pre-release has it", "OCPBUGS-2", "4.2.2", "", query.Advice{OutOfReach: "4.3.0-ec.0"}},
		{"the cluster is on a pre-release", "OCPBUGS-3", "4.3.0-ec.0", "4.3.0-ec.1", query.Advice{Channel: "candidate"}},
	} {
		if in := w.which(test.subject, test.in).In; in.Take != test.take || !reflect.DeepEqual(in.Advice, test.want) {
			t.Errorf("%s: take %q, with %+v", test.why, in.Take, in.Advice)
		}
	}
}

func TestARouteThroughAReleaseThatIsNotIndexedIsNotRuledOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.payloads = w.payloads[:1]
	w.a.Merge("release-4.2", 1, "team/fix", "OCPBUGS-1: Stop the leak")
	w.release("4.2.1").Previous = []string{"4.1.9"}
	if in := w.which("OCPBUGS-1", "4.1.0").In; in.Take != "4.2.1" || !in.Advice.RouteUnknown {
		t.Errorf("take %q, with %+v", in.Take, in.Advice)
	}
}

func TestAdviceSaysThatAnImageIsMerelyGone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ship(w.a, "release-4.1", "Add a parser", vendoring("v1.5.0", "html"))
	ship(w.b, "release-4.1", "Add a parser", vendoring("v1.2.0", "html"))
	w.release("4.1.1")
	later := w.release("4.1.2")
	later.Images, later.Previous = later.Images[:1], []string{"4.1.1"}
	w.advise(false, netAdvisory())
	in, want := w.which("CVE-2026-0001", "4.1.1").In, query.Advice{Gone: []string{"b"}}
	if in.Take != "4.1.2" || !reflect.DeepEqual(in.Advice, want) || !reflect.DeepEqual(in.Components[0].Advice, want) {
		t.Errorf("got %+v, with %+v", in, in.Components)
	}
}
