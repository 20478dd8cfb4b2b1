//go:build !manual

// Reldex indexes OpenShift and OKD releases with their components' git
// histories, and then answers offline what changed between two releases, and
// which release has a fix. Run `reldex help`, or see docs/commands.md.
package main

import "os"

func main() { os.Exit(run(os.Args)) }
