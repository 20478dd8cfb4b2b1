package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/ingest/internal/history"
	"github.com/reldex/reldex/ingest/internal/httpclient"
)

const (
	// maxWaiting bounds the releases that wait in memory for their history, each with
	// about 200 KB. It leaves room for all of one architecture's.
	maxWaiting = 2048
	// A checkpoint follows the last after checkpointShare times what that one
	// took, but within these bounds.
	checkpointShare              = 20
	minCheckpoint, maxCheckpoint = 3 * time.Second, time.Minute
)

// A run is one ingest or backfill. Releases are read on some goroutines, and
// their repositories fetched on others; each release is staged once the fetches
// that it needs have ended, so that no checkpoint shows a gap that is none.
type run struct {
	*network
	w        *index.Writer
	base     *index.Index  // as the run found it
	known    knownReleases // those of base
	git      *history.Client
	refresh  bool // fetch each repository, even if no pinned commit is missing
	progress meter

	abort   context.CancelCauseFunc // for errors of the index, which nothing can go on from
	reading sync.WaitGroup          // of the goroutines that read releases
	work    sync.WaitGroup          // of all others
	// These bound the releases being read, those that wait for their history, and
	// the repositories being fetched.
	pulls, waiting, fetches chan struct{}

	images   *imageFinder
	forTaken atomic.Bool // a list of RPMs has gone to the release that Options.For names

	mu     sync.Mutex
	repos  map[string]*repo
	report Report
	// moduleProblems has, for each problem, the repository of every pin that has it.
	moduleProblems map[string][]string
}

// start runs feed, which offers releases, and sees the work through.
func start(ctx context.Context, w *index.Writer, o Options, refresh bool, expected int, feed func(context.Context, *run)) (_ *Report, err error) {
	r := &run{w: w, refresh: refresh, repos: map[string]*repo{}, moduleProblems: map[string][]string{}, waiting: make(chan struct{}, maxWaiting)}
	r.report = Report{Added: []string{}, Completed: []string{}, Known: []string{}, Failures: []Failure{}, Gaps: []Gap{}}
	if err := r.open(o); err != nil {
		return nil, err
	}
	defer r.close()
	r.progress.releases.total.Store(int64(expected))

	working, abort := context.WithCancelCause(ctx)
	r.abort = abort
	defer abort(nil)
	done := make(chan struct{})
	var background sync.WaitGroup
	background.Go(func() { r.checkpoints(working, done) })
	background.Go(func() { r.reportProgress(done) })

	feed(working, r)
	r.reading.Wait()
	r.work.Go(func() { r.readImages(working) })
	for _, repo := range r.repos {
		r.work.Go(func() { r.complete(working, repo) })
	}
	r.work.Wait()
	r.recordProblems()
	r.warnOfModules()
	if o.For != "" && !r.forTaken.Load() && len(r.report.Failures) == 0 {
		r.warn("--for had no effect: no source is a list of RPMs.")
	}
	close(done)
	background.Wait()

	// What was finished before an interruption is worth keeping.
	err = context.Cause(working)
	if err == nil || ctx.Err() != nil {
		err = errors.Join(err, w.Publish(context.WithoutCancel(ctx)))
	}
	return r.sortedReport(), err
}

func (r *run) open(o Options) (err error) {
	o.Warn = r.warn
	if r.network, err = newNetwork(o, r.progress.addBytes); err != nil {
		return err
	}
	info, err := os.Stat(o.GitDir)
	isDir := err == nil && info.IsDir()
	if o.GitDir != "" && !isDir {
		return fmt.Errorf("the directory of clones, %s: %w", o.GitDir, os.ErrNotExist)
	}
	options := history.Options{Dir: o.GitDir, Offline: o.Offline, HTTP: r.http, TempDir: r.w.TempDir(), OnBytes: r.progress.addBytes, Warn: r.warn}
	for _, rewrite := range o.GitRewrites {
		options.Rewrites = append(options.Rewrites, history.Rewrite(rewrite))
	}
	r.git = history.New(options)
	perHost := cmp.Or(o.PerHost, httpclient.DefaultPerHost)
	r.pulls, r.fetches = make(chan struct{}, perHost), make(chan struct{}, max(1, perHost/2))

	if r.base, err = r.w.Published(); err != nil {
		return err
	}
	r.known = r.findKnown()
	r.images = newImageFinder(r.network, r.base.Contents())
	return nil
}

func (r *run) close() {
	for _, repo := range r.repos {
		repo.mirror.Close()
	}
	r.base.Close()
	r.http.CloseIdleConnections()
}

// offer stages a release once its history has been seen to. It blocks while too
// many are waiting.
func (r *run) offer(ctx context.Context, release *index.Release) {
	r.progress.releases.done.Add(1)
	needed, err := r.want(ctx, release)
	if err != nil {
		r.abort(err)
		return
	}
	r.waiting <- struct{}{}
	r.work.Go(func() {
		defer func() { <-r.waiting }()
		for _, repo := range needed {
			<-repo.fetched
			if !repo.settled {
				return
			}
		}
		outcome, err := r.w.AddRelease(release)
		if err != nil {
			r.abort(err)
			return
		}
		r.record(release.Summary, outcome)
	})
}

func (r *run) record(summary index.Summary, outcome release.Outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch outcome {
	case release.Added:
		r.report.Added = append(r.report.Added, summary.Tag())
		if summary.PullDigest() == "" && summary.Form > release.FormChangelog {
			r.report.NoDigest = append(r.report.NoDigest, summary.Tag())
		}
	case release.Completed:
		r.report.Completed = append(r.report.Completed, summary.Tag())
	case release.Known:
		r.report.Known = append(r.report.Known, summary.Tag())
	}
}

// fail notes a release that could not be read.
func (r *run) fail(name string, err error) {
	r.progress.releases.done.Add(1)
	r.failFile(name, err)
}

// failFile is fail for what is no release, and so is no part of the progress.
func (r *run) failFile(name string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Failures = append(r.report.Failures, Failure{name, strings.TrimPrefix(err.Error(), name+": ")})
}

func (r *run) warn(warning string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Warnings = append(r.report.Warnings, warning)
}

func (r *run) checkpoints(ctx context.Context, done <-chan struct{}) {
	for wait := minCheckpoint; ; {
		select {
		case <-done:
			return
		case <-time.After(wait):
		}
		began := time.Now()
		if err := r.w.Publish(context.WithoutCancel(ctx)); err != nil {
			r.abort(err)
			return
		}
		wait = min(max(minCheckpoint, checkpointShare*time.Since(began)), maxCheckpoint)
	}
}

func (r *run) reportProgress(done <-chan struct{}) {
	for ended := false; r.Progress != nil && !ended; {
		select {
		case <-done:
			ended = true
		case <-time.After(100 * time.Millisecond):
		}
		r.Progress(r.progress.read())
	}
}

func (r *run) sortedReport() *Report {
	report := &r.report
	for _, tags := range [][]string{report.Added, report.Completed, report.Known, report.NoDigest} {
		slices.SortFunc(tags, compareTags)
	}
	slices.SortFunc(report.Failures, func(a, b Failure) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(report.Gaps, func(a, b Gap) int { return strings.Compare(a.Repo, b.Repo) })
	slices.Sort(report.Stale)
	report.Warnings = slices.Compact(slices.Sorted(slices.Values(report.Warnings)))
	report.Bytes = r.progress.bytes.Load()
	return report
}

func compareTags(a, b string) int {
	left, _, _ := release.ParseTag(a)
	right, _, _ := release.ParseTag(b)
	return cmp.Or(release.CompareVersions(left, right), strings.Compare(a, b))
}
