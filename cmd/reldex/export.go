package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/spf13/cobra"

	"github.com/reldex/reldex/cmd/reldex/internal/term"
	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
)

// transfer is the answer of export.
type transfer struct {
	index.Bundle
	Image string `json:"image,omitempty"` // the digest of the image that it was pushed as
}

func newExport(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export DEST",
		Short: "Write the index as one file, to carry across an air gap",
		Long: `Write the index's facts as one compressed, checksummed bundle, and print its
SHA-256. The same content gives the same bytes, on every architecture.

DEST is a file, "-" for standard output, or an image in a registry
(HOST/REPOSITORY:TAG, or with docker:// before it).`,
		Example: `  reldex export all.reldex
  reldex export week-1.reldex --since all.reldex
  reldex export registry.example.com/tools/reldex-index:latest`,
		Args: cobra.ExactArgs(1),
	}
	output, flags, versions := addOutputFlag(cmd, "text", "json"), addRegistryFlags(cmd), addVersionsFlag(cmd)
	since := cmd.Flags().String("since", "", "leave out what an earlier `BUNDLE` leads to; that may itself be a delta")
	cmd.RunE = a.reading(func(_ context.Context, ix *index.Index, args []string) error {
		if *since != "" && a.isBase(args[0], *since) {
			return usagef("%s is the bundle that --since names, and a delta is of no use without it: export to another place", args[0])
		}
		ctx, stop := interruptible(cmd)
		defer stop()
		setHeapGrowth(writingGrowth)
		access, err := flags.options(a.config)
		if err != nil {
			return err
		}
		access.Warn = a.log.Note
		o := index.ExportOptions{Versions: versions.Versions}
		onlyFacts := versions.text == "" && len(ix.FactSets()) > 0
		if !onlyFacts && !slices.ContainsFunc(ix.Releases(), func(s index.Summary) bool { return o.Versions.Has(s.Version) }) {
			a.log.Note("No indexed release matches, so nothing was written.")
			return exitNotFound
		}
		if *since != "" {
			base, err := os.CreateTemp("", "reldex-base-")
			if err != nil {
				return err
			}
			defer os.Remove(base.Name())
			defer base.Close()
			if err := a.copyBundle(ctx, base, *since, access); err != nil {
				return err
			}
			size, _ := base.Seek(0, io.SeekEnd) // if it fails, the bundle is refused as empty
			o.Since = io.NewSectionReader(base, 0, size)
		}
		done, err := a.export(ctx, ix, args[0], o, access)
		if err != nil {
			return err
		}
		if args[0] == "-" {
			a.out = a.log
		}
		return show(a, output, done, func(t transfer) { printBundle(a.out, "Exported", t.Bundle, t.Image) })
	})
	return cmd
}

func (a *app) export(ctx context.Context, ix *index.Index, dest string, o index.ExportOptions, access ingest.Options) (done transfer, err error) {
	write := func(w io.Writer) (err error) {
		done.Bundle, err = ix.Export(ctx, w, o)
		return err
	}
	reference, isImage := imageReference(dest)
	switch {
	case dest == "-" && term.IsTerminal(a.stdout):
		err = usagef("a bundle is not for a terminal: name a file, or use a pipe")
	case dest == "-":
		err = write(a.stdout)
	case isImage:
		dir, err := os.MkdirTemp("", "reldex-")
		if err != nil {
			return done, err
		}
		defer os.RemoveAll(dir)
		file := filepath.Join(dir, "bundle")
		if err = writeFile(file, write); err == nil {
			done.Image, err = ingest.PushBundle(ctx, file, reference, access)
		}
		return done, err
	default:
		err = writeFile(dest, write)
	}
	return done, err
}

// isBase reports whether writing to dest would replace the bundle at base.
func (a *app) isBase(dest, base string) bool {
	destImage, toRegistry := imageReference(dest)
	baseImage, fromRegistry := imageReference(base)
	if toRegistry && fromRegistry {
		to, toErr := name.ParseReference(destImage)
		from, fromErr := name.ParseReference(baseImage)
		return toErr == nil && fromErr == nil && strings.EqualFold(to.Context().Name(), from.Context().Name()) && to.Identifier() == from.Identifier()
	}
	to, toErr := os.Stat(dest)
	from, fromErr := os.Stat(base)
	if stdin, isFile := a.stdin.(*os.File); isFile && base == "-" {
		from, fromErr = stdin.Stat()
	}
	return dest != "-" && toErr == nil && fromErr == nil && os.SameFile(to, from)
}

// imageReference reports whether a bundle's place is in a registry: it says so,
// or reads like HOST/REPOSITORY:TAG and is in no directory that exists.
func imageReference(place string) (reference string, ok bool) {
	if reference, ok = strings.CutPrefix(place, "docker://"); ok {
		return reference, true
	}
	host, rest, _ := strings.Cut(place, "/")
	_, err := os.Stat(filepath.Dir(place))
	looksLikeHost := host == "localhost" || strings.ContainsAny(strings.Trim(host, "."), ".:")
	return place, err != nil && looksLikeHost && strings.Contains(rest, ":")
}

// writeFile replaces a file only once its new content is whole and durable. A
// symbolic link stays, and its target is replaced. A pipe or a device is written to as it is.
func writeFile(path string, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		f, err := os.Create(path)
		if err != nil {
			return err
		}
		return errors.Join(write(f), f.Close())
	}
	path = linkTarget(path)
	staged := fmt.Sprintf("%s.%d.partial", path, os.Getpid())
	f, err := os.Create(staged)
	if err != nil {
		return err
	}
	defer os.Remove(staged) // it is gone already if all goes well
	if err := errors.Join(write(f), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(staged, path)
}

// linkTarget follows symbolic links, also to a file that does not exist yet.
func linkTarget(path string) string {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = dir + target // not cleaned: ".." after a linked directory is the system's to resolve
		}
		path = target
	}
	return path
}
