//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/reldex/reldex/index"
)

// ocSample is how many neighbour changelogs each one that is timed stands for.
const ocSample = 16

func (b *bench) oc(from, to string) []string {
	return []string{
		"oc", "adm", "release", "info", "--dir", b.unpacked + "/images", "--changelog=" + b.unpacked + "/git",
		"file://series/release:" + from + "-x86_64", "file://series/release:" + to + "-x86_64",
	}
}

func (b *bench) grep(pattern string) time.Duration {
	return median(3, func() (total time.Duration) {
		for _, head := range must(filepath.Glob(b.unpacked + "/git/github.com/*/*/HEAD")) {
			total += run("git", "-C", filepath.Dir(head), "log", "--all", "--grep", pattern).time
		}
		return total
	})
}

// ocNeighbours estimates what oc takes to print every neighbour changelog.
func (b *bench) ocNeighbours() (total time.Duration, newest string) {
	var series []struct{ Version string }
	check(json.Unmarshal(must(os.ReadFile(b.unpacked+"/series.json")), &series))
	last, pairs, timed := map[index.Stream]string{}, 0, 0
	for _, release := range series {
		stream := index.StreamOf(release.Version)
		if last[stream] != "" {
			if pairs++; pairs%ocSample == 0 {
				total, timed = total+run(b.oc(last[stream], release.Version)...).time, timed+1
			}
		}
		last[stream] = release.Version
	}
	return total / time.Duration(timed) * time.Duration(pairs), series[len(series)-1].Version
}

func (b *bench) againstOC() {
	host, stop := b.serveCorpus()
	defer stop()
	backfill := b.backfill(3, "index", host)
	against := func(work string, ours, theirs time.Duration) {
		b.row(work, short(ours), short(theirs), ratio(theirs, ours))
	}
	b.row("WORK", "RELDEX", "BASELINE", "RATIO")
	b.row("start-up", short(timeOf(101, b.reldex, "version")))
	for _, pair := range [][2]string{{"4.17.2", "4.17.3"}, {"4.16.20", "4.17.3"}} {
		against("changelog "+pair[0]+" "+pair[1], timeOf(101, b.on("index", "changelog", pair[0], pair[1])...), timeOf(11, b.oc(pair[0], pair[1])...))
	}
	grep := b.grep("OCPBUGS-56568")
	against("which OCPBUGS-56568", timeOf(101, b.on("index", "which", "OCPBUGS-56568")...), grep)
	against("search, four words", timeOf(101, b.on("index", "search", "ksm", "deny", "list", "typo")...), grep)
	b.row("missing 4.16.49 4.17.39", short(timeOf(21, b.on("index", "missing", "4.16.49", "4.17.39")...)))

	neighbours, newest := b.ocNeighbours()
	against("backfill", backfill.time, neighbours)
	b.row("  its memory", megabytes(backfill.memory))
	b.row("  run again", short(timeOf(3, b.on("index", append([]string{"backfill", host + "/series/release"}, access(host)...)...)...)))
	slow, stopSlow := b.serveCorpus("--delay", "50")
	defer stopSlow()
	delayed := b.backfill(3, "slow", slow).time
	b.row("  with --delay 50", short(delayed), short(backfill.time), ratio(delayed, backfill.time)+" as long")
	against("adding one release, against the backfill", median(5, func() time.Duration {
		run(b.on("index", "remove", newest)...)
		return run(b.on("index", append([]string{"ingest", host + "/series/release:" + newest + "-x86_64"}, access(host)...)...)...).time
	}), backfill.time)
	b.row("size of the index", megabytes(sizeOf(b.work+"/index")))

	bundle := filepath.Join(b.work, "bundle")
	b.row("export", short(run(b.on("index", "export", bundle)...).time), "", megabytes(sizeOf(bundle)))
	against("import, against the backfill", median(3, func() time.Duration {
		check(os.RemoveAll(b.work + "/imported"))
		return run(b.on("imported", "import", bundle)...).time
	}), backfill.time)
	b.row("reindex", short(run(b.on("index", "reindex")...).time))
	b.row("check", short(run(b.on("index", "check")...).time))

	run(b.on("index", "ingest", "--offline", b.unpacked+"/graph-data")...)
	b.row("plan 4.16.20 4.18", short(timeOf(11, b.on("index", "plan", "4.16.20", "4.18")...)))
}
