//go:build unix

package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The last layer of the real 4.12.0 has 647 files, and is 9 MB unpacked and 1 MB packed.
const (
	layerFiles    = 647
	layerUnpacked = 9_000_000
)

// layers times a backfill of releases with layers like the real ones. Beside it stands
// one of the same releases without manifests, so the difference is what the layers cost.
func (b *bench) layers() {
	thin := product{name: "thin-layers", perStream: 10, arches: 1, repos: 150, commits: 30_000}
	full := thin
	full.name, full.manifests = "full-layers", b.manifests()
	releases := int64(streams * full.perStream)

	b.row(fmt.Sprintf("%d RELEASES OF %d IMAGES", releases, images), "NO MANIFESTS", "REAL SIZE", "MORE FOR EACH RELEASE")
	without, with := b.backfillProduct(thin), b.backfillProduct(full)
	each(b, "backfill", short, without.time, with.time, releases)
	each(b, "  its processor time", short, without.processor, with.processor, releases)
	b.row("  its memory", megabytes(without.memory), megabytes(with.memory))
	each(b, "  its download", kilobytes, sizeOf(b.siteOf(thin)), sizeOf(b.siteOf(full)), releases)
	each(b, "size of the index", kilobytes, sizeOf(filepath.Join(b.work, thin.name)), sizeOf(filepath.Join(b.work, full.name)), releases)
}

func each[T ~int64](b *bench, work string, text func(T) string, without, with T, releases int64) {
	b.row(work, text(without), text(with), text((with-without)/T(releases)))
}

// manifests returns a maker of a release's manifests: the corpus's feature gates of 4.17,
// and invented files that pack as well as real ones. A fifth of those name the release's version.
func (b *bench) manifests() func(version string) map[string][]byte {
	common := map[string][]byte{}
	for _, path := range must(filepath.Glob(b.source + "/featuregates/release-4.17/*")) {
		common["0000_50_cluster-config-api_"+filepath.Base(path)] = must(os.ReadFile(path))
	}
	random := rand.New(rand.NewPCG(0, 0))
	var versioned []string
	for i := len(common); i < layerFiles-2; i++ {
		name := fmt.Sprintf("0000_%02d_%s-operator_%s.yaml", i%90, word(i/9), word(i))
		common[name] = inventManifest(random, layerUnpacked/layerFiles)
		if i%5 == 0 {
			versioned = append(versioned, name)
		}
	}
	return func(version string) map[string][]byte {
		files := maps.Clone(common)
		for _, name := range versioned {
			files[name] = append(slices.Clip(files[name]), "version: "+version+"\n"...)
		}
		return files
	}
}

// inventManifest returns YAML of about some size. Like a custom resource's definition, it
// is deeply indented and repeats its descriptions.
func inventManifest(random *rand.Rand, size int) (text []byte) {
	words := rand.NewZipf(random, 1.2, 8, 5000)
	descriptions := make([]string, 18)
	for i := range descriptions {
		for range 12 {
			descriptions[i] += " " + word(int(words.Uint64()))
		}
	}
	for len(text) < size {
		indent := strings.Repeat("  ", 4+random.IntN(8))
		text = fmt.Appendf(text, "%[1]s%[2]s:\n%[1]s  description:%[3]s\n%[1]s  type: string\n", indent, word(int(words.Uint64())), descriptions[random.IntN(len(descriptions))])
	}
	return text
}
