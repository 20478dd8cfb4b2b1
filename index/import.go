package index

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index/internal/store"
)

// ImportOptions are the settings of [Writer.Import].
type ImportOptions struct {
	SHA256 string // if set, what the whole file must hash to
}

// Import verifies a bundle, then stages what it adds. After an error, close the
// writer without publishing. To import a bundle again is harmless.
func (w *Writer) Import(ctx context.Context, r io.Reader, o ImportOptions) (bundle Bundle, err error) {
	spool, err := os.CreateTemp(w.TempDir(), "bundle")
	if err != nil {
		return bundle, err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	if bundle.SHA256, err = verifyBundle(ctx, io.TeeReader(r, spool)); err != nil {
		return bundle, err
	}
	if want := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(o.SHA256)), "sha256:"); o.SHA256 != "" && want != bundle.SHA256 {
		return bundle, badBundle("its SHA-256 is %s, not %s", bundle.SHA256, want)
	}
	size, err := spool.Seek(0, io.SeekEnd)
	if err != nil {
		return bundle, err
	}
	records, err := openRecords(spool, size)
	if err != nil {
		return bundle, err
	}
	defer records.Close()
	inv, err := records.inventory()
	if err != nil {
		return bundle, err
	}
	bundle.Base = inv.base

	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(cap(w.builds))
	im := &importer{w: w, group: group, bundle: &bundle, touched: map[string]bool{}}
	err = im.read(groupCtx, records)
	if failed := group.Wait(); failed != nil || err != nil {
		if errors.Is(err, context.Canceled) && failed != nil {
			err = nil
		}
		return bundle, errors.Join(err, failed)
	}
	return bundle, w.accept(bundle, inv, im.touched)
}

type importer struct {
	w       *Writer
	group   *errgroup.Group
	bundle  *Bundle
	touched map[string]bool // the repositories that it adds to, or that its releases name

	repo    *bundledRepo // the one being read
	commits []Commit
	size    int
}

func (im *importer) read(ctx context.Context, records *records) error {
	for {
		kind, record, err := records.next()
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if kind != commitsRecord {
			im.finishRepo(ctx)
		}
		switch kind {
		case 0:
			return nil
		case repoRecord:
			im.repo = new(bundledRepo)
			*im.repo, err = decodeBundled(record, bundledRepoFields)
		case commitsRecord:
			err = im.addCommits(record)
		case releaseRecord:
			var r Release
			if r, err = decodeBundled(record, releaseFields); err == nil && !r.valid() {
				err = badBundle("it has a release with no version or form")
			} else if err == nil {
				for _, image := range r.Images {
					im.touched[image.Repo()] = true
				}
				im.bundle.Releases++
				_, err = im.w.AddRelease(&r)
			}
		default:
			err = badBundle("it has a record of unknown kind %q", kind)
		}
		if err != nil {
			return err
		}
	}
}

func (im *importer) addCommits(record string) error {
	batch, err := decodeBundled(record, bundledCommitsFields)
	if err != nil {
		return err
	}
	if im.size += len(record) + 200*len(batch); im.repo == nil || im.size > maxRepo {
		return badBundle("it has commits of no repository, or past the limit of %d GiB for one", maxRepo>>30)
	}
	for _, b := range batch {
		c := Commit{Hash: b.hash, Author: b.author, CommitTime: b.time, Message: b.message}
		if len(im.commits) > 0 {
			c.CommitTime += im.commits[len(im.commits)-1].CommitTime
		}
		c.AuthorTime = c.CommitTime - b.authored
		for _, p := range b.parents {
			if p.back < 0 || p.back > len(im.commits) {
				return badBundle("commit %s has a parent that is not there", b.hash)
			} else if p.back > 0 {
				p.hash = im.commits[len(im.commits)-p.back].Hash
			}
			c.Parents = append(c.Parents, p.hash)
		}
		im.commits = append(im.commits, c)
	}
	im.bundle.Commits += len(batch)
	return nil
}

func (im *importer) finishRepo(ctx context.Context) {
	repo, commits := im.repo, im.commits
	if im.repo, im.commits, im.size = nil, nil, 0; repo == nil {
		return
	}
	im.touched[repo.name] = true
	im.group.Go(func() error {
		im.w.SetProblem(repo.name, repo.problem)
		return im.w.AddHistory(ctx, repo.name, repo.branches, func(context.Context) ([]Commit, error) { return commits, nil })
	})
}

// accept records a bundle as imported. A delta must have found its base: either
// its content is there, or that bundle went in and what the delta builds on has
// not been removed since.
func (w *Writer) accept(bundle Bundle, inv inventory, touched map[string]bool) error {
	w.staging.Lock()
	defer w.staging.Unlock()
	if slices.Contains(w.next.imported, bundle.Base) {
		inv = inventory{repos: slices.DeleteFunc(inv.repos, func(r repoDigest) bool { return !touched[r.name] })}
	}
	if bundle.Base != "" {
		if held, err := w.holds(inv); err != nil {
			return err
		} else if !held {
			return fmt.Errorf("%w: import the bundle with SHA-256 %s first, or a whole export", ErrNoBase, bundle.Base)
		}
	}
	// If it added nothing, the index has its content, which does as well for a base.
	if w.dirty && !slices.Contains(w.next.imported, bundle.SHA256) {
		w.next.imported = append(w.next.imported, bundle.SHA256)
	}
	return nil
}

// holds reports whether all that an inventory lists is staged.
func (w *Writer) holds(inv inventory) (bool, error) {
	if err := w.shelve(); err != nil {
		return false, err
	}
	o, err := w.outline()
	if err != nil {
		return false, err
	}
	versions := map[uint32]bool{}
	for _, summary := range o.releases {
		versions[store.Key(summary.Version)] = true
	}
	files := w.opener()
	defer files.Close()
	for _, repo := range inv.repos {
		h := newHistory(files, w.repo(repo.name))
		for _, head := range repo.heads {
			if found, err := h.findHead(head); len(found) == 0 {
				return false, err
			}
		}
	}
	return !slices.ContainsFunc(inv.releases, func(r releaseDigest) bool { return !versions[r.version] }), nil
}
