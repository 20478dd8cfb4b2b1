//go:build manual

// Built with the tag "manual", the program writes its man pages and completions
// into the directory that it is given. The generator stays out of the real
// binary, whose start-up it would slow.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"
)

func main() {
	root, man, completions := newRoot(), filepath.Join(os.Args[1], "man"), filepath.Join(os.Args[1], "completions")
	root.DisableAutoGenTag = true
	err := errors.Join(
		os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "reldex " + version()}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "reldex.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_reldex")),
		root.GenFishCompletionFile(filepath.Join(completions, "reldex.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "reldex.ps1")),
	)
	if err != nil {
		log.Fatal(err)
	}
}
