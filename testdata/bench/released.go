//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A job is some work that people wait for. It returns what it cost, and the size of what it wrote.
type job struct {
	name string
	run  func(*bench) (c cost, size int64)
}

// againstReleased does the same jobs with this program and a released one, turn by turn.
func (b *bench) againstReleased(program string) {
	host, stop := b.serveCorpus()
	defer stop()
	feed := filepath.Join(b.work, "feed.tar.zst")
	writeFeed(feed)
	ours, theirs := b.in("ours", b.reldex), b.in("released", program)
	ask := func(line string) job {
		return job{line + ", with 15,000 of Red Hat's files", func(b *bench) (cost, int64) {
			return medianCost(5, func() cost { return run(b.on("index", strings.Fields(line)...)...) }), 0
		}}
	}
	b.row("WORK", "RELDEX", "RELEASED", "FASTER")
	for _, j := range []job{
		{"backfill", func(b *bench) (cost, int64) { return b.backfill(b.fills, "index", host), 0 }},
		{"ingest of every feed", func(b *bench) (cost, int64) { return b.addFeeds("index"), sizeOf(b.work + "/index") }},
		{"export", func(b *bench) (cost, int64) {
			return run(b.on("index", "export", b.work+"/bundle")...), sizeOf(b.work + "/bundle")
		}},
		{"import", func(b *bench) (cost, int64) { return run(b.on("imported", "import", b.work+"/bundle")...), 0 }},
		{"ingest of 15,000 of Red Hat's files", func(b *bench) (cost, int64) {
			return run(b.on("index", "ingest", "--offline", feed)...), 0
		}},
		ask("plan 4.16.20 4.18"),
		ask("cves --open " + scanned),
	} {
		now, sizeNow := j.run(ours)
		then, sizeThen := j.run(theirs)
		b.against(j.name, now.time, then.time)
		b.row("  its memory", megabytes(now.memory), megabytes(then.memory))
		if sizeNow > 0 {
			b.row("  its size", kilobytes(sizeNow), kilobytes(sizeThen))
		}
	}
}

// in returns a bench for some program, with a new folder of its own.
func (b *bench) in(folder, program string) *bench {
	own := *b
	own.reldex, own.work = program, filepath.Join(b.work, folder)
	check(os.RemoveAll(own.work))
	check(os.Mkdir(own.work, 0o755))
	return &own
}

// manyIDs asks `which` about ever more ids on standard input. They are spread evenly over the bugs' numbers.
func (b *bench) manyIDs() {
	var first time.Duration
	for _, count := range []int{10_000, 100_000} {
		var ids strings.Builder
		for n := range count {
			fmt.Fprintln(&ids, fmt.Sprint("OCPBUGS-", 1+n*100_000/count))
		}
		const someAreUnknown = 3
		c := runWithInput(ids.String(), someAreUnknown, b.on("index", "which", "--in", scanned, "-o", "json")...)
		if first == 0 {
			first = c.time
		}
		b.row(fmt.Sprint("which, of ", count, " ids"), short(c.time), megabytes(c.memory), ratio(c.time, first))
	}
}
