package registry

import (
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"

	"github.com/reldex/reldex/ingest/internal/httpclient"
	"github.com/reldex/reldex/ingest/internal/payload"
	"github.com/reldex/reldex/testdata/rig"
)

func TestReleaseTakesThreeRequests(t *testing.T) {
	traffic, image := new(rig.Traffic), newRelease("4.17.2", "")
	server := rig.ServeRegistry(t, traffic.Watch(rig.RegistryHandler()))
	first, second := server.Push(t, "ocp/release:first", newRelease("4.17.1", "")), server.Push(t, "ocp/release:second", image)
	c := newClient(t, Options{})
	expectRelease(t, c, first, "4.17.1")
	traffic.Take()

	got, err := c.Release(t.Context(), second, func(string) bool { return false })
	rig.Must(t, err)
	if got.Digest != digestOf(t, image) || got.ListDigest != "" || len(got.Images) != 1 {
		t.Errorf("got %+v", got)
	}
	m, err := image.Manifest()
	rig.Must(t, err)
	const get = "GET /v2/ocp/release/"
	want := []string{get + "blobs/" + m.Config.Digest.String(), get + "blobs/" + m.Layers[1].Digest.String(), get + "manifests/second"}
	if got := traffic.Take(); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("requests\n got %q\nwant %q", got, want)
	}

	_, err = c.Release(t.Context(), second, func(digest string) bool { return digest == got.Digest })
	if requests := traffic.Take(); !errors.Is(err, ErrKnown) || len(requests) != 1 {
		t.Errorf("a known release: %v after %q", err, requests)
	}
	expectRelease(t, c, server.Host+"/ocp/release@"+got.Digest, "4.17.2")
	if tags, err := c.Tags(t.Context(), server.Host+"/ocp/release"); !slices.Equal(tags, []string{"first", "second"}) {
		t.Errorf("tags: %q, %v", tags, err)
	}
}

func TestManifestList(t *testing.T) {
	list, images := v1.ImageIndex(empty.Index), map[string]v1.Image{}
	for _, p := range []v1.Platform{{OS: "linux", Architecture: "arm64", Variant: "v8"}, {OS: "linux", Architecture: "amd64"}} {
		images[p.Architecture] = newRelease("4.17.1", p.Architecture)
		list = mutate.AppendManifests(list, mutate.IndexAddendum{Add: images[p.Architecture], Descriptor: v1.Descriptor{Platform: &p}})
	}
	ref := rig.ServeRegistry(t, rig.RegistryHandler()).Push(t, "release:multi", list)
	for filter, arch := range map[string]string{"": "amd64", "linux/arm64": "arm64", "v8$": "arm64"} {
		got, err := newClient(t, Options{Platform: filter}).Release(t.Context(), ref, nil)
		if err != nil || got.Digest != digestOf(t, images[arch]) || got.ListDigest != digestOf(t, list) {
			t.Errorf("%q: got %+v, %v", filter, got, err)
		}
	}
	for _, filter := range []string{"s390x", ".*"} {
		expectError(t, releaseError(t, newClient(t, Options{Platform: filter}), ref), "offers linux/arm64/v8, linux/amd64")
	}
	if _, err := newClient(t, Options{}).Release(t.Context(), ref, func(d string) bool { return d == digestOf(t, list) }); !errors.Is(err, ErrKnown) {
		t.Errorf("a known list: %v", err)
	}
}

// tampering flips a bit in the replies to paths that end in suffix.
func tampering(next http.Handler, suffix string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		if strings.HasSuffix(r.URL.Path, suffix) {
			reply.Body.Bytes()[5] ^= 1 // in gzip, this is the time, which no other checksum covers
		}
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	})
}

func TestTamperingIsRefused(t *testing.T) {
	store, image := rig.RegistryHandler(), newRelease("4.17.1", "")
	rig.ServeRegistry(t, store).Push(t, "release:tag", image)
	m, err := image.Manifest()
	rig.Must(t, err)
	for _, digest := range []string{digestOf(t, image), m.Config.Digest.String(), m.Layers[1].Digest.String()} {
		host := rig.ServeRegistry(t, tampering(store, digest)).Host
		expectError(t, releaseError(t, newClient(t, Options{}), host+"/release@"+digestOf(t, image)), digest)
	}
}

func TestFlakyRegistry(t *testing.T) {
	store := rig.RegistryHandler()
	rig.ServeRegistry(t, store).Push(t, "release:tag", newRelease("4.17.1", ""))
	for _, fault := range rig.Faults() {
		t.Run(string(fault), func(t *testing.T) {
			t.Parallel()
			host := rig.ServeRegistry(t, rig.Flaky(store, rig.Once(fault))).Host
			c := newClient(t, Options{HTTP: newHTTP(t, httpclient.Options{Stall: 300 * time.Millisecond})})
			expectRelease(t, c, host+"/release:tag", "4.17.1")
			if tags, err := c.Tags(t.Context(), host+"/release"); len(tags) != 1 {
				t.Errorf("tags: %q, %v", tags, err)
			}
		})
	}
}

func TestRetriesAreNotStacked(t *testing.T) {
	var failures atomic.Int64
	host := rig.ServeRegistry(t, rig.Flaky(rig.RegistryHandler(), func(r *http.Request) rig.Fault {
		if r.URL.Path == "/v2/" {
			return ""
		}
		failures.Add(1)
		return rig.Unavailable
	})).Host
	c := newClient(t, Options{HTTP: newHTTP(t, httpclient.Options{Deadline: time.Nanosecond})})
	if err := releaseError(t, c, host+"/release:tag"); err.Error() != host+": HTTP 503 Service Unavailable" || failures.Load() > 2 {
		t.Errorf("got %q after %d requests", err, failures.Load())
	}
}

func TestWhatIsNoRelease(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/", rig.RegistryHandler())
	mux.Handle("/v2/loop/", http.RedirectHandler("/v2/loop/again", http.StatusFound))
	server, c := rig.ServeRegistry(t, mux), newClient(t, Options{})
	other, err := random.Image(100, 1)
	rig.Must(t, err)
	for ref, want := range map[string]error{
		server.Push(t, "other:tag", other):       payload.ErrNotRelease,
		server.Push(t, "empty:tag", empty.Image): payload.ErrNotRelease,
		server.Host + "/other:absent":            ErrNotFound,
	} {
		if err := releaseError(t, c, ref); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", ref, err, want)
		}
	}
	expectError(t, releaseError(t, c, server.Host+"/loop:tag"), "too many redirects")
}

func TestReferenceNeedsARegistry(t *testing.T) {
	c := newClient(t, Options{HTTP: newHTTP(t, httpclient.Options{Offline: true})})
	for _, ref := range []string{"", "4.17.3", "release.json", "ocp/release:4.17.3", "./dir/file", "../dir", "/tmp/file", "C:/file", "https://host.test/r", "host.test/UPPER"} {
		_, tagsErr := c.Tags(t.Context(), ref)
		if err := releaseError(t, c, ref); !errors.Is(err, ErrNoRegistry) || !errors.Is(tagsErr, ErrNoRegistry) {
			t.Errorf("%q: got %v and %v", ref, err, tagsErr)
		}
	}
	if err := releaseError(t, c, "docker://host.test/release:tag"); !errors.Is(err, httpclient.ErrOffline) {
		t.Errorf("a good reference, offline: %v", err)
	}
}

// The proxy stands in for every host, so none is looked up or dialled.
func TestPlainHTTPThroughProxy(t *testing.T) {
	server := rig.ServeRegistry(t, rig.RegistryHandler())
	server.Push(t, "release:tag", newRelease("4.17.1", ""))
	relay := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Host = server.Host }}
	proxy := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		relay.ServeHTTP(w, r)
	}))
	for name, value := range map[string]string{"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": "", "no_proxy": ""} {
		t.Setenv(name, value)
	}
	expectRelease(t, newClient(t, Options{Insecure: true}), "registry.test/release:tag", "4.17.1")
	expectError(t, releaseError(t, newClient(t, Options{}), "registry.test/release:tag"), "the proxy answered HTTP 403")
}

func TestPlainHTTPIsForLoopback(t *testing.T) {
	for host, permitted := range map[string]bool{"127.0.0.1:5000": true, "[::1]": true, "localhost": true, "10.0.0.1:5000": false, "registry.test": false} {
		req := httptest.NewRequest(http.MethodGet, "http://"+host+"/v2/", nil)
		if strict, lax := (guard{}).check(req), (guard{insecure: true}).check(req); (strict == nil) != permitted || lax != nil {
			t.Errorf("%s: got %v, and if insecure %v", host, strict, lax)
		}
	}
}

func TestCorpusRegistry(t *testing.T) {
	t.Parallel()
	host, _ := rig.ServeCorpus(t)
	c := newClient(t, Options{})
	tags, err := c.Tags(t.Context(), host+"/series/release")
	rig.Must(t, err)
	nodes, err := nodesIn(t, c, "http://"+host+"/graph", []string{"stable-4.9"}, "")
	rig.Must(t, err)
	if len(nodes) == 0 {
		t.Fatal("the graph is empty")
	}
	for _, node := range nodes { // they are on the last of many pages
		if !slices.Contains(tags, node.Version+"-x86_64") {
			t.Errorf("no tag for %s", node.Version)
		}
	}
	expectRelease(t, c, nodes[0].Payload, nodes[0].Version)
}
