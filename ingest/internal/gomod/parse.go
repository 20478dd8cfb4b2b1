package gomod

import (
	"errors"
	"fmt"
	"go/version"
	"maps"
	"path"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index/fact"
)

// modFile is what matters of a go.mod.
type modFile struct {
	partial      bool              // see [index.MainModule]
	versions     map[string]string // that it requires, by module
	replacements replacements
}

func parseModFile(text []byte) (modFile, error) {
	parsed, err := modfile.Parse("go.mod", text, nil)
	if err != nil {
		return modFile{}, malformed(err)
	}
	file := modFile{versions: map[string]string{}, replacements: parsed.Replace}
	for _, required := range parsed.Require {
		file.require(required.Mod.Path, required.Mod.Version)
	}
	listsAll := parsed.Go != nil && version.Compare("go"+parsed.Go.Version, "go1.17") >= 0
	file.partial = !listsAll && len(file.versions) > 0
	return file, nil
}

// malformed reduces an error of the parser, which lists every bad line, to the first.
func malformed(err error) error {
	if list, ok := errors.AsType[modfile.ErrorList](err); ok && len(list) > 0 {
		return fmt.Errorf("line %d is malformed: %.120q", list[0].Pos.Line, list[0].Err.Error())
	}
	return fmt.Errorf("it is malformed: %.120q", err.Error())
}

// require raises a module to a version, as Go does when it is required twice.
func (f modFile) require(path, version string) {
	if semver.Compare(version, f.versions[path]) > 0 {
		f.versions[path] = version
	}
}

func (f modFile) modules() (modules []fact.Module) {
	for _, path := range slices.Sorted(maps.Keys(f.versions)) {
		modules = append(modules, fact.Module{Path: path, Version: f.versions[path]})
	}
	return f.replacements.apply(modules)
}

// replacements are the replace directives of a file.
type replacements []*modfile.Replace

// apply fills in what replaces each module. A directive for its very version beats
// one for any version.
func (all replacements) apply(modules []fact.Module) []fact.Module {
	targets := map[module.Version]module.Version{}
	for _, r := range all {
		targets[r.Old] = r.New
	}
	for i, m := range modules {
		target, replaced := targets[module.Version{Path: m.Path, Version: m.Version}]
		if !replaced {
			target, replaced = targets[module.Version{Path: m.Path}]
		}
		if replaced {
			modules[i].ReplacePath, modules[i].ReplaceVersion = target.Path, target.Version
		}
	}
	return modules
}

// workFile is what matters of a go.work.
type workFile struct {
	members []string // directories
	replacements
}

func parseWorkFile(text []byte) (workFile, error) {
	parsed, err := modfile.ParseWork("go.work", text, nil)
	if err != nil {
		return workFile{}, malformed(err)
	}
	file := workFile{replacements: parsed.Replace}
	for _, use := range parsed.Use {
		file.members = append(file.members, path.Clean(use.Path))
	}
	return file, nil
}
