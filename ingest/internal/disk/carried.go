package disk

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"time"

	"github.com/reldex/reldex/ingest/internal/payload"
)

// Carried is a file that a mirror holds besides its releases: the layer of the
// graph image, or one of the update graphs that oc-mirror saved.
type Carried struct {
	Base     string // a name for it, with no directory
	Modified time.Time
	Content  []byte
}

// CarriedBy returns what an error for an image that is no release carries, or nil.
func CarriedBy(err error) *Carried {
	if image, ok := errors.AsType[*payload.GraphImage](err); ok {
		return &Carried{Base: "layer", Content: image.Layer}
	}
	return nil
}

// graphsIn yields the update graphs and the graph image of a working directory.
func (r *reader) graphsIn(ctx context.Context, dir place) error {
	saved := dir.join(extractedDir, "cincinnati-graph-data")
	entries, err := saved.listIfThere()
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if at := saved.join(entry.Name()); path.Ext(at.path) == ".json" && !r.others[at.name] {
			carried, err := readCarried(at)
			r.yield(Found{Name: at.name, Carried: carried, Err: err})
		}
	}
	s, err := ociLayout(dir.join("graph-preparation"))
	if s == nil {
		return err
	}
	return r.store(ctx, s)
}

func readCarried(at place) (*Carried, error) {
	f, size, err := at.open()
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := fs.Stat(at.fsys, at.path)
	if err != nil {
		return nil, cause(err)
	}
	content, err := io.ReadAll(io.LimitReader(f, min(size, maxLooseSize))) // the rest is missed as bad JSON
	return &Carried{path.Base(at.path), info.ModTime(), content}, cause(err)
}
