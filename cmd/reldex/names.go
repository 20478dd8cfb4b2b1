package main

import (
	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/query"
)

// release finds the release that an argument names, or that the cluster in the
// file of that name runs, and says which it took unless the argument does.
func (a *app) release(ix *index.Index, argument string) (query.Resolved, error) {
	cluster, err := ingest.ReadCluster(argument, a.stdin)
	if err != nil {
		return query.Resolved{}, err
	}
	name := argument
	if cluster != nil {
		name = cluster.Name()
		a.note(cluster.Note())
	}
	found, err := query.Resolve(ix, name, a.arch)
	switch {
	case err != nil:
	case found.Newest && a.writing: // "remove 4.17" may well mean all of the stream
		err = usagef("%s is not one release's own name: give a version such as %s, or use --versions", name, found.Version)
	case found.Note == "" && cluster != nil:
		a.note("The cluster's release is " + found.Version + ".")
	default:
		a.note(found.Note)
	}
	return found, err
}

func (a *app) note(text string) {
	if text != "" {
		a.log.Note(text)
		_ = a.log.Flush() // so that it stands above the answer
	}
}

// releaseNames replaces each name that is not empty with one that fits the same
// release, and that package query can look up.
func (a *app) releaseNames(ix *index.Index, names ...*string) error {
	for _, name := range names {
		if *name == "" {
			continue
		}
		found, err := a.release(ix, *name)
		if err != nil {
			return err
		}
		*name = found.Name
	}
	return nil
}

// pair reads the arguments [FROM] TO.
func (a *app) pair(ix *index.Index, args []string) (from, to string, err error) {
	to = args[len(args)-1]
	if len(args) > 1 {
		from = args[0]
	}
	err = a.releaseNames(ix, &from, &to)
	return from, to, err
}

// completeReleases offers the names of the indexed releases to the shell.
func (a *app) completeReleases(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if a.start(cmd) == nil {
		if ix, err := index.Open(a.dir); err == nil {
			defer ix.Close()
			for position := range ix.Releases() {
				names = append(names, query.Describe(ix, position).Name)
			}
		}
	}
	return names, cobra.ShellCompDirectiveKeepOrder
}

// completeReleaseFlags offers the same for the values of some flags.
func (a *app) completeReleaseFlags(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		_ = cmd.RegisterFlagCompletionFunc(flag, a.completeReleases) // the flag exists
	}
}
