package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// eachPackage makes `go list` print a package's module, the module's directory and its own.
const eachPackage = "{{if .Standard}}go\t{{.Root}}\t{{.Dir}}{{else if not .Module.Main}}{{.Module.Path}}\t{{.Module.Dir}}\t{{.Dir}}{{end}}"

// copyLicences copies the licences of Go and of each module that is linked in, for
// the platform that env names, to dir/MODULE. A module may hold a copy of others' code
// under its own licence, so every directory from a package up to its module counts.
func copyLicences(env []string, dir string) error {
	packages, err := goCommand(env, "list", "-deps", "-f", eachPackage, "./cmd/reldex").Output()
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(packages)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		module, root, source := fields[0], fields[1], fields[2]
		for ; strings.HasPrefix(source, root); source = filepath.Dir(source) {
			copied, err := copyLicenceFiles(source, filepath.Join(dir, module, strings.TrimPrefix(source, root)))
			if err != nil {
				return fmt.Errorf("the licence of %s: %w", module, err)
			}
			if copied == 0 && source == root {
				return fmt.Errorf("%s has no licence", module)
			}
		}
	}
	return nil
}

func copyLicenceFiles(from, to string) (copied int, err error) {
	files, err := os.ReadDir(from)
	if err != nil {
		return 0, err
	}
	for _, f := range files {
		if !isLicence(f) {
			continue
		}
		text, err := os.ReadFile(filepath.Join(from, f.Name()))
		if err = errors.Join(err, os.MkdirAll(to, 0o755), os.WriteFile(filepath.Join(to, f.Name()), text, 0o644)); err != nil {
			return 0, err
		}
		copied++
	}
	return copied, nil
}

func isLicence(f os.DirEntry) bool {
	name := strings.ToUpper(f.Name())
	says := func(word string) bool { return strings.Contains(name, word) }
	return !f.IsDir() && !strings.HasSuffix(name, ".GO") && slices.ContainsFunc([]string{"LICEN", "COPYING", "NOTICE", "PATENTS"}, says)
}
