//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/reldex/reldex/index/release"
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

// series returns the corpus's versions, oldest first.
func (b *bench) series() (versions []string) {
	var series []struct{ Version string }
	check(json.Unmarshal(must(os.ReadFile(b.unpacked+"/series.json")), &series))
	for _, release := range series {
		versions = append(versions, release.Version)
	}
	return versions
}

// ocNeighbours estimates what oc takes to print every neighbour changelog.
func (b *bench) ocNeighbours() (total time.Duration) {
	last, pairs, timed := map[release.Stream]string{}, 0, 0
	for _, version := range b.series() {
		stream := release.StreamOf(version)
		if last[stream] != "" {
			pairs++
			if pairs%ocSample == 0 {
				total, timed = total+run(b.oc(last[stream], version)...).time, timed+1
			}
		}
		last[stream] = version
	}
	return total / time.Duration(timed) * time.Duration(pairs)
}

func (b *bench) against(work string, ours, theirs time.Duration) {
	b.row(work, short(ours), short(theirs), ratio(theirs, ours))
}

func (b *bench) againstOC() {
	host, stop := b.serveCorpus()
	defer stop()
	b.row("WORK", "RELDEX", "BASELINE", "RATIO")
	backfill := b.backfills(host)
	b.row("ingest of every feed", short(b.addFeeds("index").time))
	b.row("size of the index", megabytes(sizeOf(b.work+"/index")))
	b.queries()
	b.upkeep(host, backfill)
}

func (b *bench) addFeeds(index string) cost {
	return run(b.on(index, "ingest", "--offline", b.unpacked+"/advisories", b.unpacked+"/rpms", b.unpacked+"/graph-data", b.unpacked+"/notes")...)
}

// backfills leaves "index" filled, and returns how long that took.
func (b *bench) backfills(host string) time.Duration {
	// A download is counted in a run of its own, as the relay takes time.
	download := func(index string, flags ...string) int64 {
		return downloaded(host, func(relay string) { b.backfill(1, index, relay, flags...) })
	}
	wholeBytes, bareBytes := download("index"), download("bare", "--no-modules")
	whole, bare := b.backfill(b.fills, "index", host), b.backfill(b.fills, "bare", host, "--no-modules")
	b.against("backfill", whole.time, b.ocNeighbours())
	b.row("  its processor time", short(whole.processor))
	b.row("  its memory and download", megabytes(whole.memory), megabytes(wholeBytes))
	b.row("  with --no-modules", short(bare.time), megabytes(bareBytes))
	again := func(host string) []string {
		return b.on("index", append([]string{"backfill", host + "/series/release"}, access(host)...)...)
	}
	b.row("  run again", short(timeOf(5, again(host)...)), kilobytes(downloaded(host, func(relay string) { run(again(relay)...) })))
	slow, stop := b.serveCorpus("--delay", "50")
	defer stop()
	b.row("  with --delay 50", short(b.backfill(b.fills, "slow", slow).time))
	return whole.time
}

func (b *bench) queries() {
	ask := func(times, exitCode int, line string) time.Duration {
		return median(times, func() time.Duration { return runExpecting(exitCode, b.on("index", strings.Fields(line)...)...).time })
	}
	b.row("start-up", short(timeOf(101, b.reldex, "version")))
	for _, pair := range [][2]string{{"4.17.2", "4.17.3"}, {"4.16.20", "4.17.3"}} {
		line := "changelog " + pair[0] + " " + pair[1]
		b.against(line, ask(101, 0, line), timeOf(11, b.oc(pair[0], pair[1])...))
	}
	grep := b.grep("OCPBUGS-56568")
	b.against("which OCPBUGS-56568", ask(101, 0, "which OCPBUGS-56568"), grep)
	b.against("search, four words", ask(101, 0, "search ksm deny list typo"), grep)
	b.against("missing 4.16.49 4.17.39", ask(21, 0, "missing 4.16.49 4.17.39"), timeOf(5, b.oc("4.16.49", "4.17.39")...))
	b.row("which CVE-2024-45338 --in 4.17.20", short(ask(101, 4, "which CVE-2024-45338 --in 4.17.20")))
	for _, line := range []string{"cves --open 4.17.20", "plan 4.16.20 4.18"} {
		b.row(line, short(ask(21, 0, line)))
	}
}

// upkeep times a week's update and the commands that look after an index.
func (b *bench) upkeep(host string, backfill time.Duration) {
	series := b.series()
	newest, base, delta := series[len(series)-1], filepath.Join(b.work, "base"), filepath.Join(b.work, "delta")
	run(b.on("index", "remove", newest)...)
	b.row("export", short(run(b.on("index", "export", base)...).time), megabytes(sizeOf(base)))
	b.row("adding one release", short(run(b.on("index", append([]string{"ingest", host + "/series/release:" + newest + "-x86_64"}, access(host)...)...)...).time))
	b.row("  its delta", short(run(b.on("index", "export", delta, "--since", base)...).time), kilobytes(sizeOf(delta)))
	b.against("import, against the backfill", run(b.on("imported", "import", base)...).time, backfill)
	b.row("reindex", short(run(b.on("index", "reindex")...).time))
	b.row("check", short(run(b.on("index", "check")...).time))
}
