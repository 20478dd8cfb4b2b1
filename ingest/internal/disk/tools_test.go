package disk

import (
	"bytes"
	"io"
	"log"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/reldex/reldex/testdata/rig"
)

// publish puts a release and its component on a loopback registry.
func publish(t *testing.T) (p rig.Payload, ref string) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	host := server.Listener.Addr().String()
	rig.Must(t, crane.Push(component(), host+"/acme/components:anvil"))

	p = sample("4.90.1", "")
	p.Extra = map[string][]byte{"image-references": bytes.ReplaceAll(p.Files()["image-references"],
		[]byte("registry.example.com/components@"+p.Images[0].Digest()), []byte(host+"/acme/components@"+digest(component())))}
	ref = host + "/acme/release:4.90.1-x86_64"
	rig.Must(t, crane.Push(p.Image(), ref))
	return p, ref
}

func run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}

func TestWrittenByOC(t *testing.T) {
	p, ref := publish(t)
	want := digest(p.Image())

	tree := t.TempDir()
	// The two images share a layer. If oc copies both at once, it stages them under one name and loses one.
	out, err := rig.OC(t, "adm", "release", "mirror", "--insecure", "--max-per-registry", "1", "--from", ref, "--to-dir", tree).CombinedOutput()
	// Having mirrored a release that is not signed, oc fails to save its signatures.
	if err != nil && !bytes.Contains(out, []byte("failed to retrieve cached signatures")) {
		t.Fatalf("%v\n%s", err, out)
	}
	const spec = "file://openshift/release:4.90.1-x86_64"
	for _, source := range []string{tree, tree + "/v2", tree + "/v2/openshift/release", spec, "file://openshift/release"} {
		if got := only(t, source, Options{Dir: tree}, p, want); got.Location != spec {
			t.Errorf("%s: location %q", source, got.Location)
		}
	}
	only(t, "file://openshift/release@"+want, Options{Dir: tree}, p, want)
	fails(t, spec+"-anvil", Options{Dir: tree}, "no release named 4.90.1-x86_64-anvil")
	fails(t, spec, Options{Dir: t.TempDir()}, "--dir")

	single := t.TempDir()
	run(t, rig.OC(t, "image", "mirror", "--insecure", "--dir", single, ref, "file://some/where:else"))
	only(t, single, Options{}, p, want)

	parent := t.TempDir()
	extracted := filepath.Join(parent, "release-manifests")
	run(t, rig.OC(t, "adm", "release", "extract", "--insecure", "--to", extracted, ref))
	only(t, extracted, Options{}, p, "")
	only(t, parent, Options{}, p, "")
	only(t, filepath.Join(extracted, "image-references"), Options{}, p, "")

	info := run(t, rig.OC(t, "adm", "release", "info", "--insecure", "-o", "json", ref))
	if found, err := readAll(t, save(t, "info.json", info), Options{}); err != nil || found[0].Release.Digest != want {
		t.Errorf("info -o json: found %+v, %v", found, err)
	}
}

func TestWrittenBySkopeo(t *testing.T) {
	skopeo := rig.Program(t, "skopeo")
	p, ref := publish(t)
	want, dir := digest(p.Image()), t.TempDir()
	copyTo := func(from, to string, flags ...string) {
		run(t, exec.Command(skopeo, append([]string{"--insecure-policy", "copy", "--src-tls-verify=false", from, to}, flags...)...))
	}
	const spec = "registry.example.com/acme/release:4.90.1-x86_64"
	for _, form := range []struct {
		transport, name, reference, digest string
		flags                              []string
	}{
		{transport: "dir:", name: "plain", digest: want},
		{transport: "dir:", name: "converted", flags: []string{"--format=oci"}},
		{transport: "oci:", name: "layout", reference: ":4.90.1"},
		{transport: "oci-archive:", name: "oci.tar", reference: ":" + spec},
		{transport: "docker-archive:", name: "docker.tar", reference: ":" + spec},
	} {
		path := filepath.Join(dir, form.name)
		copyTo("docker://"+ref, form.transport+path+form.reference, form.flags...)
		for _, source := range []string{path, form.transport + path, form.transport + path + form.reference} {
			got := only(t, source, Options{}, p, form.digest)
			if !IsLocal(source) || (got.Location == spec) != (form.reference == ":"+spec) {
				t.Errorf("%s: local is %t, location %q", source, IsLocal(source), got.Location)
			}
		}
		fails(t, form.transport+path+":other", Options{}, "no release named other")
	}

	// Out of a docker archive, skopeo makes up a manifest in Docker's format.
	copyTo("docker-archive:"+dir+"/docker.tar", "dir:"+dir+"/second-hand")
	only(t, dir+"/second-hand", Options{}, p, "")

	multi := list(sample("4.90.1", "arm64").Image(), p.Image())
	rig.Must(t, remote.WriteIndex(must(name.ParseReference(ref)), multi))
	copyTo("docker://"+ref, "dir:"+dir+"/multi", "--all")
	if got := only(t, dir+"/multi", Options{}, p, want); got.ListDigest != digest(multi) {
		t.Errorf("list digest %q", got.ListDigest)
	}
	copyTo("docker://"+ref, "oci:"+dir+"/multi-oci", "--all")
	if got := only(t, dir+"/multi-oci", Options{}, p, ""); got.ListDigest != "" {
		t.Errorf("list digest %q of a converted list", got.ListDigest)
	}
}

func TestWrittenByCrane(t *testing.T) {
	p, dir := sample("4.90.1", ""), t.TempDir()
	rig.Must(t, crane.Save(p.Image(), "registry.example.com/release:1", dir+"/saved.tar"))
	only(t, dir+"/saved.tar", Options{}, p, "")
	rig.Must(t, crane.SaveOCI(p.Image(), dir+"/layout"))
	only(t, dir+"/layout", Options{}, p, digest(p.Image()))
}

func TestCorpusTree(t *testing.T) {
	_, corpus := rig.Corpus(t)
	repo := filepath.Join(corpus, "images", "v2", "real", "release")
	found, err := readAll(t, repo, Options{})
	rig.Must(t, err)
	if tags := must(filepath.Glob(repo + "/manifests/*-x86_64")); len(found) != len(tags) {
		t.Errorf("found %d of %d releases", len(found), len(tags))
	}
	for _, f := range found {
		if f.Err != nil || f.Release.Location != "file://real/release:"+f.Release.Tag() {
			t.Errorf("%s: %v", f.Name, f.Err)
		}
	}
}
