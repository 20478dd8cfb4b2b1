//go:build unix

// Command bench times reldex beside oc and git, as whole processes, on the
// corpus. With -large it instead compares the corpus's index with a generated
// one ten times its size. With -growth it times one repository at two sizes, with -layers
// releases of the real size, with -csaf Red Hat's advisories, and with -triage a scanner's report.
// With -images it times the reading of component images.
// docs/performance.md has the results.
package main

import (
	"bufio"
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"
)

type bench struct {
	reldex, work     string
	source, unpacked string // the corpus
	fills            int    // how many times each backfill is run
	table            *tabwriter.Writer
}

func main() {
	b := &bench{table: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	flag.StringVar(&b.reldex, "reldex", "reldex", "the program to time")
	released := flag.String("released", "", "also time this released program, side by side")
	large := flag.Bool("large", false, "compare with an index ten times as large")
	growth := flag.Bool("growth", false, "compare a repository of a million commits with one of a tenth of that")
	layers := flag.Bool("layers", false, "time a backfill of releases whose layers have the real size")
	csaf := flag.Float64("csaf", 0, "time the reading of this many GB of Red Hat's advisories")
	triage := flag.Bool("triage", false, "time only the triage of a large report, on the index that an earlier -keep left")
	fleet := flag.Bool("fleet", false, "time only a fleet of clusters, likewise")
	feed := flag.Bool("feed", false, "time only the questions on a feed of Red Hat's real size, likewise")
	programs := flag.String("images", "", "time --contents beside syft, on images of the Go programs in this directory")
	oracles := flag.String("oracles", "", "hold the Go programs in this directory against the go command, syft and govulncheck")
	flag.IntVar(&b.fills, "fills", 3, "how many times to run each backfill")
	keep := flag.String("keep", "", "work in this directory, and leave it")
	flag.Parse()
	if b.work = *keep; b.work == "" {
		b.work = must(os.MkdirTemp("", "reldex-bench-"))
		defer os.RemoveAll(b.work)
	}
	if *programs != "" { // it needs no corpus
		b.images(*programs)
		check(b.table.Flush())
		return
	}
	if *fleet { // nor does this
		b.fleet()
		check(b.table.Flush())
		return
	}
	b.source = cmp.Or(os.Getenv("RELDEX_CORPUS"), "../shared/corpus")
	b.unpacked = cmp.Or(os.Getenv("RELDEX_CORPUS_UNPACKED"), filepath.Join(b.work, "corpus"))
	run(b.source+"/corpus", "unpack", b.unpacked)
	switch {
	case *oracles != "":
		b.againstOracles(*oracles)
	case *large:
		b.againstLarge()
	case *growth:
		b.growth()
	case *layers:
		b.layers()
	case *triage:
		b.triage()
	case *feed:
		b.largeFeed()
	case *csaf > 0:
		b.redHat(int64(*csaf * 1e9))
	default:
		b.againstOC()
		b.triage()
		b.fleet()
		b.largeFeed()
		b.manyIDs()
		if *released != "" {
			b.againstReleased(*released)
		}
	}
	check(b.table.Flush())
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func (b *bench) row(cells ...string) {
	const columns = 6
	fmt.Fprintln(b.table, strings.Join(cells, "\t")+strings.Repeat("\t", columns-len(cells)))
}

// cost is what a process took.
type cost struct {
	time      time.Duration
	processor time.Duration // on all cores together
	memory    int64         // at its peak, in bytes
}

func run(args ...string) cost { return runExpecting(0, args...) }

func runExpecting(exitCode int, args ...string) cost { return runWithInput("", exitCode, args...) }

func runWithInput(input string, exitCode int, args ...string) cost {
	cmd := exec.Command(args[0], args[1:]...)
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	cmd.Env = append(os.Environ(), "GIT_ALLOW_PROTOCOL=file")
	began := time.Now()
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != exitCode {
		log.Panicf("%v: %v", cmd, err)
	}
	c := cost{time.Since(began), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)} //nolint:unconvert // its type varies
	if runtime.GOOS != "darwin" {
		c.memory <<= 10
	}
	return c
}

func median(times int, measure func() time.Duration) time.Duration {
	all := make([]time.Duration, times)
	for i := range all {
		all[i] = measure()
	}
	slices.Sort(all)
	return all[times/2]
}

// medianCost returns the cost of the run whose time is the median.
func medianCost(times int, measure func() cost) cost {
	all := make([]cost, times)
	for i := range all {
		all[i] = measure()
	}
	slices.SortFunc(all, func(a, b cost) int { return cmp.Compare(a.time, b.time) })
	return all[times/2]
}

func timeOf(times int, args ...string) time.Duration {
	return median(times, func() time.Duration { return run(args...).time })
}

func (b *bench) on(index string, args ...string) []string {
	return append([]string{b.reldex, "--index", filepath.Join(b.work, index)}, args...)
}

// access returns the flags that reach a server like the corpus's.
func access(host string) []string {
	return []string{"--insecure", "--git-rewrite", "https://github.com/=http://" + host + "/git/"}
}

// backfill fills a new index some times over, and returns the median time and the most of the other costs.
func (b *bench) backfill(times int, index, host string, flags ...string) (c cost) {
	c.time = median(times, func() time.Duration {
		check(os.RemoveAll(filepath.Join(b.work, index)))
		this := run(b.on(index, slices.Concat([]string{"backfill", host + "/series/release"}, access(host), flags)...)...)
		c.memory, c.processor = max(c.memory, this.memory), max(c.processor, this.processor)
		return this.time
	})
	return c
}

func (b *bench) serveCorpus(flags ...string) (host string, stop func()) {
	server := exec.Command(b.source+"/corpus", append([]string{"serve", b.unpacked}, flags...)...)
	out := must(server.StdoutPipe())
	check(server.Start())
	return strings.TrimSpace(must(bufio.NewReader(out).ReadString('\n'))), func() {
		check(server.Process.Kill())
		_ = server.Wait()
	}
}

func sizeOf(dir string) (size int64) {
	check(filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			size += must(entry.Info()).Size()
		}
		return err
	}))
	return size
}

func short(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func megabytes(n int64) string { return fmt.Sprintf("%.0f MB", float64(n)/1e6) }

func kilobytes(n int64) string { return fmt.Sprint(n/1000, " KB") }

func ratio[T time.Duration | int64](a, b T) string {
	return fmt.Sprintf("%.1f×", float64(a)/float64(b))
}
