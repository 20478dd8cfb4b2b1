package registry

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"os/exec"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/reldex/reldex/ingest/internal/httpclient"
	"github.com/reldex/reldex/testdata/rig"
)

func someBundle(size int) []byte {
	content := make([]byte, size)
	rand.Read(content)
	return content
}

func expectBundle(t *testing.T, c *Client, ref string, want []byte) {
	t.Helper()
	var got bytes.Buffer
	if err := c.Pull(t.Context(), ref, &got); err != nil || !bytes.Equal(got.Bytes(), want) {
		t.Errorf("%s: got %d of %d bytes, %v", ref, got.Len(), len(want), err)
	}
}

func TestBundleIsAValidImage(t *testing.T) {
	c, ref := newClient(t, Options{}), rig.ServeRegistry(t, rig.RegistryHandler()).Host+"/bundle:tag"
	for _, size := range []int{0, 1, tarBlock, 100_001} {
		_, err := c.Push(t.Context(), ref, tempFile(t, someBundle(size)))
		rig.Must(t, err)
		image, err := crane.Pull(ref, crane.WithAuth(authn.Anonymous))
		rig.Must(t, err)
		rig.Must(t, validate.Image(image))
	}
}

func TestBundleThroughFlakyRegistry(t *testing.T) {
	t.Parallel()
	store, c, content := rig.RegistryHandler(), newClient(t, Options{}), someBundle(100_001)
	once := rig.Once(rig.Drop)
	pushing := rig.ServeRegistry(t, rig.Flaky(store, func(r *http.Request) rig.Fault {
		writes := r.Method == http.MethodPut || r.Method == http.MethodPost
		if !writes || r.URL.RawQuery != "" {
			return "" // an upload has a new URL every time
		}
		return once(r)
	}))
	digest, err := c.Push(t.Context(), pushing.Host+"/bundle:one", tempFile(t, content))
	rig.Must(t, err)
	if again, err := c.Push(t.Context(), pushing.Host+"/bundle:two", tempFile(t, content)); again != digest {
		t.Errorf("the same content became %s and %s, %v", digest, again, err)
	}
	expectBundle(t, c, rig.ServeRegistry(t, rig.Flaky(store, rig.Once(rig.Cut))).Host+"/bundle@"+digest, content)
}

func TestTamperedBundleWritesNothing(t *testing.T) {
	store, c := rig.RegistryHandler(), newClient(t, Options{})
	ref := rig.ServeRegistry(t, store).Host + "/bundle:tag"
	_, err := c.Push(t.Context(), ref, tempFile(t, someBundle(1000)))
	rig.Must(t, err)
	parsed, err := c.parseReference(ref)
	rig.Must(t, err)
	s, err := c.session(parsed.Context())
	rig.Must(t, err)
	layer, err := c.findBundle(t.Context(), s, parsed)
	rig.Must(t, err)

	var got bytes.Buffer
	expectError(t, c.Pull(t.Context(), rig.ServeRegistry(t, tampering(store, layer.Digest.Hex)).Host+"/bundle:tag", &got), layer.Digest.Hex)
	if got.Len() > 0 {
		t.Errorf("%d bytes were written", got.Len())
	}
}

func TestOtherImageIsNoBundle(t *testing.T) {
	image, err := random.Image(100, 1)
	rig.Must(t, err)
	config, err := image.ConfigName()
	rig.Must(t, err)
	traffic := new(rig.Traffic)
	ref := rig.ServeRegistry(t, traffic.Watch(rig.RegistryHandler())).Push(t, "other:tag", image)
	err = newClient(t, Options{}).Pull(t.Context(), ref, io.Discard)
	if requests := traffic.Take(); !errors.Is(err, ErrNotBundle) || requests[len(requests)-1] != "GET /v2/other/blobs/"+config.String() {
		t.Errorf("got %v after %q", err, requests)
	}
}

func TestSkopeoCarriesBundle(t *testing.T) {
	t.Parallel()
	skopeo, server, content := rig.Program(t, "skopeo"), rig.DockerRegistry(t), someBundle(300_000)
	c := newClient(t, Options{HTTP: newHTTP(t, httpclient.Options{CAFiles: []string{server.CAFile}}), AuthFile: server.AuthFile})
	_, err := c.Push(t.Context(), server.Host+"/outside:tag", tempFile(t, content))
	rig.Must(t, err)

	media := "oci:" + t.TempDir() + ":tag"
	for _, route := range [][2]string{{"docker://" + server.Host + "/outside:tag", media}, {media, "docker://" + server.Host + "/inside:tag"}} {
		cmd := exec.Command(skopeo, "--insecure-policy", "copy", "--authfile", server.AuthFile, "--src-tls-verify=false", "--dest-tls-verify=false", route[0], route[1])
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	expectBundle(t, c, server.Host+"/inside:tag", content)
}
