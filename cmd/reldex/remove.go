package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
)

type removal struct {
	Removed []string `json:"removed"`
}

func newRemove(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "remove [RELEASE...]",
		Short: "Drop releases, and give their space back",
		Long: `Drop the releases that are named, and those in --versions, with the history of each
repository that no other release uses, and the facts that belong to either.`,
		Example:           "  reldex remove --versions '<4.17' --dry-run",
		ValidArgsFunction: a.completeReleases,
	}
	var arch string
	output, versions := addOutputFlag(cmd, "text", "json"), addVersionsFlag(cmd)
	dryRun := cmd.Flags().Bool("dry-run", false, "list the releases, and change nothing")
	addArchFlag(cmd, &arch)
	a.addWaitFlag(cmd)
	cmd.RunE = a.running(func(cmd *cobra.Command, names []string) error {
		if len(names) == 0 && versions.text == "" {
			return usagef("name the releases to remove, or give --versions")
		}
		return a.write(cmd, true, func(ctx context.Context, w *index.Writer) error {
			chosen, err := a.choose(w, names, versions, arch)
			if err != nil {
				return err
			}
			removed, err := w.Remove(func(s index.Summary) bool { return chosen[s] })
			if err == nil && !*dryRun {
				err = w.Publish(ctx)
			}
			if err != nil {
				return err
			}
			answer, verb := removal{[]string{}}, "Removed "
			for _, s := range removed {
				answer.Removed = append(answer.Removed, s.Tag())
			}
			if *dryRun {
				verb = "Would remove "
			}
			if len(removed) == 0 {
				a.log.Note("No indexed release matches.")
			}
			return cmp.Or(show(a, output, answer, func(r removal) {
				for _, tag := range r.Removed {
					a.out.Lines(verb + tag)
				}
			}), outcome(len(removed) > 0, nil))
		})
	})
	return cmd
}

func (a *app) choose(w *index.Writer, names []string, versions *versions, arch string) (map[index.Summary]bool, error) {
	ix, err := w.Published()
	if err != nil {
		return nil, err
	}
	defer ix.Close()
	chosen := map[index.Summary]bool{}
	for _, name := range names {
		if err := a.releaseNames(ix, &name); err != nil {
			return nil, err
		}
		position, err := query.Find(ix, name, arch)
		if err != nil {
			return nil, err
		}
		chosen[ix.Releases()[position]] = true
	}
	only, known := release.ParseArch(arch)
	if arch != "" && !known {
		return nil, usagef("there is no architecture %q", arch)
	}
	for _, s := range ix.Releases() {
		hasArch := arch == "" || s.Arch == only
		if versions.text != "" && versions.Has(s.Version) && hasArch {
			chosen[s] = true
		}
	}
	return chosen, nil
}
