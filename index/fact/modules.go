package fact

import (
	"encoding/binary"
	"iter"
	"path"
	"slices"
)

// ModuleList is the Go modules that one commit of a repository ships. With no main
// module and no problem, the commit has no Go modules.
type ModuleList struct {
	Mains []MainModule // sorted by directory
	// Unversioned is set if a commit with no module vendors Go code all the same, as
	// those of the days of dep and glide do. Its versions are not known.
	Unversioned bool
	// Problem says why the list, or a part of it, could not be read.
	Problem string
	// Retry is set if the problem lay with a server or a clone, and not with the
	// commit's own files, so that a later ingest may mend it.
	Retry bool
	// Dockerfiles are collected with the modules. Ask [Reader.Dockerfiles] for them.
	Dockerfiles Dockerfiles
}

// MainsOf returns the main modules that an image is built from. That is all of them,
// unless the repository is a collection of programs, with no module at its root, and
// one's directory has the image's name.
func (l *ModuleList) MainsOf(image string) []MainModule {
	isCollection := !slices.ContainsFunc(l.Mains, func(m MainModule) bool { return m.Dir == "." })
	named := slices.IndexFunc(l.Mains, func(m MainModule) bool { return path.Base(m.Dir) == image })
	if isCollection && named >= 0 {
		return l.Mains[named : named+1]
	}
	return l.Mains
}

// MainModule is a module that programs are built from.
type MainModule struct {
	Dir  string // of its go.mod; "." is the repository's root
	Path string // empty for a workspace that has only a vendor directory there
	// Vendored is set if the modules come from vendor/modules.txt, which names
	// their packages. Otherwise they come from go.mod, and any package may be used.
	Vendored bool
	// Partial is set for a go.mod from before Go 1.17 with nothing vendored. It need
	// not list indirect dependencies, and gives only the least version of the others.
	Partial bool
	Modules []Module // sorted by path
}

// LeavesOut reports whether vendor/modules.txt shows that none of a dependency's code is built. It cannot
// show that of a directory of the repository: a workspace builds its members in place, as Kubernetes does staging/.
func (m MainModule) LeavesOut(dependency Module) bool {
	return m.Vendored && !dependency.VendorsAny() && !dependency.IsDirectory()
}

// Module is a dependency of a main module.
type Module struct {
	Path    string
	Version string // as it is required; see [Module.ShippedVersion]
	// ReplacePath is what stands in for the module, if anything does: its own path
	// or a fork's, with a ReplaceVersion, or a directory such as "./api", with none.
	ReplacePath, ReplaceVersion string

	// packages has the vendored import paths in order, each written as how many
	// bytes it shares with the one before (or with Path), how many follow, and those.
	// They are most of a list, and take a third of the room that way.
	packages string
}

// ShippedVersion returns the version of the module's own code that is built. It is
// empty if a fork or a directory stands in, for their versions say nothing of it.
func (m Module) ShippedVersion() string {
	switch m.ReplacePath {
	case "":
		return m.Version
	case m.Path:
		return m.ReplaceVersion
	}
	return ""
}

// IsDirectory reports whether a directory of the repository stands in for the module.
func (m Module) IsDirectory() bool { return m.ReplacePath != "" && m.ReplaceVersion == "" }

// Packages yields the import paths of the module's vendored packages, in order.
func (m Module) Packages() iter.Seq[string] {
	return func(yield func(string) bool) {
		for importPath := range m.eachPackage {
			if !yield(string(importPath)) {
				return
			}
		}
	}
}

// eachPackage yields the import paths in one buffer, which the next overwrites.
func (m Module) eachPackage(yield func([]byte) bool) {
	last := append(make([]byte, 0, 128), m.Path...)
	for rest := []byte(m.packages); len(rest) > 0; {
		shared, n := binary.Uvarint(rest)
		rest = rest[max(n, 0):]
		fresh, k := binary.Uvarint(rest)
		rest = rest[max(k, 0):]
		if n <= 0 || k <= 0 || shared > uint64(len(last)) || fresh > uint64(len(rest)) {
			return // only a forged bundle has such
		}
		last, rest = append(last[:shared], rest[:fresh]...), rest[fresh:]
		if !yield(last) {
			return
		}
	}
}

// Vendors reports whether a package, given by its import path, is vendored.
func (m Module) Vendors(importPath string) bool {
	for vendored := range m.eachPackage {
		if string(vendored) == importPath {
			return true
		}
	}
	return false
}

// VendorsAny reports whether any of the module's packages is vendored.
func (m Module) VendorsAny() bool { return m.packages != "" }

// SetPackages sets the import paths of the vendored packages. Path must be set first.
func (m *Module) SetPackages(importPaths []string) {
	packed := make([]byte, 0, 16*len(importPaths))
	last := m.Path
	sorted := slices.Clone(importPaths)
	slices.Sort(sorted)
	for _, next := range slices.Compact(sorted) {
		shared := 0
		for shared < min(len(last), len(next)) && last[shared] == next[shared] {
			shared++
		}
		packed = binary.AppendUvarint(packed, uint64(shared))
		packed = binary.AppendUvarint(packed, uint64(len(next)-shared))
		packed, last = append(packed, next[shared:]...), next
	}
	m.packages = string(packed)
}
