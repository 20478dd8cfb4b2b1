package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/query"
)

// releaseNames replaces each name that is a saved ClusterVersion with the
// release that the cluster runs.
func (a *app) releaseNames(ix *index.Index, names ...*string) error {
	for _, name := range names {
		if _, _, isTag := index.ParseTag(*name); isTag && !isPath(*name) || *name == "" {
			continue
		}
		in := a.stdin
		if *name != "-" {
			switch info, err := os.Stat(*name); {
			case !isPath(*name) && (err != nil || info.IsDir()):
				continue
			case errors.Is(err, os.ErrNotExist):
				return fmt.Errorf("%s: %w", *name, os.ErrNotExist)
			}
			f, err := os.Open(*name)
			if err != nil {
				return err
			}
			defer f.Close()
			in = f
		}
		version, digest, err := ingest.ClusterVersion(in)
		if err != nil {
			return fmt.Errorf("%s: %w", *name, err)
		}
		switch _, err := query.FindAll(ix, digest, ""); {
		case digest != "" && (version == "" || !errors.Is(err, query.ErrNotIndexed)):
			*name = digest
		case digest != "":
			a.log.Note("The index has no release with the cluster's digest, so its version stands for it: " + version + ".")
			fallthrough
		default:
			*name = version
		}
	}
	return nil
}

// isPath reports whether a name can only be a file's. A pull spec has slashes
// too, but also a tag or a digest.
func isPath(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) ||
		filepath.IsAbs(name) || strings.HasPrefix(name, ".") || strings.ContainsAny(name, `/\`) && !strings.Contains(name, ":")
}

// pair reads the arguments [FROM] TO.
func (a *app) pair(ix *index.Index, args []string) (from, to string, err error) {
	if to = args[len(args)-1]; len(args) > 1 {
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
