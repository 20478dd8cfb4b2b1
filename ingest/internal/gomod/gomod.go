// Package gomod finds the Go modules that a repository's commits ship, and the images that they take
// programs from. It reads only a few directories of each commit, with their go.mod, vendor/modules.txt
// and Dockerfiles, and reads what commits share once. docs/vulnerabilities.md gives the rules and their reasons.
package gomod

import (
	"context"
	"errors"
	"slices"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/gitpack"
	"github.com/reldex/reldex/ingest/internal/history"
)

// Limits on what a repository can make a reader fetch. The largest in OpenShift's
// releases need less than a tenth of each.
const (
	MaxFileBytes   = 4 << 20   // a go.mod, a go.work or a vendor/modules.txt
	MaxDirectories = 1000      // that are searched in one commit
	MaxMainModules = 100       // in one commit
	MaxTotalBytes  = 512 << 20 // the trees and files of all the commits of one call
)

// A Source gives a repository's trees and files. It hands each wanted object, or the
// reason why it can never be read, to visit, and deletes it from wanted. Those that
// are left when it returns nil are absent.
type Source func(ctx context.Context, wanted map[git.Hash]gitpack.Type, visit func(gitpack.Object, error) error) error

// Lists returns the list of each root tree. What cannot be read is a list's Problem.
// Dockerfiles come last, from a source of their own, so that failing to get them costs nothing else.
func Lists(ctx context.Context, modules, dockerfiles Source, roots []git.Hash) map[git.Hash]*fact.ModuleList {
	lists, r := map[git.Hash]*fact.ModuleList{}, newReader()
	for root, list := range inRounds(ctx, r, modules, roots, r.list) {
		if lists[root] = list.value; list.err != nil {
			lists[root] = &fact.ModuleList{Problem: list.err.Error(), Retry: true}
		}
	}
	clear(r.wanted)
	listed := slices.DeleteFunc(slices.Clone(roots), func(root git.Hash) bool { return lists[root].Retry })
	for root, found := range inRounds(ctx, r, dockerfiles, listed, r.dockerfiles) {
		switch {
		case found.err == nil:
			lists[root].Dockerfiles = fact.Dockerfiles{State: fact.DockerfilesRead, Files: found.value}
		case errors.Is(found.err, history.ErrNoFiles):
			lists[root].Dockerfiles.State = fact.DockerfilesRefused
		}
	}
	return lists
}

// inRounds reads something of each root, and asks the source once for each level of all of them. A
// round tries every root that is not done, notes the objects that are not at hand yet, and fetches those.
func inRounds[T any](ctx context.Context, r *reader, source Source, roots []git.Hash, read func(root git.Hash) (T, error)) map[git.Hash]result[T] {
	results := map[git.Hash]result[T]{}
	var failure error
	for {
		var pending []git.Hash
		for _, root := range roots {
			value, err := read(root)
			switch {
			case !errors.Is(err, errPending):
				results[root] = result[T]{value, err}
			case failure != nil:
				results[root] = result[T]{err: failure}
			default:
				pending = append(pending, root)
			}
		}
		if len(pending) == 0 {
			return results
		}
		roots, failure = pending, r.fetch(ctx, source)
	}
}
