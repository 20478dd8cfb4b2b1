package ingest

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/gitpack"
	"github.com/reldex/reldex/ingest/internal/gomod"
	"github.com/reldex/reldex/ingest/internal/history"
)

// collectModules stores the Go modules of those of a repository's pins that lack
// them. It runs once all releases are read, so that each request serves every pin.
// Its error is the index's: what a repository cannot give is recorded, and warned of.
func (r *run) collectModules(ctx context.Context, p *repo) error {
	if r.NoModules || ctx.Err() != nil {
		return nil
	}
	var pinned []git.Hash
	for commit := range p.pins {
		if hash, ok := git.ParseHash(commit); ok {
			pinned = append(pinned, hash)
		}
	}
	pins, err := r.w.WithoutModules(p.name, pinned)
	if err != nil || len(pins) == 0 {
		return err
	}
	mirror, err := r.w.Mirror(p.name)
	if err != nil {
		return err
	}
	defer mirror.Close()
	pins = slices.DeleteFunc(pins, func(pin git.Hash) bool { return !mirror.Has(pin) }) // those are gaps of the history
	if len(pins) == 0 {
		return nil
	}
	lists := r.readModules(ctx, p, pins)
	if ctx.Err() != nil {
		return nil
	}
	r.noteModuleProblems(p, lists)
	return r.w.AddModules(p.name, lists)
}

// readModules returns a list for each pin.
func (r *run) readModules(ctx context.Context, p *repo, pins []git.Hash) map[git.Hash]*fact.ModuleList {
	r.fetches <- struct{}{}
	defer func() { <-r.fetches }()
	files := r.git.OpenFiles(p.source)
	defer files.Close()

	// The index keeps no commit's tree, so the pins that an earlier run brought are asked for again.
	wanted := history.Wanted{}
	for _, pin := range pins {
		if _, known := p.trees[pin]; !known {
			wanted[pin] = gitpack.Commit
		}
	}
	noTree := &fact.ModuleList{Problem: "the clone or the server no longer has the commit", Retry: true}
	err := files.Read(ctx, wanted, func(commit gitpack.Object, err error) error {
		if tree, ok := gitpack.RootTree(commit.Content); ok {
			p.trees[commit.Name] = tree
		}
		return err
	})
	if err != nil {
		noTree.Problem = err.Error()
	}

	var roots []git.Hash
	for _, pin := range pins {
		if tree, known := p.trees[pin]; known {
			roots = append(roots, tree)
		}
	}
	byTree := gomod.Lists(ctx, files.Read, files.ReadAll, roots)
	lists := map[git.Hash]*fact.ModuleList{}
	for _, pin := range pins {
		lists[pin] = cmp.Or(byTree[p.trees[pin]], noTree)
	}
	return lists
}

// noteModuleProblems gathers the repositories by problem, as one server's is that of many.
func (r *run) noteModuleProblems(p *repo, lists map[git.Hash]*fact.ModuleList) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, list := range lists {
		if list.Problem != "" {
			r.moduleProblems[list.Problem] = append(r.moduleProblems[list.Problem], p.name)
		}
	}
}

// warnOfModules gives one warning for each problem.
func (r *run) warnOfModules() {
	for problem, repos := range r.moduleProblems {
		commits := fmt.Sprint(len(repos), " pinned commits")
		if len(repos) == 1 {
			commits = "a pinned commit"
		}
		repos = slices.Compact(slices.Sorted(slices.Values(repos)))
		where := repos[0]
		if len(repos) > 1 {
			where = fmt.Sprintf("%d repositories, such as %s,", len(repos), repos[0])
		}
		r.warn(fmt.Sprintf("The Go modules of %s of %s could not be read: %s.", commits, where, problem))
	}
}
