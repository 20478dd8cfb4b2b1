package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/ingest"
)

// selection is what a backfill takes, from its arguments and flags or from the settings.
type selection struct {
	Repository string    `json:"repository"`
	Graph      string    `json:"graph"`
	Channels   []string  `json:"channels"`
	Versions   rangeText `json:"versions"`
	Arches     []string  `json:"arches"`
	Feeds      []string  `json:"feeds"`
}

// rangeText is a range of versions as the user wrote it.
type rangeText string

// UnmarshalJSON refuses a number, for YAML has made 4.2 of a bare 4.20 by then.
func (r *rangeText) UnmarshalJSON(value []byte) error {
	if json.Unmarshal(value, (*string)(r)) != nil {
		return errors.New(`versions must be one text in quotes, such as "4.20" or ">=4.16"`)
	}
	return nil
}

func (s *selection) namesReleases() bool { return s.Repository != "" || s.Graph != "" }

// or returns the settings, as far as the flags do not narrow them, unless the
// command line names a source of its own.
func (s selection) or(settings selection) selection {
	if s.namesReleases() || len(s.Feeds) > 0 {
		return s
	}
	settings.Versions = cmp.Or(s.Versions, settings.Versions)
	if len(s.Channels) > 0 {
		settings.Channels = s.Channels
	}
	if len(s.Arches) > 0 {
		settings.Arches = s.Arches
	}
	return settings
}

// feeds reads NAME[=URL] and "all". A feed that is named with a URL keeps it.
func (s *selection) feeds() (feeds []ingest.Feed, err error) {
	all := false
	for _, text := range s.Feeds {
		name, url, hasURL := strings.Cut(text, "=")
		feed := ingest.Feed{Name: strings.ToLower(strings.TrimSpace(name)), URL: strings.TrimSpace(url)}
		switch {
		case hasURL && feed.URL == "": // as from a variable that is not set
			return nil, usagef("the feed %s has an empty URL", feed.Name)
		case feed == ingest.Feed{Name: "all"}:
			all = true
		default:
			feeds = append(feeds, feed)
		}
	}
	for _, name := range ingest.FeedNames() {
		if all && !slices.ContainsFunc(feeds, func(f ingest.Feed) bool { return f.Name == name }) {
			feeds = append(feeds, ingest.Feed{Name: name})
		}
	}
	return feeds, nil
}

// discover lists the releases, and puts the graphs that it read among the options.
func (s *selection) discover(ctx context.Context, o *ingest.Options) (found []ingest.Candidate, err error) {
	if len(o.Feeds) > 0 && !s.namesReleases() {
		return []ingest.Candidate{}, nil
	}
	versions, err := release.ParseVersions(string(s.Versions))
	if err != nil {
		return nil, usagef("%v", err)
	}
	found, o.Graphs, err = ingest.Survey(ctx, ingest.Selection{Repository: s.Repository, Graph: s.Graph, Channels: s.Channels, Versions: versions, Arches: s.Arches}, *o)
	return found, err
}

func newBackfill(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backfill [REPOSITORY]",
		Short: "Add every release in a registry or an update graph, and follow feeds",
		Long: `Add every release among a repository's tags, or in an update graph. Given both,
the graph's releases are taken from the repository, by digest. With neither, only
the feeds are brought up to date. With no feed either, the settings file says what
to take, under "backfill".

Run again, it fetches only what is new, refreshes branches and tries gaps again.
If it is interrupted or killed, the same command resumes it.`,
		Example: `  reldex backfill quay.io/openshift-release-dev/ocp-release --arch amd64 --versions '>=4.14'
  reldex backfill --graph https://api.openshift.com/api/upgrades_info/v1/graph --channel stable-4.17
  reldex backfill --feed all`,
		Args: cobra.MatchAll(refuseDetachedRange, cobra.MaximumNArgs(1)),
	}
	var flagged selection
	output, flags, versions := addOutputFlag(cmd, "text", "json"), addRegistryFlags(cmd).addHistoryFlags(), addVersionsFlag(cmd)
	cmd.Flags().StringVar(&flagged.Graph, "graph", "", "the `URL` of an update graph, or a file saved from one")
	cmd.Flags().StringSliceVar(&flagged.Channels, "channel", nil, "a `CHANNEL` of the graph, such as stable-4.17; repeatable")
	cmd.Flags().StringSliceVar(&flagged.Arches, "arch", nil, "only `ARCH`; repeatable (default: all of a repository's, amd64 of a graph)")
	cmd.Flags().StringArrayVar(&flagged.Feeds, "feed", nil, "keep the feed `NAME[=URL]` current, from its publisher or from a copy: "+strings.Join(ingest.FeedNames(), ", ")+", or all; repeatable")
	dryRun := cmd.Flags().Bool("dry-run", false, "list the releases, or with --contents say how much it would download, and change nothing")
	bundle := cmd.Flags().String("export", "", "then write all of the index to the bundle `DEST`, as export does, even if there are gaps")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "export")
	a.addWaitFlag(cmd)
	cmd.RunE = a.running(func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("export") && slices.Contains([]string{"", "-"}, *bundle) {
			return usagef("--export needs a file or an image: the standard output has the backfill's summary")
		}
		o, err := flags.options(a.config)
		if err != nil {
			return err
		}
		o.Warn, flagged.Versions = a.log.Note, rangeText(versions.text)
		if len(args) > 0 {
			flagged.Repository = args[0]
		}
		wanted := flagged.or(a.config.Backfill)
		if o.Feeds, err = wanted.feeds(); err != nil {
			return err
		}
		candidates, err := wanted.discover(cmd.Context(), &o)
		switch {
		case err != nil:
			return err
		case len(candidates) == 0 && wanted.namesReleases():
			a.log.Note("No release there matches.")
			return errors.Join(show(a, output, []ingest.Candidate{}, a.printCandidates), exitNotFound)
		case *dryRun && o.Contents != nil:
			return a.estimate(cmd, output, referencesFor(candidates, o.Contents), o)
		case *dryRun:
			return show(a, output, candidates, a.printCandidates)
		}
		filled := a.fill(cmd, output, o, func(ctx context.Context, w *index.Writer, o ingest.Options) (*ingest.Report, error) {
			return ingest.Backfill(ctx, w, candidates, o)
		})
		isStored := filled == nil || errors.Is(filled, exitGaps)
		if *bundle == "" || !isStored {
			return filled
		}
		return cmp.Or(a.exportAll(cmd, *bundle, o), filled)
	})
	return cmd
}

// exportAll writes a bundle after another command's work, whose answer stays alone on the standard output.
func (a *app) exportAll(cmd *cobra.Command, dest string, access ingest.Options) error {
	ctx, stop := interruptible(cmd)
	defer stop()
	ix, err := index.Open(a.dir)
	if err != nil {
		return err
	}
	defer ix.Close()
	_ = a.out.Flush() // so that the summary comes first; running reports a failure
	done, err := a.export(ctx, ix, dest, index.ExportOptions{}, access)
	if err == nil {
		printBundle(a.log, "Exported", done.Bundle, done.Image)
	}
	return err
}
