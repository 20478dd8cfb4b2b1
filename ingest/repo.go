package ingest

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/history"
)

// A repo is a repository that the run's releases name.
type repo struct {
	name    string
	source  string                // as the first of them spells it
	mirror  *index.Mirror         // as the run found it
	pins    map[string]pinState   // by commit
	trees   map[git.Hash]git.Hash // of the commits that the run has downloaded
	fetched chan struct{}         // closed when the first fetch has ended; nil if none began
	settled bool                  // it ended by itself, well or badly, and was not cancelled
	failure error                 // of the last fetch
	problem string                // why pins are missing after it, if any are
}

// A pinState is how far a run has come with a pinned commit.
type pinState int

const (
	pinHeld    pinState = iota + 1 // the run found it in the index
	pinMissing                     // it did not
	pinAsked                       // it did not, and has asked for it since
)

// want notes a release's pinned commits, starts the fetches that are due, and
// returns the repositories to wait for.
//
// A repository is fetched once, with its branches, as soon as a release needs
// it. That brings nearly every commit that later releases are pinned to; finish
// asks for the others together. A new release needs even those that have its
// commits: their branches tell whether it has all of a bug's changes.
func (r *run) want(ctx context.Context, release *index.Release) (needed []*repo, err error) {
	if err := r.addRepos(release); err != nil {
		return nil, err
	}
	refresh := r.refresh || !r.known.versions[release.Version]
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, image := range release.Images {
		p := r.repos[image.Repo()]
		if p == nil {
			continue
		}
		if _, noted := p.pins[image.Commit]; !noted { // most releases repeat most pins, and to look one up takes a read
			p.addPin(image.Commit, !has(p.mirror, image.Commit))
		}
		missing := p.pins[image.Commit] != pinHeld
		if missing || refresh {
			r.startFetch(ctx, p)
		}
		if missing {
			needed = append(needed, p)
		}
	}
	return needed, nil
}

// addRepos notes the repositories that a release names.
func (r *run) addRepos(release *index.Release) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, image := range release.Images {
		name := image.Repo()
		if name == "" || r.repos[name] != nil {
			continue
		}
		mirror, err := r.w.Mirror(name)
		if err != nil {
			return err
		}
		r.repos[name] = &repo{name: name, source: image.Source, mirror: mirror, pins: map[string]pinState{}, trees: map[git.Hash]git.Hash{}}
	}
	return nil
}

// addPin notes a pinned commit, unless it has been noted.
func (p *repo) addPin(commit string, missing bool) {
	if _, noted := p.pins[commit]; noted {
		return
	}
	p.pins[commit] = pinHeld
	if missing {
		p.pins[commit] = pinMissing
	}
}

// startFetch starts a repository's first fetch, unless it has begun. The caller holds r.mu.
func (r *run) startFetch(ctx context.Context, p *repo) {
	if p.fetched != nil {
		return
	}
	p.fetched = make(chan struct{})
	r.progress.repos.total.Add(1)
	r.work.Go(func() {
		defer close(p.fetched)
		defer r.progress.repos.done.Add(1)
		r.fetch(ctx, p)
		p.settled = ctx.Err() == nil
	})
}

func has(mirror *index.Mirror, commit string) bool {
	hash, ok := git.ParseHash(commit)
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
	for commit, state := range p.pins {
		if state != pinMissing {
			continue
		}
		p.pins[commit] = pinAsked
		if hash, ok := git.ParseHash(commit); ok {
			request.Pins = append(request.Pins, hash)
		}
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
	err = r.w.AddHistory(ctx, p.name, update.Branches, func(ctx context.Context) (commits []git.Commit, _ error) {
		commits, unreadable = update.Commits(ctx)
		if !r.NoModules {
			maps.Copy(p.trees, update.Trees)
		}
		update.Trees = nil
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

// complete does what is left of a repository's work once all of its pins are known.
// It does not wait for other repositories, so that no large one keeps the rest idle.
func (r *run) complete(ctx context.Context, p *repo) {
	if p.fetched != nil {
		<-p.fetched
		r.finish(ctx, p)
	}
	if err := r.collectModules(ctx, p); err != nil {
		r.abort(err)
	}
	p.trees = nil // publishing needs the memory
}

// finish asks for the pins that came too late for a repository's fetch, and
// records what is still missing, and why.
func (r *run) finish(ctx context.Context, p *repo) {
	if ctx.Err() != nil {
		return
	}
	missing, err := r.missing(p)
	if p.failure == nil && slices.ContainsFunc(missing, func(commit string) bool { return p.pins[commit] != pinAsked }) {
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
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case len(missing) > 0:
		p.problem = cause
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
	isHeld := func(commit string) bool { return p.pins[commit] == pinHeld || has(mirror, commit) }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.pins)), isHeld), nil
}

// recordProblems stores why pins are missing. It must wait until all releases are staged,
// for a checkpoint clears the problem of a repository whose staged pins are all held.
func (r *run) recordProblems() {
	for _, p := range r.repos {
		if p.problem != "" {
			r.w.SetProblem(p.name, p.problem)
		}
	}
}
