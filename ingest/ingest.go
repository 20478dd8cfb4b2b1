// Package ingest fills an index with releases and the git history that they
// need. It is the only package that reads registries, git servers and users' files.
//
// [Sources] adds releases that are named one by one. [Survey] and [Backfill]
// add all that a registry or an update graph has, and keep them current. Each
// publishes checkpoints as it goes, and what it has done if it is cancelled, so
// the same call resumes it. A release or a repository that cannot be read costs
// only itself: it is listed in the [Report], and is no error.
package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/disk"
	"github.com/reldex/reldex/ingest/internal/feed"
	"github.com/reldex/reldex/ingest/internal/registry"
)

// Sources adds the releases in some sources, and fetches the history that the
// index lacks for them. A source is an image in a registry (HOST/REPOSITORY:TAG,
// or @DIGEST), a file, a directory or an archive in any layout that docs/sources.md
// lists, or "-" for Options.Stdin. It may also hold advisories and other published facts.
func Sources(ctx context.Context, w *index.Writer, sources []string, o Options) (*Report, error) {
	// An image in a registry is one release. How many any other source holds is not known yet.
	isLocal := func(source string) bool { return source == "-" || disk.IsLocal(source) }
	pulled := slices.DeleteFunc(slices.Clone(sources), isLocal)
	return start(ctx, w, o, false, len(pulled), func(ctx context.Context, r *run) {
		r.images.sources = sources
		for _, source := range sources {
			if isLocal(source) {
				r.read(ctx, source)
			} else {
				r.pull(ctx, strings.TrimPrefix(source, "docker://"), "")
			}
		}
	})
}

// read takes every release and every other fact of a source on disk.
func (r *run) read(ctx context.Context, source string) {
	take := func(found disk.Found) {
		if found.PassedOver != nil {
			r.warn(fmt.Sprintf("%s was passed over: %v.", found.Name, found.PassedOver))
			return
		}
		if found.Carried != nil && found.Err == nil {
			r.readCarried(ctx, found.Name, *found.Carried)
			return
		}
		r.progress.releases.total.Add(1)
		switch {
		case found.Err != nil:
			r.fail(found.Name, found.Err)
		case found.Known:
			r.offerKnown(ctx, found.Digest, "")
		default:
			if found.Release.Arch == "" {
				found.Release.Arch = r.arch
			}
			r.wantImages(found.Release, "")
			r.offer(ctx, found.Release)
		}
	}
	var err error
	switch {
	case source != "-":
		err = r.readPath(ctx, source, take)
	case r.Stdin != nil:
		err = r.readStream("standard input", r.Stdin, take)
	default:
		err = errors.New("there is no standard input")
	}
	if err != nil && ctx.Err() == nil {
		r.progress.releases.total.Add(1)
		r.fail(source, err)
	}
}

// readPath takes the facts in a source, and the releases in what is left of it.
func (r *run) readPath(ctx context.Context, source string, take func(disk.Found)) error {
	info, err := os.Stat(source)
	if err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		pipe, err := os.Open(source)
		if err != nil {
			return err
		}
		defer pipe.Close()
		return r.readStream(source, pipe, take)
	}
	// A mirror's archive is too large to read through, so it is first tried by seeking.
	isPath, mayBeMirror := err == nil, strings.HasSuffix(source, ".tar") || strings.HasPrefix(filepath.Base(source), "mirror_")
	var taken map[string]bool
	if isPath && !mayBeMirror {
		taken = r.readFacts(ctx, source)
	}
	if taken[source] {
		return nil
	}
	err = disk.Read(ctx, source, disk.Options{Dir: r.Dir, Platform: r.platform(), Known: r.known.hasDigest, Taken: taken}, take)
	if !errors.Is(err, disk.ErrNoRelease) {
		return err
	}
	if isPath && mayBeMirror {
		taken = r.readFacts(ctx, source)
	}
	if len(taken) > 0 {
		return nil
	}
	return err
}

// readStream takes the facts or the releases in a text that can only be read once.
func (r *run) readStream(name string, text io.Reader, take func(disk.Found)) error {
	file, err := feed.NewFile(name, "", time.Time{}, text)
	if err != nil {
		return err
	}
	in := r.newIntake(formats()...)
	in.offer(file)
	if len(in.taken) == 0 {
		return disk.ReadStream(name, file, take)
	}
	in.finish(origin{source: name})
	return nil
}

// pull takes a release from a registry, in the background. version is
// what the release is expected to be, if that is known.
func (r *run) pull(ctx context.Context, ref, version string) {
	download := r.registry.Release
	if r.known.versions[version] {
		download = r.registry.Recheck
	}
	r.pulls <- struct{}{}
	r.reading.Go(func() {
		defer func() { <-r.pulls }()
		var digest string
		release, err := download(ctx, ref, func(d string) bool {
			digest = d
			return r.known.hasDigest(d)
		})
		switch {
		case ctx.Err() != nil:
		case errors.Is(err, registry.ErrKnown):
			r.offerKnown(ctx, digest, ref)
		case disk.CarriedBy(err) != nil:
			r.progress.releases.done.Add(1)
			r.readCarried(ctx, ref, *disk.CarriedBy(err))
		case errors.Is(err, registry.ErrNoRegistry):
			r.fail(ref, fmt.Errorf("%w, and %w", os.ErrNotExist, err))
		case err != nil:
			r.fail(ref, err)
		default:
			r.wantImages(release, ref)
			r.offer(ctx, release)
		}
	})
}
