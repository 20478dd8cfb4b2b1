package gomod

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/history"
)

func TestWhatADockerfileTakesFrom(t *testing.T) {
	const ci = "registry.ci.openshift.org/ocp/"
	for text, want := range map[string]string{
		"FROM " + ci + "4.14:cli":  "cli",
		"FROM " + ci + "4.14:base": "",
		"FROM " + ci + "builder:rhel-9-golang-1.22-openshift-4.17\nFROM " + ci + "4.17:base-rhel9": "",
		"from --platform=amd64 quay.io/openshift/origin-cli:4.14\r\n":                              "cli",
		"FROM registry.redhat.io/openshift4/ose-cli-rhel9@sha256:00":                               "cli",
		"FROM scratch\nCOPY \\\n  # the client\n  --from=" + ci + "4.14:tools /oc /oc":             "tools",
		"FROM " + ci + "4.14:cli AS Client\nFROM scratch\nCOPY --from=client /oc /oc":              "cli",
		"FROM " + ci + "4.14:cli\nFROM scratch\nCOPY --from=0 /oc /oc":                             "cli",
		"FROM " + ci + "4.14:cli AS unused\nFROM scratch":                                          "",
		"FROM " + ci + "4.14:cli AS a\nFROM " + ci + "4.14:etcd AS b\nCOPY --from=a / /\nFROM b":   "cli etcd",
		"ARG V=4.14\nARG CLI=\"" + ci + "${V}:cli\"\nFROM $CLI":                                    "cli",
		"FROM ${CLI:-" + ci + "4.14:cli}":                                                          "cli",
		"# FROM " + ci + "4.14:cli\nCOPY --from=x\nFROM --x":                                       "",
	} {
		if got, err := parseDockerfile([]byte(text)); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestDockerfilesAreCollectedWithTheModules(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	from := func(image string) string { return "FROM quay.io/openshift/origin-" + image + "\n" }
	root := r.tree(files{
		"go.mod": goMod("m"), "Dockerfile.rhel": from("cli"), "Dockerfile.dev": from("tests"), "Dockerfile.md": from("docs"),
		"images/agent/Dockerfile": from("tools"), "pkg/Dockerfile": from("unsought"),
	})
	found := Lists(t.Context(), r.read, r.read, []git.Hash{root})[root].Dockerfiles
	siblings := []string{"agent", "operator"}
	if got := fmt.Sprint(found.SourcesOf("agent", siblings), found.SourcesOf("operator", siblings)); found.State != fact.DockerfilesRead || got != "[cli tools] [cli]" {
		t.Errorf("got %s, from %+v", got, found)
	}

	refusing := func(context.Context, history.Wanted, history.Visit) error { return history.ErrNoFiles }
	if list := Lists(t.Context(), r.read, refusing, []git.Hash{root})[root]; len(list.Mains) != 1 || list.Retry || list.Dockerfiles.State != fact.DockerfilesRefused {
		t.Errorf("where Dockerfiles are refused: %+v", list)
	}
}

func TestEachImageGetsItsOwnDockerfiles(t *testing.T) {
	t.Parallel()
	var d fact.Dockerfiles
	for path, source := range map[string]string{
		"images/installer/Dockerfile.ci": "etcd", "images/installer/Dockerfile.upi.ci": "cli", "images/openstack/Dockerfile.ci": "cli",
		"images/baremetal/Dockerfile.ci": "hyperkube", "images/tests/Dockerfile.rhel": "tools", "images/base/Dockerfile": "pod",
	} {
		d.Files = append(d.Files, fact.Dockerfile{Path: path, Sources: []string{source}})
	}
	want := map[string]string{"installer": "[etcd pod]", "baremetal-installer": "[hyperkube pod]", "tests": "[pod tools]", "agent": "[cli hyperkube pod]"}
	for image, sources := range want {
		if got := fmt.Sprint(d.SourcesOf(image, []string{"agent", "baremetal-installer", "installer", "tests"})); got != sources {
			t.Errorf("%s takes from %s, want %s", image, got, sources)
		}
	}
}
