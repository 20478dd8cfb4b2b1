package ingest

import (
	"context"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/ingest/internal/contents"
)

// ostreeSystem is the operating system's image before 4.12.
const ostreeSystem = "machine-os-content"

// wantRPMs notes the operating system of a release, unless its packages are known.
func (r *run) wantRPMs(release *index.Release, pulledFrom string) {
	image, _ := release.SystemImage()
	digest := image.Digest()
	switch {
	case digest == "":
		r.warn(release.Version + " names no image of an operating system by digest, so its RPMs were not read.")
		return
	case image.Name == ostreeSystem:
		r.warn("The RPMs of releases before 4.12 were not read: their operating system is an ostree repository, with no database to read. Ingest the output of `rpm -qa` instead.")
		return
	}
	held, err := r.base.RPMLists(digest)
	if err != nil {
		r.abort(err)
	}
	if len(held) > 0 {
		r.stageSystem(digest, held[0], release.Summary)
		return
	}
	r.images.mu.Lock()
	defer r.images.mu.Unlock()
	wanted := r.images.want(image, release, pulledFrom)
	wanted.systemOf = append(wanted.systemOf, release.Summary)
}

// readSystem stages the packages of an image, for the releases whose operating system it is.
func (r *run) readSystem(ctx context.Context, wanted *wantedImage, image v1.Image, layers *layerReader) error {
	if len(wanted.systemOf) == 0 {
		return nil
	}
	config, manifest, err := describeImage(image)
	if err != nil {
		return err
	}
	packages, err := contents.SystemRPMs(config, manifest.Layers, func(layer v1.Descriptor) (*fact.Layer, error) {
		return layers.read(ctx, image, layer)
	})
	if err == nil {
		r.stageSystem(wanted.digest, fact.RPMList{HasEpochs: true, Packages: packages}, wanted.systemOf...)
	}
	return err
}

func (r *run) stageSystem(digest string, list fact.RPMList, releases ...index.Summary) {
	for _, release := range releases {
		list.Release, list.Arch, list.Image = release.Version, release.Arch, digest
		r.count(rpmLists(), factCounts{read: 1, changed: r.stageRPMs("The operating system of "+release.Tag(), list)})
	}
}
