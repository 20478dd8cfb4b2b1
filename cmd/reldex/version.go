package main

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// stampedVersion is set by `make dist`, through the linker.
var stampedVersion string

func version() string {
	if stampedVersion != "" {
		return stampedVersion
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

type versionInfo struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func newVersion(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs}
	output := addOutputFlag(cmd, "text", "json")
	cmd.RunE = a.running(func(*cobra.Command, []string) error {
		return show(a, output, versionInfo{version(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}, func(v versionInfo) {
			a.out.Lines("reldex " + v.Version + " " + v.Go + " " + v.Platform)
		})
	})
	return cmd
}
