package registry

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/reldex/reldex/ingest/internal/httpclient"
	"github.com/reldex/reldex/testdata/rig"
)

// TestMain keeps the tests from the user's logins.
func TestMain(m *testing.M) {
	os.Setenv("REGISTRY_AUTH_FILE", filepath.Join("testdata", "absent.json"))
	os.Exit(m.Run())
}

func newHTTP(t testing.TB, opts httpclient.Options) *httpclient.Client {
	client, err := httpclient.New(opts)
	rig.Must(t, err)
	t.Cleanup(client.CloseIdleConnections)
	return client
}

func newClient(t testing.TB, opts Options) *Client {
	t.Helper()
	if opts.HTTP == nil {
		opts.HTTP = newHTTP(t, httpclient.Options{PerHost: 1}) // a turn that is never given back shows as a hang
	}
	c, err := New(opts)
	rig.Must(t, err)
	return c
}

func newRelease(version, arch string) v1.Image {
	return rig.Payload{Version: version, Arch: arch, Images: []rig.Component{{Name: "console"}}}.Image()
}

func digestOf(t testing.TB, image interface{ Digest() (v1.Hash, error) }) string {
	digest, err := image.Digest()
	rig.Must(t, err)
	return digest.String()
}

func expectRelease(t testing.TB, c *Client, ref, version string) {
	t.Helper()
	if got, err := c.Release(t.Context(), ref, nil); err != nil || got.Version != version || got.Location != ref {
		t.Errorf("%s: got %+v, %v", ref, got, err)
	}
}

func releaseError(t testing.TB, c *Client, ref string) error {
	_, err := c.Release(t.Context(), ref, nil)
	return err
}

func expectError(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got the error %q, want one with %q", err, word)
		}
	}
}

func writeFile(t testing.TB, path string, content []byte) string {
	rig.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	rig.Must(t, os.WriteFile(path, content, 0o600))
	return path
}

func tempFile(t testing.TB, content []byte) string {
	return writeFile(t, filepath.Join(t.TempDir(), "file"), content)
}

// asWindows encodes text as PowerShell saves it.
func asWindows(text string) (encoded []byte) {
	for _, unit := range utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return encoded
}
