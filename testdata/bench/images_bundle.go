//go:build unix

package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/ingest"
)

// contentsInBundles measures the facts of two releases of 190 images, with two programs each.
// Every program is a real one, changed so that no two are alike. In the second release every
// image is rebuilt on a new base, and a tenth of them have changed their modules.
func (b *bench) contentsInBundles(paths []string) {
	var programs []*fact.Program
	for _, path := range paths {
		file := must(os.Open(path))
		programs = append(programs, must(ingest.ReadProgram("/usr/bin/"+filepath.Base(path), io.NewSectionReader(file, 0, sizeOf(path)))))
		check(file.Close())
	}
	bundles := []string{filepath.Join(b.work, "first.bundle"), filepath.Join(b.work, "second.bundle")}
	for release, bundle := range bundles {
		w := must(index.OpenWriter(context.Background(), filepath.Join(b.work, "facts"), index.WriterOptions{}))
		for i := range images {
			check(w.AddContents(inventContents(programs, release, i)))
		}
		check(w.Publish(context.Background()))
		check(w.Close())
		args := []string{"export", bundle}
		if release > 0 {
			args = append(args, "--since", bundles[0])
		}
		run(b.on("facts", args...)...)
	}
	b.row(fmt.Sprintf("%d images in a bundle", images), kilobytes(sizeOf(bundles[0])))
	b.row("  the next release, in a delta", kilobytes(sizeOf(bundles[1])))
}

func inventContents(programs []*fact.Program, release, image int) fact.Contents {
	sum := sha256.Sum256(fmt.Append(nil, release, image))
	contents := fact.Contents{Digest: fmt.Sprintf("sha256:%x", sum), Built: time.Unix(int64(release), 0), Name: "openshift/ose-" + word(image), OS: "rhel 9.4"}
	seed := uint64(0)
	if image%10 == 0 {
		seed = uint64(release)
	}
	random := rand.New(rand.NewPCG(uint64(image), seed))
	for k := range 2 {
		p := *programs[(2*image+k)%len(programs)]
		p.GoVersion, p.Commit, p.Modules = fmt.Sprint("go1.22.", release), fmt.Sprintf("%x", sum[:20]), slices.Clone(p.Modules)
		for i := range p.Modules {
			m := &p.Modules[i]
			m.SetPackages(slices.DeleteFunc(slices.Collect(m.Packages()), func(string) bool { return random.IntN(10) == 0 }))
			if random.IntN(5) == 0 {
				m.Version = fmt.Sprintf("v0.%d.%d", random.IntN(30), random.IntN(10))
			}
		}
		contents.Programs = append(contents.Programs, p)
	}
	// All have the base's 200 packages, and every third image has 50 more.
	for i := range 250 {
		name, build := word(i), 1
		switch {
		case i >= 200 && image%3 != 0:
			continue
		case i >= 200:
			name = word(i + 7*image)
		case i%40 == 0:
			build += release
		}
		contents.RPMs = append(contents.RPMs, fact.InstalledRPM{RPM: fact.RPM{Name: name, Version: fmt.Sprintf("%d.%d-%d.el9_4", i%7, i%31, build)}, Source: name})
	}
	return contents
}
