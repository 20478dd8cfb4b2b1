package index

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/internal/bundle"
	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/repofile"
	"github.com/reldex/reldex/index/internal/streamfile"
	"github.com/reldex/reldex/index/release"
)

// ExportOptions are the settings of [Index.Export]. The zero value exports all.
type ExportOptions struct {
	// Versions selects releases. The whole history of their repositories goes
	// with them, for links between fixes run through other branches. So do the
	// facts of those releases and repositories, and all that belong to neither.
	Versions release.Versions
	// Since is an earlier bundle, whole or itself a delta. What it leads to is left out.
	Since *io.SectionReader
}

// Bundle describes a bundle that was written or read.
type Bundle struct {
	SHA256   string `json:"sha256"`         // of the whole file
	Base     string `json:"base,omitempty"` // that of the bundle which it is a delta to
	Releases int    `json:"releases"`
	Commits  int    `json:"commits"`
	Facts    int    `json:"facts,omitempty"` // the records of fact sets
}

// Export writes the index's facts as a bundle. The same facts give the same
// bytes, on every architecture.
func (ix *Index) Export(ctx context.Context, w io.Writer, o ExportOptions) (Bundle, error) {
	e := &export{ix: ix, versions: o.Versions}
	if o.Since != nil {
		if err := e.readBase(ctx, o.Since); err != nil {
			return Bundle{}, fmt.Errorf("the earlier bundle: %w", err)
		}
	}
	for _, step := range []func(context.Context) error{e.selectReleases, e.selectRepos, e.selectFacts} {
		if err := step(ctx); err != nil {
			return Bundle{}, err
		}
	}
	return e.write(ctx, w)
}

// An export takes an inventory of all that is selected, and notes what its base lacks.
type export struct {
	ix              *Index
	versions        release.Versions
	base, inventory bundle.Inventory
	selected        []bool // by position

	positions []int
	repos     []*history
	facts     []bundle.Facts
}

func (e *export) readBase(ctx context.Context, since *io.SectionReader) (err error) {
	if e.inventory.Base, err = bundle.Verify(ctx, io.NewSectionReader(since, 0, since.Size())); err != nil {
		return err
	}
	r, err := bundle.NewReader(since)
	if err != nil {
		return err
	}
	r.Close()
	e.base = r.Inventory
	return nil
}

func setOf[T comparable](values []T) map[T]bool {
	set := make(map[T]bool, len(values))
	for _, v := range values {
		set[v] = true
	}
	return set
}

func (e *export) selectReleases(ctx context.Context) error {
	sent := setOf(e.base.Releases)
	for position, summary := range e.ix.Releases() {
		e.selected = append(e.selected, e.versions.Has(summary.Version))
		if !e.selected[position] {
			continue
		}
		r, err := e.ix.Release(position)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		e.inventory.Releases = append(e.inventory.Releases, e.inventory.DigestRelease(*r))
		if len(sent) == 0 || !sent[e.base.DigestRelease(*r)] {
			e.positions = append(e.positions, position)
		}
	}
	return nil
}

func (e *export) selectRepos(context.Context) error {
	isSelected := func(p streamfile.Pin) bool {
		return slices.ContainsFunc(p.Releases, func(release int32) bool { return e.selected[release] })
	}
	for _, h := range e.ix.repos {
		pins, err := h.pins()
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(pins, isSelected) {
			continue
		}
		digest, err := digestRepo(h.name, h.problem, h.Reader)
		if err != nil {
			return err
		}
		e.inventory.Repos = append(e.inventory.Repos, digest)
		if sent := e.base.Repo(h.name); sent.State != digest.State || !slices.Equal(sent.Heads, digest.Heads) {
			e.repos = append(e.repos, h)
		}
	}
	return nil
}

func digestRepo(name, problem string, history *repofile.Reader) (bundle.RepoDigest, error) {
	branches, err := history.Branches()
	if err != nil {
		return bundle.RepoDigest{}, err
	}
	return bundle.DigestRepo(bundle.Repo{Name: name, Problem: problem, Branches: branches}, history)
}

func (e *export) selectFacts(ctx context.Context) error {
	for _, set := range e.ix.manifest.factSets {
		if fact.StaysInIndex(set.ID) {
			continue
		}
		records, err := set.Stored(e.ix.files.Dir)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		records = slices.DeleteFunc(records, func(r factset.Record) bool { return !e.selects(set.Owner, r.Owner) })
		if len(records) == 0 {
			continue
		}
		unsent, _ := e.base.FactsOf(set.ID).Compare(records)
		e.inventory.Facts = append(e.inventory.Facts, bundle.DigestFacts(bundle.Facts{ID: set.ID, Records: records}))
		e.facts = append(e.facts, bundle.Facts{ID: set.ID, Records: unsent})
	}
	return nil
}

func (e *export) selects(kind factset.Owner, owner string) bool {
	switch kind {
	case factset.OfRelease:
		return e.versions.Has(owner)
	case factset.OfRepository:
		return e.inventory.Repo(owner).Name != ""
	}
	return true
}

func (e *export) write(ctx context.Context, file io.Writer) (Bundle, error) {
	written := Bundle{Base: e.inventory.Base, Releases: len(e.positions)}
	w, err := bundle.NewWriter(file, &e.inventory)
	if err != nil {
		return Bundle{}, err
	}
	for _, h := range e.repos {
		commits, err := e.writeRepo(w, h)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return Bundle{}, err
		}
		written.Commits += commits
	}
	for _, position := range e.positions {
		r, err := e.ix.Release(position)
		if err == nil {
			err = cmp.Or(ctx.Err(), w.Release(r))
		}
		if err != nil {
			return Bundle{}, err
		}
	}
	for _, f := range e.facts {
		if err := cmp.Or(ctx.Err(), w.Facts(f)); err != nil {
			return Bundle{}, err
		}
		written.Facts += len(f.Records)
	}
	written.SHA256, err = w.Finish()
	return written, err
}

// writeRepo writes a repository, less the commits behind the heads that the base has.
func (e *export) writeRepo(w *bundle.Writer, h *history) (count int, err error) {
	branches, err1 := h.Branches()
	commits, err2 := h.Commits()
	graph, err3 := h.Graph()
	heads, _, err4 := e.base.Repo(h.name).FindHeads(h.Reader)
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return 0, err
	}
	return w.Repo(bundle.Repo{Name: h.name, Problem: h.problem, Branches: branches}, commits, graph.Ancestors(heads...))
}
