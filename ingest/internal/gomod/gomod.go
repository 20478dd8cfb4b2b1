// Package gomod finds the Go modules that a repository's commits ship. It reads only
// a few directories of each commit, with their go.mod and vendor/modules.txt, and
// reads what commits share once. docs/vulnerabilities.md gives the rules and their reasons.
package gomod

import (
	"context"
	"errors"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/gitpack"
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
type Source func(ctx context.Context, wanted map[index.Hash]gitpack.Type, visit func(gitpack.Object, error) error) error

// Lists returns the list of each root tree. What cannot be read is a list's Problem.
//
// It works in rounds, so that a server is asked once for each level of all the
// commits. A round tries to read every list that is not done, notes the objects
// that are not at hand yet, and fetches those.
func Lists(ctx context.Context, source Source, roots []index.Hash) map[index.Hash]*index.ModuleList {
	lists, r := map[index.Hash]*index.ModuleList{}, newReader()
	var failure error
	for {
		var pending []index.Hash
		for _, root := range roots {
			list, err := r.list(root)
			switch {
			case err == nil:
				lists[root] = list
			case errors.Is(err, errAbsent):
				lists[root] = &index.ModuleList{Problem: err.Error(), Retry: true}
			case failure != nil:
				lists[root] = &index.ModuleList{Problem: failure.Error(), Retry: true}
			default:
				pending = append(pending, root)
			}
		}
		if len(pending) == 0 {
			return lists
		}
		roots, failure = pending, r.fetch(ctx, source)
	}
}
