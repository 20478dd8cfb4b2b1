//go:build unix

package main

import (
	"fmt"
	"strings"
	"time"
)

// againstLarge compares an index of 13,000 releases and 3 million commits with
// the corpus's, and with one of its own make at a tenth of the size.
func (b *bench) againstLarge() {
	host, stop := b.serveCorpus()
	corpus := b.backfill(b.fills, "index", host)
	stop()
	run(b.on("index", "ingest", "--offline", b.unpacked+"/advisories")...)
	tenth := b.backfillProduct(product{name: "tenth", perStream: 10, arches: 5, repos: 150, commits: 300_000})
	large := b.backfillProduct(product{name: "large", perStream: 100, arches: 5, repos: 150, commits: 3_000_000})
	b.addModules("tenth")
	b.addModules("large")

	b.row("WORK", "CORPUS", "TENTH", "LARGE", "TO CORPUS", "TO TENTH")
	compare(b, "backfill", short, corpus.time, tenth.time, large.time)
	compare(b, "  its memory", megabytes, corpus.memory, tenth.memory, large.memory)
	compare(b, "size of the index", megabytes, sizeOf(b.work+"/index"), sizeOf(b.work+"/tenth"), sizeOf(b.work+"/large"))
	for _, work := range []struct {
		name, ofCorpus, ofProduct string
		exitCode                  int
	}{
		{"changelog", "changelog 4.17.2 4.17.3", "changelog 4.17.2-x86_64 4.17.3-x86_64", 0},
		{"which", "which OCPBUGS-56568", "which " + markedBug, 0},
		{"search", "search ksm deny list typo", fmt.Sprintln("search", word(40), word(400), word(900), word(4000)), 0},
		{"which CVE", "which CVE-2024-45338", "which " + markedCVE, 0},
		{"  with --in", "which CVE-2024-45338 --in 4.17.20", "which " + markedCVE + " --in 4.17.2-x86_64", 4},
	} {
		ask := func(index, line string) time.Duration {
			return median(51, func() time.Duration { return runExpecting(work.exitCode, b.on(index, strings.Fields(line)...)...).time })
		}
		compare(b, work.name, short, ask("index", work.ofCorpus), ask("tenth", work.ofProduct), ask("large", work.ofProduct))
	}
}

func compare[T time.Duration | int64](b *bench, work string, text func(T) string, corpus, tenth, large T) {
	b.row(work, text(corpus), text(tenth), text(large), ratio(large, corpus), ratio(large, tenth))
}
