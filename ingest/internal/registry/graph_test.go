package registry

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/testdata/rig"
)

const savedGraph = `{"nodes": [
  {"version": "4.17.10", "payload": "r.test/r:b", "metadata": {"io.openshift.upgrades.graph.release.channels": "fast-4.17"}},
  {"version": "4.17.9", "payload": "r.test/r:a", "metadata": {"io.openshift.upgrades.graph.release.channels": "fast-4.17,stable-4.17"}}
], "edges": [[1, 0]]}`

func nodesIn(t *testing.T, c *Client, urlOrFile string, channels []string, arch string) ([]Node, error) {
	graphs, err := c.Graphs(t.Context(), urlOrFile, channels, arch)
	return c.Nodes(graphs), err
}

func TestGraphServer(t *testing.T) {
	url := rig.Serve(t, rig.Flaky(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept") != "application/json" || r.FormValue("channel") == "bad" {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		fmt.Fprintf(w, `{"nodes": [{"version": "4.17.1", "payload": %q}, {"version": "4.16.1", "payload": %q}]}`, r.FormValue("channel"), r.FormValue("arch"))
	}), rig.Once(rig.Cut)))
	c := newClient(t, Options{})
	got, err := nodesIn(t, c, url, []string{"stable", "fast"}, "aarch64")
	if want := []Node{{"4.16.1", "arm64"}, {"4.17.1", "fast"}, {"4.17.1", "stable"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	got, err = nodesIn(t, c, url+"?channel=eus", nil, "")
	if want := []Node{{"4.16.1", "amd64"}, {"4.17.1", "eus"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	_, err = nodesIn(t, c, url, nil, "")
	expectError(t, err, "asked for a channel")
	_, err = nodesIn(t, c, url, []string{"bad"}, "")
	expectError(t, err, "channel bad", "HTTP 400")
}

func TestSavedGraph(t *testing.T) {
	c, path := newClient(t, Options{}), tempFile(t, asWindows(savedGraph))
	all := []Node{{"4.17.9", "r.test/r:a"}, {"4.17.10", "r.test/r:b"}}
	if got, err := nodesIn(t, c, path, nil, ""); !slices.Equal(got, all) {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := nodesIn(t, c, path, []string{"stable-4.17"}, ""); !slices.Equal(got, all[:1]) {
		t.Errorf("one channel: got %v, %v", got, err)
	}
	for text, want := range map[string]string{"<html>": "not valid JSON", `{"kind": "x"}`: "not a graph", `{"nodes": [{}]}`: "no node has"} {
		path := tempFile(t, []byte(text))
		_, err := nodesIn(t, c, path, nil, "")
		expectError(t, err, path, want)
	}
}

func FuzzGraph(f *testing.F) {
	f.Add([]byte(savedGraph))
	f.Fuzz(func(t *testing.T, text []byte) {
		reply, err := parseGraph(text)
		if err == nil && len(reply.Nodes) > 0 && len(reply.Graph("", "").Nodes) == 0 {
			t.Errorf("accepted %+v", reply)
		}
	})
}

func TestBareNodesArePassedOver(t *testing.T) {
	var warnings []string
	c := newClient(t, Options{Warn: func(w string) { warnings = append(warnings, w) }})
	path := tempFile(t, []byte(`{"nodes": [{"version": "4.3.1"}, {"version": "4.3.2", "payload": "r.test/r:a"}, {"payload": "r.test/r:b"}]}`))
	if got, err := nodesIn(t, c, path, nil, ""); !slices.Equal(got, []Node{{"4.3.2", "r.test/r:a"}}) {
		t.Errorf("got %v, %v", got, err)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], `"4.3.1", "r.test/r:b"`) {
		t.Errorf("warnings: %q", warnings)
	}
}
