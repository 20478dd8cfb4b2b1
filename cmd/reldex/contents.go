package main

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/ingest"
)

// contentsRange is the value of --contents, and of the setting "contents".
type contentsRange struct{ text string }

const allContents = "all"

func (c *contentsRange) String() string { return c.text }
func (c *contentsRange) Type() string   { return "RANGE" }

func (c *contentsRange) Set(text string) error {
	if c.text = strings.TrimSpace(text); c.text == "" { // as from a variable that is not set
		return errors.New(`give a range of versions, "all" or "none"`)
	}
	_, err := c.versions()
	return err
}

// UnmarshalJSON takes true and false too.
func (c *contentsRange) UnmarshalJSON(value []byte) error {
	text := rangeText(value)
	if text != "true" && text != "false" {
		if err := text.UnmarshalJSON(value); err != nil {
			return err
		}
	}
	return c.Set(string(text))
}

// versions returns nil if no contents are asked for.
func (c *contentsRange) versions() (*release.Versions, error) {
	switch strings.ToLower(c.text) {
	case "", "none", "false":
		return nil, nil
	case allContents, "true":
		return new(release.Versions), nil
	}
	versions, err := release.ParseVersions(c.text)
	return &versions, err
}

// refuseDetachedRange catches "--contents 4.17", where the range would be taken for a source.
func refuseDetachedRange(cmd *cobra.Command, args []string) error {
	if cmd.Flag("contents").Value.String() != allContents {
		return nil
	}
	for _, arg := range args {
		_, notRange := release.ParseVersions(arg)
		_, notFile := os.Stat(arg)
		if notRange == nil && notFile != nil && arg != "" {
			return usagef("a range of versions is joined to its flag: --contents=%q", arg)
		}
	}
	return nil
}

// estimate prints what reading the contents of some sources would download.
func (a *app) estimate(cmd *cobra.Command, output *format, sources []string, o ingest.Options) error {
	ctx, stop := interruptible(cmd)
	defer stop()
	ix, err := index.Open(a.dir)
	if err == nil {
		defer ix.Close()
	} else if !errors.Is(err, index.ErrNoIndex) {
		return err
	}
	o.Warn = a.log.Note
	download, err := ingest.Estimate(ctx, ix, sources, o)
	if err != nil {
		return err
	}
	printProblems(a.log, &ingest.Report{Failures: download.Failures, ImageGaps: download.ImageGaps})
	_ = a.log.Flush() // so that the summary comes last
	switch err := show(a, output, download, a.printDownload); {
	case err != nil:
		return err
	case len(download.Failures) > 0 && len(download.Releases) == 0:
		return exitFailure
	case len(download.Failures)+len(download.ImageGaps) > 0:
		return exitGaps
	}
	return nil
}

// referencesFor lists the candidates whose contents are asked for.
func referencesFor(candidates []ingest.Candidate, contents *release.Versions) (references []string) {
	for _, candidate := range candidates {
		if contents.Has(candidate.Version) {
			references = append(references, candidate.Reference)
		}
	}
	return references
}
