package registry

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reldex/reldex/ingest/internal/httpclient"
	"github.com/reldex/reldex/testdata/rig"
)

// pagedTags serves one tag on each page, and the Link that link gives for its number.
func pagedTags(link func(r *http.Request, page int) string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("page"))
		w.Header().Set("Link", link(r, page))
		fmt.Fprintf(w, `{"tags": ["tag-%d"]}`, page)
	})
}

// fivePages links them below a base, in which HOST stands for the registry.
func fivePages(base string) http.Handler {
	return pagedTags(func(r *http.Request, page int) string {
		if page == 4 {
			return `<?page=3>; rel="prev"`
		}
		return fmt.Sprintf(`<?page=0>; rel="first", <%s?page=%d>; rel="next"`, strings.ReplaceAll(base, "HOST", r.Host), page+1)
	})
}

func TestEachPageOfTagsIsRetried(t *testing.T) {
	t.Parallel()
	for _, fault := range []rig.Fault{rig.Throttle, rig.BadGateway, rig.Cut} {
		traffic := new(rig.Traffic)
		host := rig.ServeRegistry(t, traffic.Watch(rig.Flaky(fivePages("/v2/r/tags/list"), rig.Every(2, fault)))).Host
		tags, err := newClient(t, Options{}).Tags(t.Context(), host+"/release")
		if requests := traffic.Take(); len(tags) != 5 || len(requests) != 1+2*5 {
			t.Errorf("%s: got %q, %v after %q", fault, tags, err, requests)
		}
	}
}

func TestSignaturesArePassedOverWithoutLosingATag(t *testing.T) {
	t.Parallel()
	const perPage = 20
	releases := []string{"4.1.0", "4.1.1", "v4.2.0", "v4.2.1"}
	for name, c := range map[string]struct {
		signatures, pages int
		// withoutTag says where a registry goes on from a tag that it lacks, or -1 if it refuses.
		withoutTag func(at int) int
	}{
		"by the specification":           {256, 2, func(at int) int { return at }},
		"one tag is skipped":             {256, 2, func(at int) int { return at + 1 }},
		"a release would be the one":     {240, 14, func(at int) int { return at + 1 }},
		"the list starts again":          {256, 14, func(int) int { return 0 }},
		"a tag that it lacks is refused": {256, 14, func(int) int { return -1 }},
	} {
		all := slices.Clone(releases)
		for i := range c.signatures {
			all = append(all, fmt.Sprintf("sha256-%02x%062d.sig", i, 0))
		}
		slices.Sort(all)
		var pages atomic.Int64
		registry := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			pages.Add(1)
			start, exists := slices.BinarySearch(all, r.FormValue("last"))
			if exists {
				start++
			} else if r.FormValue("last") != "" {
				start = c.withoutTag(start)
			}
			if start < 0 {
				http.NotFound(w, r)
				return
			}
			page := all[start:min(start+perPage, len(all))]
			if start+perPage < len(all) {
				w.Header().Set("Link", fmt.Sprintf(`<?last=%s>; rel="next"`, page[perPage-1]))
			}
			fmt.Fprintf(w, `{"tags": ["%s"]}`, strings.Join(page, `", "`))
		})
		tags, err := newClient(t, Options{}).Tags(t.Context(), rig.ServeRegistry(t, registry).Host+"/release")
		tags = slices.DeleteFunc(tags, func(tag string) bool { return strings.HasSuffix(tag, ".sig") })
		const ping = 1
		if !slices.Equal(tags, releases) || int(pages.Load()) != ping+c.pages {
			t.Errorf("%s: got %q, %v after %d requests", name, tags, err, pages.Load())
		}
	}
}

func TestLinksOfTagsOverTLS(t *testing.T) {
	t.Parallel()
	for base, want := range map[string]string{
		"https://HOST/v2/r/tags/list":          "5 <nil>",
		"http://HOST/v2/r/tags/list":           "5 <nil>",
		"https://127.0.0.1/v2/r/tags/list":     "5 <nil>",
		"https://other.invalid/v2/r/tags/list": "on another host",
	} {
		server := httptest.NewTLSServer(fivePages(base))
		c := newClient(t, Options{HTTP: newHTTP(t, httpclient.Options{Insecure: true}), Insecure: true})
		tags, err := c.Tags(t.Context(), server.Listener.Addr().String()+"/release")
		if got := fmt.Sprint(len(tags), err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", base, got, want)
		}
		server.Close()
	}
}

func TestLoopOfTagsIsRefused(t *testing.T) {
	var tokens atomic.Int64
	for name, link := range map[string]func(*http.Request, int) string{
		"to itself":           func(*http.Request, int) string { return "<?page=0>" },
		"in a ring":           func(_ *http.Request, page int) string { return fmt.Sprintf("<?page=%d>", (page+1)%3) },
		"with ever new links": func(*http.Request, int) string { return fmt.Sprintf("<?token=%d>", tokens.Add(1)) },
	} {
		traffic := new(rig.Traffic)
		host := rig.ServeRegistry(t, traffic.Watch(pagedTags(link))).Host
		_, err := newClient(t, Options{}).Tags(t.Context(), host+"/release")
		expectError(t, err, "in a loop")
		if requests := traffic.Take(); len(requests) > 5 {
			t.Errorf("%s: %d requests", name, len(requests))
		}
	}
}
