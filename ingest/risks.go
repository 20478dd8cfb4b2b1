package ingest

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/ingest/internal/feed"
	"github.com/reldex/reldex/ingest/internal/graph"
)

// maxGraphDataFile is the limit on one file of the graph data, in MiB. The largest has 0.01.
const maxGraphDataFile = 1

func graphData() *format {
	return &format{
		kind: "copies of the graph data", feed: "risks", url: "https://api.openshift.com/api/upgrades_info/graph-data",
		credit:    "OpenShift's update channels and risks, from openshift/cincinnati-graph-data: Apache License 2.0",
		newReader: func(r *run) formatReader { return &graphDataReader{run: r, copies: map[string]*graph.Copy{}} },
	}
}

type graphDataReader struct {
	*run
	copies map[string]*graph.Copy // by where they are
}

// wants goes by a file's place. A file named "version" is also part of skopeo's layout.
func (r *graphDataReader) wants(f *feed.File) bool {
	_, name, ok := graph.Locate(f.Path)
	if name == "version" {
		words := bytes.Fields(f.Head)
		return len(words) == 1 && bytes.ContainsAny(words[0], "0123456789")
	}
	return ok
}

func (r *graphDataReader) read(f *feed.File) error {
	text, err := f.ReadAll(maxGraphDataFile)
	if err != nil {
		return err
	}
	root, name, _ := graph.Locate(f.Path)
	if r.copies[root] == nil {
		r.copies[root] = graph.NewCopy()
	}
	return r.copies[root].Add(name, f.Modified, text)
}

// finish takes a copy whole or not at all, for a file that is left out may be the
// one that declares a risk.
func (r *graphDataReader) finish(from origin) (t tally, err error) {
	for _, root := range slices.Sorted(maps.Keys(r.copies)) {
		gathered, name := r.copies[root], strings.TrimSuffix(from.source+"/"+root, "/")
		if gathered.IsEmpty() {
			continue
		}
		if !from.intact {
			r.warn("The graph data in " + name + " was not taken, as not all of it could be read. What the index had is kept.")
			continue
		}
		data, err := gathered.Data()
		if err != nil {
			r.failFile(name, err)
			continue
		}
		if schema := gathered.LaterSchema(); schema != "" {
			r.warn(fmt.Sprintf("%s/version states the schema %s, which is later than this reldex knows: what it adds is not read.", name, schema))
		}
		held, changed, err := r.w.AddGraphData(data)
		if err != nil {
			return t, err
		}
		if held.Date.After(data.Date) {
			r.warn(fmt.Sprintf("%s was passed over: its graph data is of %s, and the index has that of %s.",
				name, data.Date.UTC().Format(time.DateTime), held.Date.Format(time.DateTime)))
		}
		if changed {
			t.changed++
		}
		if data.Date.After(t.date) {
			t.date = data.Date.Truncate(time.Second)
		}
		t.read, t.copied = t.read+1, true
	}
	return t, nil
}
