package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// copyLicences copies the licences of Go and of each module that is linked in, for
// the platform that env names, to dir/MODULE.
func copyLicences(env []string, dir string) error {
	list := goCommand(env, "list", "-deps", "-f", `{{if .Standard}}go {{.Root}}{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Dir}}{{end}}`, "./cmd/reldex")
	modules, err := list.Output()
	if err != nil {
		return err
	}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(modules)))) {
		module, source, _ := strings.Cut(strings.TrimSpace(line), " ")
		if err := copyLicence(source, filepath.Join(dir, module)); err != nil {
			return fmt.Errorf("the licence of %s: %w", module, err)
		}
	}
	return nil
}

func copyLicence(from, to string) error {
	files, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(f os.DirEntry) bool {
		name := strings.ToUpper(f.Name())
		says := func(word string) bool { return strings.Contains(name, word) }
		return f.IsDir() || strings.HasSuffix(name, ".GO") || !slices.ContainsFunc([]string{"LICEN", "COPYING", "NOTICE", "PATENTS"}, says)
	})
	if len(files) == 0 {
		return errors.New("it has none")
	}
	for _, f := range files {
		text, err := os.ReadFile(filepath.Join(from, f.Name()))
		if err = errors.Join(err, os.MkdirAll(to, 0o755), os.WriteFile(filepath.Join(to, f.Name()), text, 0o644)); err != nil {
			return err
		}
	}
	return nil
}
