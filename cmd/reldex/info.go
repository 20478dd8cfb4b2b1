package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/info"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/query/report"
)

// noDirectory is the value of --changelog or --bugs given without one.
const noDirectory = "DIR"

type infoCommand struct {
	*app
	info.Options
	cmd                   *cobra.Command
	from, changelog, bugs string
	template, contentsOf  string
	skipBugCheck          bool
	rpms                  rpmFlags
	modules               moduleFlags
	links                 func() render.Links
}

// unheld lists oc's flags that need what no index holds.
func unheld() [][2]string {
	return [][2]string{
		{"contents", "the manifests' contents"}, {"size", "the components' layers"}, {"verify", "the components' manifests"},
		{"include-images", "the components' manifests"},
	}
}

func newInfo(a *app) *cobra.Command {
	c := &infoCommand{app: a}
	c.cmd = &cobra.Command{
		Use:   "info [FROM] TO",
		Short: "Describe a release, or compare two, as oc does",
		Long: `Do what "oc adm release info" does, with its flags and its output, from the index.
Flags that say how to reach a registry are accepted and not needed, as is the
directory of --changelog and --bugs. One that needs what the index does not hold,
such as --size, says so.`,
		Example: `  reldex info 4.17.3 --commits
  reldex info 4.17.3 -o jsonpath='{.metadata.previous}'
  reldex info 4.17.2 4.17.3 --changelog`,
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: a.completeReleases,
		RunE: a.reading(c.run),
	}
	flags := c.cmd.Flags()
	flags.StringVarP(&c.Output, "output", "o", "", "the `FORMAT`: json, name, digest, pullspec, jsonpath=..., go-template=..., or their -file forms")
	flags.StringVar(&c.template, "template", "", "the `TEMPLATE` for -o jsonpath or -o go-template")
	flags.BoolVar(&c.Commits, "commits", false, "show each image's repository and commit")
	flags.BoolVar(&c.CommitURLs, "commit-urls", false, "show a link to each image's commit")
	flags.BoolVar(&c.PullSpecs, "pullspecs", false, "show each image's pull spec")
	flags.StringVar(&c.ImageFor, "image-for", "", "print the pull spec of the image with this `NAME`")
	flags.StringVar(&c.from, "changes-from", "", "compare with this `RELEASE`")
	flags.StringVar(&c.changelog, "changelog", "", "print the changelog")
	flags.StringVar(&c.bugs, "bugs", "", "list the bugs, with -o name or -o json")
	flags.Lookup("changelog").NoOptDefVal, flags.Lookup("bugs").NoOptDefVal = noDirectory, noDirectory
	flags.BoolVar(&c.skipBugCheck, "skip-bug-check", false, "do not say that bugs are not looked up in their trackers")
	flags.BoolVar(&c.rpms.list, "rpmdb", false, "list the operating system's RPMs")
	flags.BoolVar(&c.rpms.diff, "rpmdb-diff", false, "list the RPMs that differ between two releases")
	flags.StringVar(&c.rpms.image, "rpmdb-image", "", "")
	flags.StringVar(&c.contentsOf, "contents-of", "", "list the Go programs and RPMs in the image with this `NAME`, or compare them in two releases")
	c.modules.addTo(flags)
	c.cmd.MarkFlagsMutuallyExclusive("changelog", "bugs", "rpmdb", "rpmdb-diff", "modules", "modules-diff", "contents-of")
	addArchFlag(c.cmd, &a.arch)
	c.links = a.addLinkFlags(c.cmd)

	flags.StringP("registry-config", "a", "", "")
	for _, name := range []string{"dir", "filter-by-os", "certificate-authority", "idms-file", "icsp-file", "max-per-registry", "rpmdb-cache"} {
		flags.String(name, "", "")
	}
	for _, name := range []string{"insecure", "skip-verification", "allow-missing-template-keys"} {
		flags.Bool(name, false, "")
	}
	for _, flag := range unheld() {
		flags.Bool(flag[0], false, "")
	}
	flags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = flag.Usage == "" })
	return c.cmd
}

func (c *infoCommand) run(ctx context.Context, ix *index.Index, args []string) error {
	for _, flag := range unheld() {
		if set, _ := c.cmd.Flags().GetBool(flag[0]); set {
			return fmt.Errorf("--%s: %w %s: use oc for it", flag[0], info.ErrNotHeld, flag[1])
		}
	}
	if c.changelog == noDirectory || c.bugs == noDirectory {
		args = c.withoutDirectory(ix, args)
	}
	if c.from != "" && len(args) != 1 {
		return usagef("--changes-from compares with one release")
	} else if c.from != "" {
		args = []string{c.from, args[0]}
	}
	if c.cmd.Flags().Changed("contents-of") {
		return c.describeContents(ix, args)
	}
	if c.modules.list || c.modules.diff || c.modules.images != nil {
		return c.describeModules(ix, args)
	}
	if c.changelog == "" && c.bugs == "" {
		return c.describe(ix, args)
	}
	o := query.ChangelogOptions{Arch: c.arch}
	switch {
	case len(args) > 2:
		return usagef("--changelog and --bugs compare two releases")
	case c.changelog != "" && slices.Contains([]string{"", "json"}, c.Output):
		return c.app.changelog(ctx, ix, args, o, c.Output, c.links())
	case c.bugs != "" && slices.Contains([]string{"name", "json"}, c.Output):
		if !c.skipBugCheck {
			c.log.Note("The bugs were not looked up in their trackers.")
		}
		return c.changelogBugs(ctx, ix, args, o, c.Output)
	case c.bugs != "" && c.Output == "":
		return fmt.Errorf("--bugs: %w the status, priority and summary of bugs: add -o name or -o json", info.ErrNotHeld)
	}
	return usagef("--changelog takes only -o json, and --bugs only -o name or -o json")
}

// withoutDirectory drops the DIR of "--changelog DIR", which was taken for an argument.
func (c *infoCommand) withoutDirectory(ix *index.Index, args []string) []string {
	releases := 2
	if c.from != "" {
		releases = 1
	}
	i := slices.IndexFunc(args, func(arg string) bool {
		if _, _, isTag := release.ParseTag(arg[strings.LastIndexByte(arg, ':')+1:]); isTag || arg == "-" {
			return false
		}
		if _, err := query.FindAll(ix, arg, ""); err == nil {
			return false
		}
		file, err := os.Stat(arg)
		if err != nil { // oc would create the directory
			return len(args) > releases
		}
		if !file.IsDir() {
			return false
		}
		mustGather, _ := ingest.ReadCluster(arg, nil)
		return mustGather == nil
	})
	if i < 0 || len(args) == 1 {
		return args
	}
	return slices.Delete(args, i, i+1)
}

func (c *infoCommand) describe(ix *index.Index, names []string) error {
	if err := c.readTemplate(); err != nil {
		return err
	}
	wantsRPMs := c.rpms.list || c.rpms.diff
	ocs := c.Options
	if wantsRPMs && c.wantsReport() {
		ocs.Output = ""
	}
	if err := ocs.Validate(); err != nil {
		return usageError{err}
	}
	releases, positions := make([]*index.Release, len(names)), make([]int, len(names))
	for i := range names {
		found, err := c.release(ix, names[i])
		if err == nil {
			positions[i] = found.Position
			releases[i], err = ix.Release(found.Position)
		}
		if err != nil {
			return err
		}
	}
	if len(releases) == 2 {
		c.note(query.Reversal(releases[0].Version, releases[1].Version))
	}
	if wantsRPMs {
		return c.describeRPMs(ix, releases)
	}
	if len(releases) == 2 {
		return info.WriteDiff(c.out.Exact(), releases[0], releases[1], c.Options)
	}
	for i, release := range releases {
		if err := info.Write(c.out.Exact(), release, c.Options); err != nil {
			return err
		}
		if err := c.describeUpdates(ix, positions[i]); err != nil {
			return err
		}
	}
	return nil
}

// describeUpdates follows the plain summary with the release's channels and risks, if
// the index knows them. Every other form is for programs, and stays as oc has it.
func (c *infoCommand) describeUpdates(ix *index.Index, position int) error {
	if c.Options != (info.Options{}) {
		return nil
	}
	updates, risks, err := query.UpdatesOf(ix, position)
	if updates == nil {
		return err
	}
	return c.out.Document(report.Updates(updates, risks), unfolded)
}

// wantsReport reports whether -o names a format that only reldex's own reports have.
func (c *infoCommand) wantsReport() bool {
	return c.Output != "json" && slices.Contains(reportFormats, c.Output)
}

// checkFormat refuses oc's other formats for one of the flags that give a report.
func (c *infoCommand) checkFormat(flags string) error {
	if c.Output == "" || slices.Contains(reportFormats, c.Output) {
		return nil
	}
	return usagef("with %s, -o takes only %s", flags, strings.Join(reportFormats, ", "))
}

// readTemplate turns --template, and the formats that name a file, into FORMAT=TEXT.
func (c *infoCommand) readTemplate() error {
	if c.template != "" && !strings.Contains(c.Output, "=") {
		c.Output = cmp.Or(c.Output, "go-template") + "=" + c.template
	}
	kind, path, _ := strings.Cut(c.Output, "=")
	kind, inFile := strings.CutSuffix(kind, "file")
	if !inFile {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("read the template: %w", err)
	}
	defer f.Close()
	text, err := io.ReadAll(userText(f))
	c.Output = strings.TrimSuffix(kind, "-") + "=" + string(text)
	return err
}
