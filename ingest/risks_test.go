package ingest_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-containerregistry/pkg/crane"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

// graphData returns the files of a copy that declares one risk. Its channel lists 4.1.0, 4.1.1 and any later versions.
func graphData(root, risk string, later ...string) map[string][]byte {
	more := ""
	for _, version := range later {
		more += "- " + version + "\r\n"
	}
	return map[string][]byte{
		root + "version":                  []byte("1.1.0\n"),
		root + "channels/stable-4.1.yaml": []byte("\ufeffname: stable-4.1\r\nversions:\r\n- 4.1.0\r\n- 4.1.1\r\n" + more),
		root + "blocked-edges/a.yaml":     []byte("to: 4.1.1\nfrom: .*\nname: " + risk + "\nmatchingRules: [{type: Always}]\n"),
	}
}

func tarOf(t *testing.T, day int, files map[string][]byte) []byte {
	tree := fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: content, ModTime: time.Date(2026, 1, day, 0, 0, 0, 0, time.UTC)}
	}
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	rig.Must(t, errors.Join(archive.AddFS(tree), archive.Close()))
	return packed.Bytes()
}

func risksIn(t *testing.T, dir string) (names string) {
	data, err := indexed.Open(t, dir).GraphData()
	rig.Must(t, err)
	if data == nil {
		return "no data"
	}
	for _, risk := range data.Declared {
		names += risk.Name
	}
	return names
}

func TestTheLaterGraphDataWinsWholeInAnyOrder(t *testing.T) {
	files := t.TempDir()
	older, newer := saved(t, files, "old.tar", tarOf(t, 9, graphData("", "Lifted"))), saved(t, files, "new.tar", tarOf(t, 2, graphData("data-main/", "Found", "4.1.2")))
	cut := tarOf(t, 3, graphData("", "Cut"))
	for _, order := range [][]string{{older, newer}, {newer, older}} {
		dir := t.TempDir()
		indexed.Ingest(t, dir, "", order...)
		if report := ingestAny(t, dir, saved(t, files, "cut.tar", cut[:len(cut)-1534])); len(report.Failures) == 0 {
			t.Error("an archive that is cut off was taken")
		}
		if got := risksIn(t, dir); got != "Found" {
			t.Errorf("from %v: %s", order, got)
		}
	}
}

func TestGraphImage(t *testing.T) {
	image, err := crane.Image(graphData("var/lib/cincinnati-graph-data/", "Carried"))
	rig.Must(t, err)
	image, err = mutate.Config(image, v1.Config{Cmd: []string{"/bin/bash", "-c", "exec cp -rp /var/lib/cincinnati-graph-data/* /elsewhere"}})
	rig.Must(t, err)
	registry, layout, archive := rig.ServeRegistry(t, rig.RegistryHandler()), t.TempDir(), filepath.Join(t.TempDir(), "image.tar")
	registry.Push(t, "openshift/graph-image:latest", image)
	rig.Must(t, errors.Join(crane.SaveOCI(image, layout), crane.Save(image, "graph-image:latest", archive)))
	for _, source := range []string{registry.Host + "/openshift/graph-image:latest", layout, archive} {
		dir := t.TempDir()
		indexed.Write(t, dir, func(w *index.Writer) error {
			_, err := ingest.Sources(t.Context(), w, []string{source}, ingest.Options{})
			return err
		})
		if got := risksIn(t, dir); got != "Carried" {
			t.Errorf("from %s: %s", source, got)
		}
	}
}

const riskyGraph = `{"version": 1, "nodes": [{"version": "4.1.0", "payload": "a"}, {"version": "4.1.1", "payload": "b"}], "edges": [],
	"conditionalEdges": [{"edges": [{"from": "4.1.0", "to": "4.1.1"}], "risks": [{"name": "Saved", "matchingRules": [{"type": "Always"}]}]}]}`

func savedGraphsIn(t *testing.T, dir string) string {
	graphs, err := indexed.Open(t, dir).UpdateGraphs()
	rig.Must(t, err)
	var lines []string
	for _, g := range graphs {
		lines = append(lines, g.Arch+" "+g.Channel+" "+g.Conditional[0].Risks[0].Name)
	}
	return strings.Join(lines, ", ")
}

func TestAMirrorCarriesItsGraphs(t *testing.T) {
	dir := t.TempDir()
	mirror := tarOf(t, 1, map[string][]byte{"working-dir/hold-release/cincinnati-graph-data/arm64-eus-4.2.json": []byte(riskyGraph)})
	indexed.Ingest(t, dir, "", saved(t, t.TempDir(), "mirror_000001.tar", mirror))
	if got := savedGraphsIn(t, dir); got != "arm64 eus-4.2 Saved" {
		t.Error(got)
	}
}

func TestABackfillKeepsGraphsAndRisks(t *testing.T) {
	url := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content := []byte(riskyGraph)
		if r.URL.Path == "/graph-data" {
			content = tarOf(t, 1, graphData("", "Followed"))
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	}))
	dir := t.TempDir()
	backfill := func() {
		_, graphs, err := ingest.Survey(t.Context(), ingest.Selection{Graph: url, Channels: []string{"fast-4.1"}, Arches: []string{"s390x", "x86_64"}}, ingest.Options{})
		rig.Must(t, err)
		indexed.Write(t, dir, func(w *index.Writer) error {
			_, err := ingest.Backfill(t.Context(), w, nil, ingest.Options{Graphs: graphs, Feeds: []ingest.Feed{{Name: "risks", URL: url + "/graph-data"}}})
			return err
		})
	}
	backfill()
	if got := risksIn(t, dir) + ", " + savedGraphsIn(t, dir); got != "Followed, amd64 fast-4.1 Saved, s390x fast-4.1 Saved" {
		t.Error(got)
	}
	ix := indexed.Open(t, dir)
	backfill()
	if ix.Replaced() {
		t.Error("the same graphs were written again")
	}
}

func TestADirectoryWithAFileThatCannotBeReadIsPartial(t *testing.T) {
	files, dir := t.TempDir(), t.TempDir()
	for name, content := range graphData("", "Seen") {
		rig.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(files, name)), 0o755))
		saved(t, files, name, content)
	}
	if err := os.Symlink("gone.yaml", filepath.Join(files, "blocked-edges", "unseen.yaml")); err != nil {
		t.Skip("needs symbolic links")
	}
	report := ingestAny(t, dir, files)
	if data, err := indexed.Open(t, dir).GraphData(); err != nil || data.Listed() > 0 || gapsIn(t, dir) != "risks" || len(report.Failures) != 1 {
		t.Errorf("got %+v, %v, and %+v", data, err, report)
	}
}

func TestGraphDataOfOneEditionLiftsNoRisk(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for day, risk := range []string{"B", "A"} {
		indexed.Ingest(t, dir, "", saved(t, t.TempDir(), "data.tar", tarOf(t, day+1, graphData("", risk))))
	}
	if got := risksIn(t, dir); got != "AB" {
		t.Error(got)
	}
}

func TestGraphDataWithHalfOfItsBlocksIsPartial(t *testing.T) {
	t.Parallel()
	dir, whole := t.TempDir(), graphData("", "A")
	for n := range 50 {
		whole[fmt.Sprint("blocked-edges/", n, ".yaml")] = fmt.Appendf(nil, "to: 4.0.%d\nfrom: .*\nname: B\nmatchingRules: [{type: Always}]\n", n)
	}
	indexed.Ingest(t, dir, "", saved(t, t.TempDir(), "whole.tar", tarOf(t, 1, whole)))
	ingestAny(t, dir, saved(t, t.TempDir(), "half.tar", tarOf(t, 2, graphData("", "C", "4.1.2"))))
	if risks, gaps := risksIn(t, dir), gapsIn(t, dir); risks != "ABC" || gaps != "risks" {
		t.Errorf("the risks are %q, and the gaps %q", risks, gaps)
	}
}

func TestATarThatIsCutBetweenTwoFilesIsNamed(t *testing.T) {
	t.Parallel()
	whole := tarOf(t, 1, graphData("", "A"))
	report := ingestAny(t, t.TempDir(), saved(t, t.TempDir(), "data", whole[:len(whole)-1024]))
	if !strings.Contains(fmt.Sprint(report.Failures), "cut off") {
		t.Errorf("%+v", report)
	}
}
