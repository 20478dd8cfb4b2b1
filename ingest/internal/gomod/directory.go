package gomod

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/gitpack"
)

// directory is what matters of a tree. The zero hash stands for no such entry.
type directory struct {
	goMod, goWork, modulesTxt git.Hash
	vendor                    git.Hash
	subdirectories            []subdirectory // those that may hold a shipped module
}

type subdirectory struct {
	filename string
	tree     git.Hash
}

func exists(entry git.Hash) bool { return entry != git.Hash{} }

func parseDirectory(tree []byte) (d directory, err error) {
	for entry, err := range gitpack.TreeEntries(tree) {
		if err != nil {
			return directory{}, err
		}
		if entry.Type == gitpack.Tree {
			d.addSubdirectory(string(entry.Filename), entry.Name)
			continue
		}
		switch string(entry.Filename) {
		case "go.mod":
			d.goMod = entry.Name
		case "go.work":
			d.goWork = entry.Name
		case "modules.txt":
			d.modulesTxt = entry.Name
		}
	}
	return d, nil
}

func (d *directory) addSubdirectory(filename string, tree git.Hash) {
	if filename == "vendor" {
		d.vendor = tree
	} else if mayBeShipped(filename) && len(d.subdirectories) <= MaxDirectories {
		d.subdirectories = append(d.subdirectories, subdirectory{filename, tree})
	}
}

// mayBeShipped reports whether a directory's name leaves it open that a program in
// an image is built there. Go itself passes over names that begin with . or _.
func mayBeShipped(filename string) bool {
	if strings.HasPrefix(filename, ".") || strings.HasPrefix(filename, "_") {
		return false
	}
	// The source of libraries, which count through the module that uses them.
	if slices.Contains([]string{"internal", "staging", "third_party", "third-party", "node_modules", "Godeps"}, filename) {
		return false
	}
	words := strings.FieldsFunc(strings.ToLower(filename), func(r rune) bool { return r == '-' || r == '_' || r == '.' })
	for _, word := range words {
		switch word {
		case "test", "tests", "testing", "testdata", "e2e", "integration", "conformance", "compliance", "benchmark", "benchmarks",
			"doc", "docs", "documentation", "website", "example", "examples", "demo", "demos":
			return false
		}
	}
	// As one word among others, these name products too: must-gather-tools.
	return !slices.Contains([]string{"hack", "tool", "tools", "tooling", "script", "scripts", "contrib", "sample", "samples"}, strings.ToLower(filename))
}
