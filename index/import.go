package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/bundle"
	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/streamfile"
	"github.com/reldex/reldex/index/internal/wire"
)

// ImportOptions are the settings of [Writer.ImportAll].
type ImportOptions struct {
	// SHA256, if set, is what the whole file must hash to. It may list several
	// digests apart by spaces, of which each bundle must have one.
	SHA256 string
}

func (o ImportOptions) accept(sum string) error {
	wanted := strings.Fields(strings.ReplaceAll(strings.ToLower(o.SHA256), "sha256:", ""))
	if o.SHA256 == "" || slices.Contains(wanted, sum) {
		return nil
	}
	return bundle.Bad(fmt.Errorf("its SHA-256 is %s, not %s", sum, strings.Join(wanted, " or ")))
}

// NamedBundle is a bundle to read, with the name that errors give it.
type NamedBundle struct {
	Name string
	io.Reader
}

// ImportAll verifies some bundles, and then stages what they add, each delta after its base. It
// returns them in that order. After an error, close the writer without publishing. To import a
// bundle again is harmless.
func (w *Writer) ImportAll(ctx context.Context, sources []NamedBundle, o ImportOptions) (imported []Bundle, err error) {
	var waiting []*spooled
	for _, source := range sources {
		s, err := w.spool(ctx, source, o)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source.Name, err)
		}
		defer s.remove()
		s.name, waiting = source.Name, append(waiting, s)
	}
	baseIsIn := func(s *spooled) bool {
		return !slices.ContainsFunc(waiting, func(other *spooled) bool { return other.sum == s.base })
	}
	for len(waiting) > 0 {
		next := slices.IndexFunc(waiting, baseIsIn) // there is one: digests cannot name each other in a ring
		b, err := w.importSpooled(ctx, waiting[next])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", waiting[next].name, err)
		}
		imported, waiting = append(imported, b), slices.Delete(waiting, next, next+1)
	}
	return imported, nil
}

// spooled is a verified bundle on the index's disk.
type spooled struct {
	file            *os.File
	name, sum, base string
}

func (s *spooled) remove() {
	s.file.Close()
	os.Remove(s.file.Name())
}

func (s *spooled) open() (*bundle.Reader, error) {
	info, err := s.file.Stat()
	if err != nil {
		return nil, err
	}
	return bundle.NewReader(io.NewSectionReader(s.file, 0, info.Size()))
}

func (w *Writer) spool(ctx context.Context, r io.Reader, o ImportOptions) (*spooled, error) {
	file, err := os.CreateTemp(w.TempDir(), "bundle")
	if err != nil {
		return nil, err
	}
	s := &spooled{file: file}
	if err := s.fill(ctx, r, o); err != nil {
		s.remove()
		return nil, err
	}
	return s, nil
}

func (s *spooled) fill(ctx context.Context, r io.Reader, o ImportOptions) (err error) {
	if s.sum, err = bundle.Verify(ctx, io.TeeReader(r, s.file)); err != nil {
		return err
	}
	if err := o.accept(s.sum); err != nil {
		return err
	}
	records, err := s.open()
	if err != nil {
		return err
	}
	records.Close()
	s.base = records.Base
	return nil
}

func (w *Writer) importSpooled(ctx context.Context, s *spooled) (Bundle, error) {
	records, err := s.open()
	if err != nil {
		return Bundle{}, err
	}
	defer records.Close()
	im := &importer{w: w, counts: Bundle{SHA256: s.sum, Base: s.base}, touched: map[string]bool{}, join: streamfile.Complete}
	if w.hasImported(s.sum) {
		im.join = keepOld // a later delta may have mended one of its releases
	}
	im.group, im.ctx = errgroup.WithContext(ctx)
	im.group.SetLimit(maxBuilds())
	err = records.ReadInto(im.ctx, im)
	// A history that fails cancels the reading, and is the better cause.
	if err = cmp.Or(im.group.Wait(), err); err != nil {
		return im.counts, err
	}
	return im.counts, w.recordImport(s.sum, records.Inventory, im.touched)
}

// An importer stages what a bundle holds.
type importer struct {
	w       *Writer
	ctx     context.Context
	group   *errgroup.Group
	join    joinRule
	counts  Bundle
	touched map[string]bool // the repositories that it adds to, or that its releases name
}

func (im *importer) TakeRepo(repo bundle.Repo, commits []git.Commit) {
	im.touched[repo.Name] = true
	im.counts.Commits += len(commits)
	im.group.Go(func() error {
		im.w.SetProblem(repo.Name, repo.Problem)
		return im.w.AddHistory(im.ctx, repo.Name, repo.Branches, func(context.Context) ([]git.Commit, error) { return commits, nil })
	})
}

func (im *importer) TakeRelease(r *Release) error {
	for _, image := range r.Images {
		im.touched[image.Repo()] = true
	}
	im.counts.Releases++
	_, err := im.w.addRelease(r, im.join)
	return err
}

func (im *importer) TakeFacts(f bundle.Facts) error {
	im.counts.Facts += len(f.Records)
	_, err := factset.Stage(im.w.withFactSet).Add(f.ID, f.Records)
	if errors.Is(err, wire.ErrMalformed) && !errors.Is(err, ErrDamaged) {
		return bundle.Bad(err)
	}
	return err
}
