package ingest

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/contents"
)

// wantImages notes those images of a release that the options ask for, and the index lacks.
// pulledFrom is the release's reference, if it came from a registry.
func (r *run) wantImages(release *index.Release, pulledFrom string) {
	wantsContents := r.wantsContents(release.Version)
	if r.RPMs || wantsContents {
		r.wantRPMs(release, pulledFrom)
	}
	if !wantsContents {
		return
	}
	if err := r.images.wantContents(release, pulledFrom); err != nil {
		r.abort(err)
	}
}

func (o *Options) wantsContents(version string) bool {
	return o.Contents != nil && o.Contents.Has(version)
}

// readImages reads the wanted images, and stages each as soon as it is read.
func (r *run) readImages(ctx context.Context) {
	layers := newLayerReader(r)
	download, err := r.images.measure(ctx)
	if err != nil {
		r.abort(err)
		return
	}
	r.progress.images.total.Store(int64(download.Images))
	r.progress.layerBytes.total.Store(download.Bytes)

	r.images.visit(ctx, r.images.reachable(), func(wanted *wantedImage, image v1.Image) error {
		if wanted.needsContents {
			if err := r.readContents(ctx, wanted, image, layers); err != nil {
				return err
			}
			wanted.needsContents = false
			r.progress.images.done.Add(1)
		}
		return r.readSystem(ctx, wanted, image, layers)
	})
	if ctx.Err() == nil {
		r.reportImageFailures()
	}
	if r.Contents != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.report.Images = &ImageCount{Read: int(r.progress.images.done.Load()), Known: download.KnownImages, Layers: int(layers.count.Load())}
	}
}

func (r *run) readContents(ctx context.Context, wanted *wantedImage, image v1.Image, layers *layerReader) error {
	config, manifest, err := describeImage(image)
	if err != nil {
		return err
	}
	found, err := layers.readAll(ctx, image, manifest.Layers)
	if err != nil {
		return err
	}
	held := contents.Overlay(config, found)
	held.Digest = wanted.digest
	if own, err := image.Digest(); err != nil {
		return err
	} else if isFromList := own.String() != wanted.digest; isFromList {
		held.Arch = cmp.Or(wanted.arch, config.Architecture)
	}
	for _, program := range held.Programs {
		if program.Problem != "" {
			r.warn(fmt.Sprintf("%s of the image %s cannot be read: %s.", program.Path, wanted.name, program.Problem))
		}
	}
	if held.RPMProblem != "" {
		r.warn(fmt.Sprintf("The RPMs of the image %s are not known: %s.", wanted.name, held.RPMProblem))
	}
	if err = r.w.AddContents(held); err != nil {
		r.abort(err)
	}
	return err
}

func describeImage(image v1.Image) (*v1.ConfigFile, *v1.Manifest, error) {
	manifest, err := manifestOf(image)
	if err != nil {
		return nil, nil, err
	}
	config, err := image.ConfigFile()
	if err != nil {
		return nil, nil, fmt.Errorf("image configuration: %w", err)
	}
	return config, manifest, nil
}

func manifestOf(image v1.Image) (*v1.Manifest, error) {
	manifest, err := image.Manifest()
	if err != nil {
		return nil, fmt.Errorf("image manifest: %w", err)
	}
	return manifest, contents.CheckLimits(manifest)
}

func (r *run) reportImageFailures() {
	for _, wanted := range r.images.sorted() {
		if wanted.failure != nil && !wanted.needsContents {
			r.failFile("the RPMs of "+wanted.systemOf[0].Tag(), wanted.failure)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.ImageGaps = r.images.gaps()
}

// gaps returns the images whose contents are wanted, and could not be had.
func (f *imageFinder) gaps() (gaps []ImageGap) {
	for _, wanted := range f.sorted() {
		if wanted.failure != nil && wanted.needsContents {
			releases := slices.Compact(slices.Sorted(slices.Values(wanted.releases)))
			gaps = append(gaps, ImageGap{Image: wanted.name, Digest: wanted.digest, Releases: releases, Cause: wanted.failure.Error()})
		}
	}
	return gaps
}
