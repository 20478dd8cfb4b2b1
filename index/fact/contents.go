package fact

import (
	"slices"
	"strings"
	"time"
)

// Contents is what a component image holds, as a container of it would see it.
type Contents struct {
	// Digest is the one that payloads name. If that is a manifest list's, Arch says which
	// of its images was read. Otherwise Arch is empty.
	Digest, Arch string
	Built        time.Time
	// Name is the label "name", which is Red Hat's for the image: openshift/ose-cli-rhel9.
	Name string
	// OS is the ID and VERSION_ID of os-release: "rhel 9.4".
	OS       string
	Programs []Program // by path
	RPMDatabase
}

// RPMDatabase is the packages that are installed in an image.
type RPMDatabase struct {
	RPMs []InstalledRPM // by name
	// RPMProblem says why there is a database whose packages are not known.
	RPMProblem string

	rpmsID string
}

// InstalledRPM is a package, with the name of the source package that it was built from.
type InstalledRPM struct {
	RPM
	Source string `json:"source,omitempty"`
}

// Program is a Go executable.
type Program struct {
	Path       string   // from the image's root, with a leading slash
	OtherPaths []string // its hard links and copies
	// Problem says why nothing else is known of it.
	Problem string

	GoVersion string // as `go version` prints it: go1.22.7 (Red Hat 1.22.7-1.el9_5) X:strictfipsruntime
	Platform  string // linux/amd64, if it says
	Package   string // the import path of its main package
	// Module and Version are those of the main module. A program that was built outside
	// of module mode has neither, and "(devel)" is no version.
	Module, Version string
	Commit          string
	RPM             string // the name of the package that installed it, if one did
	// Embeds names the executables inside a program that was read by itself. In an image,
	// each of those is a program of its own, with a path below this one's.
	Embeds []string
	Linked

	linkedID string
}

// Linked is the code that the linker put into a program. Most of it is the same from one
// release to the next, so it is stored apart from the program, and once.
type Linked struct {
	// Modules are sorted by path, and each has its linked packages. Besides the program's
	// dependencies, they are its main module, [StandardLibrary] and [NoModule], with no version.
	Modules []Module
	// HasPackages is set if the packages are known. They are not before Go 1.16.
	HasPackages bool
}

// The entries of [Linked.Modules] that are no modules.
const (
	StandardLibrary = "stdlib"
	NoModule        = "" // has the packages of a program that was built in GOPATH mode
)

// Find returns the module with a path, or nil.
func (l *Linked) Find(path string) *Module {
	i, found := slices.BinarySearchFunc(l.Modules, path, func(m Module, path string) int { return strings.Compare(m.Path, path) })
	if !found {
		return nil
	}
	return &l.Modules[i]
}

// ModuleOf returns the path of the module that a package belongs to: the longest that it starts with.
func (l *Linked) ModuleOf(importPath string) string {
	for path := importPath; path != ""; path = path[:max(0, strings.LastIndexByte(path, '/'))] {
		if l.Find(path) != nil {
			return path
		}
	}
	if host, _, _ := strings.Cut(importPath, "/"); !strings.Contains(host, ".") {
		return StandardLibrary
	}
	return NoModule
}

// Links reports whether some function of a package is in the program, if only inlined.
func (l *Linked) Links(importPath string) bool {
	m := l.Find(l.ModuleOf(importPath))
	return m != nil && m.Vendors(importPath)
}

// SetPackages files the linked packages under their modules, which must be there and sorted.
func (l *Linked) SetPackages(importPaths []string) {
	byModule := map[string][]string{}
	for _, importPath := range importPaths {
		module := l.ModuleOf(importPath)
		byModule[module] = append(byModule[module], importPath)
	}
	for i := range l.Modules {
		l.Modules[i].SetPackages(byModule[l.Modules[i].Path])
	}
	l.HasPackages = true
}

// Dependencies returns the modules that `go version -m` lists as such.
func (p *Program) Dependencies() []Module {
	return slices.DeleteFunc(slices.Clone(p.Modules), func(m Module) bool {
		return m.Path == StandardLibrary || m.Path == NoModule || m.Path == p.Module
	})
}

// NamesMainPackage reports whether Package is an import path. It is not after `go build main.go`.
func (p *Program) NamesMainPackage() bool {
	return p.Package != "" && p.Package != "command-line-arguments"
}

// IsOpaque reports whether nothing but its Go is known of a program, as of one that Go 1.15 built in GOPATH mode.
func (p *Program) IsOpaque() bool {
	return !p.HasPackages && p.Module == "" && len(p.Dependencies()) == 0
}

// Packages returns the RPMs without their sources.
func (d *RPMDatabase) Packages() []RPM {
	packages := make([]RPM, len(d.RPMs))
	for i, installed := range d.RPMs {
		packages[i] = installed.RPM
	}
	return packages
}
