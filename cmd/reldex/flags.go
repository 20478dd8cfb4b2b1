package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reldex/reldex/index/release"
)

// A format is the value of an --output flag. It is empty if none was given.
type format struct {
	value   string
	allowed []string
}

func addOutputFlag(cmd *cobra.Command, allowed ...string) *format {
	f := &format{allowed: allowed}
	cmd.Flags().VarP(f, "output", "o", "the format: "+strings.Join(allowed, ", "))
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return f
}

func (f *format) String() string { return f.value }
func (f *format) Type() string   { return "FORMAT" }

func (f *format) Set(value string) error {
	f.value = strings.ToLower(strings.TrimSpace(value))
	if !slices.Contains(f.allowed, f.value) {
		return fmt.Errorf("use one of %s", strings.Join(f.allowed, ", "))
	}
	return nil
}

// versions is the value of a --versions flag.
type versions struct {
	release.Versions
	text string
}

func addVersionsFlag(cmd *cobra.Command) *versions {
	v := &versions{}
	cmd.Flags().Var(v, "versions", "only the versions in a range, such as 4.17 or '>=4.14 <4.18'")
	return v
}

func (v *versions) String() string { return v.text }
func (v *versions) Type() string   { return "RANGE" }

func (v *versions) Set(text string) (err error) {
	v.text = strings.TrimSpace(text)
	v.Versions, err = release.ParseVersions(text)
	return err
}

func addArchFlag(cmd *cobra.Command, arch *string) {
	cmd.Flags().StringVar(arch, "arch", "", "consider only the releases for `ARCH`: amd64, arm64, s390x, ppc64le or multi")
}

// single is the value of a flag that refuses a second value, which would
// silently replace the first.
type single struct {
	pflag.Value
	given *string
}

func (s *single) Set(value string) error {
	if s.given != nil && *s.given != value { // completion parses a line twice
		return fmt.Errorf("it takes one value, and already has %q", *s.given)
	}
	s.given = &value
	return s.Value.Set(value)
}

// refuseRepeats makes a flag single, unless it is a list, a switch or the format.
func refuseRepeats(flag *pflag.Flag) {
	if _, isList := flag.Value.(pflag.SliceValue); !isList && flag.Value.Type() != "bool" && flag.Name != "output" {
		flag.Value = &single{Value: flag.Value}
	}
}
