package registry

import (
	"fmt"
	"net/http"
	"net/http/httptest"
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
