package ingest

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/history"
)

// A repo is a repository that the run's releases name.
type repo struct {
	name   string
	source string        // as the first of them spells it
	mirror *index.Mirror // as the run found it
	// pins has the pinned commits that were missing then, and whether each has
	// been asked for since.
	pins    map[string]bool
	pinned  map[index.Hash]bool       // all the pinned commits, missing or not
	trees   map[index.Hash]index.Hash // of the commits that the run has downloaded
	fetched chan struct{}             // closed when the first fetch has ended; nil if none began
	settled bool                      // it ended by itself, well or badly, and was not cancelled
	failure error                     // of the last fetch
}

// want notes a release's pinned commits, starts the fetches that are due, and
// returns the repositories to wait for.
//
// A repository is fetched once, with its branches, as soon as a release needs
// it. That brings nearly every commit that later releases are pinned to; finish
// asks for the others together. A new release needs even those that have its
// commits: their branches tell whether it has all of a bug's changes.
func (r *run) want(ctx context.Context, release *index.Release) (needed []*repo, err error) {
	refresh := r.refresh || !slices.ContainsFunc(r.base.Releases(), func(s index.Summary) bool { return s.Version == release.Version })
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, image := range release.Images {
		name := image.Repo()
		if name == "" {
			continue
		}
		p := r.repos[name]
		if p == nil {
			p = &repo{name: name, source: image.Source, pins: map[string]bool{}, pinned: map[index.Hash]bool{}, trees: map[index.Hash]index.Hash{}}
			if p.mirror, err = r.w.Mirror(name); err != nil {
				return nil, err
			}
			r.repos[name] = p
		}
		missing := p.addPin(image.Commit)
		due := missing || refresh
		if due && p.fetched == nil {
			p.fetched = make(chan struct{})
			r.progress.repos.total.Add(1)
			r.work.Go(func() {
				defer close(p.fetched)
				defer r.progress.repos.done.Add(1)
				r.fetch(ctx, p)
				p.settled = ctx.Err() == nil
			})
		}
		if missing {
			needed = append(needed, p)
		}
	}
	return needed, nil
}

// addPin notes a pinned commit, and reports whether the run found the index without it.
func (p *repo) addPin(commit string) (missing bool) {
	if _, missing := p.pins[commit]; missing {
		return true
	}
	hash, ok := index.ParseHash(commit)
	if ok && p.pinned[hash] {
		return false // most releases repeat most pins, and to look one up takes a read
	}
	if ok {
		p.pinned[hash] = true
	}
	missing = !has(p.mirror, commit)
	if missing {
		p.pins[commit] = false
	}
	return missing
}

func has(mirror *index.Mirror, commit string) bool {
	hash, ok := index.ParseHash(commit)
	return ok && mirror.Has(hash)
}

// fetch brings a repository's branches, and the pins not yet asked for.
func (r *run) fetch(ctx context.Context, p *repo) {
	mirror, err := r.w.Mirror(p.name)
	if err != nil {
		r.abort(err)
		return
	}
	defer mirror.Close()
	r.fetches <- struct{}{}
	request := history.Request{Source: p.source, Has: mirror.Has}
	for _, branch := range mirror.Branches() {
		request.Haves = append(request.Haves, branch.Tip)
	}
	r.mu.Lock()
	for commit, asked := range p.pins {
		if hash, ok := index.ParseHash(commit); ok && !asked {
			request.Pins = append(request.Pins, hash)
		}
		p.pins[commit] = true
	}
	r.mu.Unlock()
	update, err := r.git.Fetch(ctx, request)
	<-r.fetches
	p.failure = err
	if err != nil {
		return
	}
	defer update.Close()

	var unreadable error
	err = r.w.AddHistory(ctx, p.name, update.Branches, func(ctx context.Context) (commits []index.Commit, _ error) {
		commits, unreadable = update.Commits(ctx)
		if !r.NoModules {
			maps.Copy(p.trees, update.Trees)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.report.Commits += len(commits)
		return commits, unreadable
	})
	p.failure = errors.Join(unreadable, update.Shortfall)
	if err != nil && unreadable == nil { // the index failed, not the repository
		r.abort(err)
	}
}

// finish asks for the pins that came too late for a repository's fetch, and
// records what is still missing, and why.
func (r *run) finish(ctx context.Context, p *repo) {
	if p.fetched == nil || ctx.Err() != nil {
		return
	}
	missing, err := r.missing(p)
	if p.failure == nil && slices.ContainsFunc(missing, func(commit string) bool { return !p.pins[commit] }) {
		r.fetch(ctx, p)
		missing, err = r.missing(p)
	}
	if err != nil || ctx.Err() != nil {
		r.abort(err)
		return
	}
	cause := "the repository does not have it, or not its whole history"
	if p.failure != nil {
		cause = p.failure.Error()
	}
	if len(missing) > 0 {
		r.w.SetProblem(p.name, cause)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case len(missing) > 0:
		r.report.Gaps = append(r.report.Gaps, Gap{p.source, missing, cause})
	case p.failure != nil && r.refresh:
		r.report.Failures = append(r.report.Failures, Failure{p.source, "its branches were not refreshed: " + cause})
	case p.failure != nil:
		r.report.Stale = append(r.report.Stale, p.source)
	}
}

// missing returns the pins that a repository lacks now, in order.
func (r *run) missing(p *repo) ([]string, error) {
	mirror, err := r.w.Mirror(p.name)
	if err != nil {
		return nil, err
	}
	defer mirror.Close()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.pins)), func(commit string) bool { return has(mirror, commit) }), nil
}
