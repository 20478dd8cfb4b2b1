package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reldex/reldex/testdata/rig"
)

func TestTheCommandReferenceIsCurrent(t *testing.T) {
	root := newRoot()
	shared := sharedFlags(root)
	var page strings.Builder
	fmt.Fprintf(&page, "# Commands\n\nThis page is generated from the program's help, by `make docs`.\n\n```text\n%s\n\n", root.Long)
	fmt.Fprintf(&page, "Flags of every command:\n%s\nShared flags:\n%s```\n", root.PersistentFlags().FlagUsages(), shared.FlagUsages())
	for _, cmd := range root.Commands() {
		page.WriteString(referenceOf(cmd, shared))
	}
	page.WriteString("\n## completion\n\n`reldex completion bash`, `zsh`, `fish` or `powershell` prints a script that completes commands,\nflags and the names of indexed releases.\n")
	const path = "../../docs/commands.md"
	if *update {
		rig.Must(t, os.WriteFile(path, []byte(page.String()), 0o644))
	}
	same(t, path+" (run `make docs`)", readFile(t, path), page.String())
}

// sharedFlags returns the flags, other than -o, that three commands or more describe in the same words.
func sharedFlags(root *cobra.Command) *pflag.FlagSet {
	shared, uses := new(pflag.FlagSet), map[[2]string]int{}
	shared.SortFlags = true
	for _, cmd := range root.Commands() {
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			key := [2]string{f.Name, f.Usage}
			uses[key]++
			if uses[key] == 3 && f.Name != "output" && shared.Lookup(f.Name) == nil {
				shared.AddFlag(f)
			}
		})
	}
	return shared
}

func referenceOf(cmd *cobra.Command, shared *pflag.FlagSet) string {
	own, others := pflag.NewFlagSet("", pflag.ContinueOnError), ""
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if common := shared.Lookup(f.Name); common == nil || common.Usage != f.Usage {
			own.AddFlag(f)
		} else if !f.Hidden {
			others += " --" + f.Name
		}
	})
	text := fmt.Sprintf("\n## %s\n\n```text\n%s\n\n%s\n\n%s", cmd.Name(), cmd.UseLine(), cmp.Or(cmd.Long, cmd.Short+"."), own.FlagUsages())
	if others != "" {
		text += "\nShared:" + others + "\n"
	}
	text += "```\n"
	if cmd.Example == "" {
		return text
	}
	index := ownIndex
	if cmd.Name() == "serve" {
		index = demoIndex
	} else if cmd.GroupID == askGroup {
		index = corpusIndex
	}
	examples := strings.ReplaceAll(strings.TrimSpace(cmd.Example), "\n  ", "\n")
	return text + fmt.Sprintf("\n```%s\n%s\n```\n", strings.TrimSpace("sh "+string(index)), examples)
}
