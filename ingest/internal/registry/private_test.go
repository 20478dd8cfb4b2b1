package registry

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/reldex/reldex/testdata/rig"
)

func TestSiteMirrorMaySendToItsOwnNetwork(t *testing.T) {
	store := rig.RegistryHandler()
	storage := rig.ServeRegistry(t, store)
	storage.Push(t, "release:tag", newRelease("4.17.1", ""))
	// By name, the mirror is another host than its token server and its storage.
	mirror := strings.Replace(rig.ServeRegistry(t, rig.SiteMirror(t, store, "http://"+storage.Host, httptest.NewServer)).Host, "127.0.0.1", "localhost", 1)

	c := newClient(t, Options{})
	expectRelease(t, c, mirror+"/release:tag", "4.17.1")
	if tags, err := c.Tags(t.Context(), mirror+"/release"); len(tags) != 1 {
		t.Errorf("tags: %q, %v", tags, err)
	}
	_, err := c.Push(t.Context(), mirror+"/bundle:tag", tempFile(t, []byte("content")))
	rig.Must(t, err)
	rig.Must(t, c.Pull(t.Context(), mirror+"/bundle:tag", io.Discard))
}

func TestStaleLoginForAPublicRepository(t *testing.T) {
	store := rig.RegistryHandler()
	storage := rig.ServeRegistry(t, store)
	storage.Push(t, "release:tag", newRelease("4.17.1", ""))
	host := rig.ServeRegistry(t, rig.SiteMirror(t, store, "http://"+storage.Host, httptest.NewServer)).Host
	var warnings []string
	c := newClient(t, Options{AuthFile: tempFile(t, rig.PullSecret(host, "me", "expired")), Warn: func(w string) { warnings = append(warnings, w) }})
	for range 2 {
		expectRelease(t, c, host+"/release:tag", "4.17.1")
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], "tried the entry") {
		t.Errorf("warnings: %q", warnings)
	}
}

// nowhere stands in for the network, so that nothing is dialled.
type nowhere struct{}

var errLetThrough = errors.New("let through")

func (nowhere) RoundTrip(*http.Request) (*http.Response, error) { return nil, errLetThrough }

func TestWhereARegistryMaySend(t *testing.T) {
	names := map[string][]netip.Addr{
		"mirror.test": {netip.MustParseAddr("10.0.0.1")},
		"public.test": {netip.MustParseAddr("192.0.2.1")},
		"mixed.test":  {netip.MustParseAddr("10.0.0.1"), netip.MustParseAddr("192.0.2.1")},
	}
	for _, c := range []struct {
		registry, target string
		permitted        bool
	}{
		{"10.0.0.1:8443", "10.0.0.2:9000", true},
		{"mirror.test", "192.168.0.2", true},
		{"mirror.test", "[fd12::1]", true},
		{"mirror.test", "169.254.0.1", false},
		{"mirror.test", "0.0.0.0", false},
		{"public.test", "storage.test", true},
		{"public.test", "192.0.2.2", true},
		{"public.test", "10.0.0.2", false},
		{"public.test", "[::ffff:10.0.0.2]", false},
		{"public.test", "LocalHost.:5000", false},
		{"192.0.2.1", "127.0.0.1", false},
		{"mixed.test", "10.0.0.2", false},
		{"unknown.test", "10.0.0.2", false},
	} {
		f := newFence(c.registry, nowhere{})
		f.lookUp = func(_ context.Context, _, host string) ([]netip.Addr, error) { return names[host], nil }
		target := "https://" + c.target + "/blob"
		for _, address := range []string{target, f.withAlias(target)} {
			_, err := f.RoundTrip(httptest.NewRequest(http.MethodGet, address, nil)) //nolint:bodyclose // there is never a reply
			if errors.Is(err, errLetThrough) != c.permitted {
				t.Errorf("%s to %s: %v", c.registry, address, err)
			}
		}
	}
}

func TestSchema1IsNamed(t *testing.T) {
	host := rig.ServeRegistry(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/vnd.docker.distribution.manifest.v1+prettyjws")
		_, _ = io.WriteString(w, `{"schemaVersion": 1, "name": "release", "fsLayers": [{"blobSum": "sha256:00"}]}`)
	})).Host
	expectError(t, releaseError(t, newClient(t, Options{}), host+"/release:tag"), "schema 1 manifest")
}
