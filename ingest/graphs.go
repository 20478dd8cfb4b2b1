package ingest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/ingest/internal/disk"
	"github.com/reldex/reldex/ingest/internal/feed"
	"github.com/reldex/reldex/ingest/internal/graph"
	"github.com/reldex/reldex/ingest/internal/payload"
	"github.com/reldex/reldex/ingest/internal/registry"
)

func savedGraphs() *format {
	return &format{kind: "update graphs", newReader: func(r *run) formatReader { return &graphReader{run: r} }}
}

type graphReader struct {
	*run
	graphs []*update.Graph
}

func (r *graphReader) wants(f *feed.File) bool { return graph.IsReply(f.Head) }

func (r *graphReader) read(f *feed.File) error {
	text, err := f.ReadAll(registry.MaxGraphBytes >> 20)
	if err != nil {
		return err
	}
	reply, err := graph.ParseReply(payload.SkipPreamble(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))))
	if err != nil {
		return err
	}
	channel, arch := graph.NamedIn(path.Base(f.Path))
	g := reply.Graph(channel, cmp.Or(arch, r.arch, r.archOf(reply), "amd64"))
	g.Date = cmp.Or(fact.Believable(f.Modified), time.Now())
	r.graphs = append(r.graphs, g)
	return nil
}

// archOf returns the architecture of a graph's releases, if the index has one of them.
func (r *run) archOf(reply *graph.Reply) string {
	for _, node := range reply.Nodes {
		_, digest, _ := strings.Cut(node.Payload, "@")
		if position, ok := r.known.positions[digest]; ok {
			return r.base.Releases()[position].Arch
		}
	}
	return ""
}

func (r *graphReader) finish(origin) (factCounts, error) { return r.addGraphs(r.graphs) }

// addGraphs stages graphs. One without an edge is a mere list of releases, and one
// that the index has but for its date is left, so that no delta carries it again.
func (r *run) addGraphs(graphs []*update.Graph) (t factCounts, err error) {
	held, err := r.base.UpdateGraphs()
	if err != nil {
		return t, err
	}
	for _, g := range graphs {
		t.read++
		if len(g.Edges)+len(g.Conditional) == 0 {
			t.passedOver++
			continue
		}
		if slices.ContainsFunc(held, func(old update.Graph) bool { return sameButForDate(old, *g) }) {
			continue
		}
		changed, err := r.w.AddUpdateGraph(g)
		if err != nil {
			return t, err
		}
		if changed {
			t.changed++
		}
	}
	return t, nil
}

func sameButForDate(a, b update.Graph) bool {
	a.Date = b.Date
	return reflect.DeepEqual(a, b)
}

// keepGraphs stages the graphs that a backfill's releases were found in.
func (r *run) keepGraphs() {
	if len(r.Graphs) == 0 {
		return
	}
	t, err := r.addGraphs(r.Graphs)
	if err != nil {
		r.abort(err)
		return
	}
	r.count(savedGraphs(), t)
}

// readCarried reads a file of facts that a mirror or an image carries within it.
func (r *run) readCarried(ctx context.Context, name string, carried disk.Carried) {
	in := r.newIntake(graphData(), savedGraphs())
	err := r.walkCarried(ctx, carried, func(f *feed.File) {
		if f.Path == carried.Base {
			f.Name, f.Modified = name, carried.Modified
		} else {
			f.Name = name + ": " + f.Path
		}
		in.offer(f)
	})
	if err == nil && len(in.taken) == 0 {
		err = errors.New("it holds no graph data")
	}
	in.finish(origin{source: filepath.Base(name), isCutOff: err != nil})
	if err != nil && ctx.Err() == nil {
		r.failFile(name, err)
	}
}

func (r *run) walkCarried(ctx context.Context, carried disk.Carried, visit func(*feed.File)) error {
	dir, err := os.MkdirTemp(r.w.TempDir(), "carried")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, carried.Base)
	if err := os.WriteFile(file, carried.Content, 0o600); err != nil {
		return err
	}
	return feed.Walk(ctx, file, visit)
}
