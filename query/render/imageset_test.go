package render_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/testdata/rig"
)

func TestAnImageSetNamesOnlyChannelsThatOCMirrorCanJoin(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ family, arch, stops, want string }{
		{"eus", "amd64", "4.16.67 4.17.56 4.18.52", "fast-4.16 fast-4.17 fast-4.18"},
		{"eus", "amd64", "4.17.56", "fast-4.17"},
		{"eus", "amd64", "4.16.60 4.16.67", "eus-4.16"},
		{"stable", "arm64", "4.16.55 4.17.56", "architectures: stable-4.16 stable-4.17"},
	} {
		plan := &query.Upgrade{From: "4.16.5", Channel: c.family, Arch: c.arch}
		for stop := range strings.FieldsSeq(c.stops) {
			plan.Hops, plan.To = append(plan.Hops, query.Hop{To: stop}), stop
		}
		var text strings.Builder
		rig.Must(t, render.ImageSet(&text, plan))
		if got := strings.Join(regexp.MustCompile(`architectures:|[a-z]+-4\.\d+`).FindAllString(text.String(), -1), " "); got != c.want {
			t.Errorf("%v: got %s", c, got)
		}
	}
}
