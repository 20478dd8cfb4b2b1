package gomod

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/git"
)

// A listing is one try at reading a commit's list. It goes on past what it cannot
// read, so that it wants as many objects as it can at once, and so that a bad file
// costs only its own module.
type listing struct {
	*reader
	list     fact.ModuleList
	searched int   // directories
	vendors  bool  // one of those has a vendor directory
	lacking  error // errAbsent or errPending, if an object was not at hand
}

// A place is a directory of a commit, with its path.
type place struct {
	path string
	directory
}

// list returns the list of a root tree, or errPending or errAbsent.
func (r *reader) list(tree git.Hash) (*fact.ModuleList, error) {
	l := &listing{reader: r}
	root, ok := l.open(".", tree)
	if ok {
		l.read(root)
	}
	l.list.Unversioned = l.vendors && len(l.list.Mains) == 0 && l.list.Problem == ""
	slices.SortFunc(l.list.Mains, func(a, b fact.MainModule) int { return strings.Compare(a.Dir, b.Dir) })
	return &l.list, l.lacking
}

// succeeded reports whether a file or a directory was read, and notes why if not.
func (l *listing) succeeded(path string, err error) bool {
	switch {
	case err == nil:
		return true
	case errors.Is(err, errAbsent):
		l.lacking = errAbsent
	case errors.Is(err, errPending):
		l.lacking = cmp.Or(l.lacking, errPending)
	default:
		l.list.Problem = cmp.Or(l.list.Problem, fmt.Sprintf("%.100q: %.200s", path, err))
	}
	return false
}

func (l *listing) open(path string, tree git.Hash) (place, bool) {
	l.searched++
	d, err := l.directory(tree)
	l.vendors = l.vendors || exists(d.vendor)
	return place{path, d}, l.succeeded(path, err)
}

func (l *listing) read(root place) {
	others := l.search(root, exists(root.goMod))
	if len(others) >= MaxMainModules {
		others = nil
		l.succeeded(".", fmt.Errorf("there are too many modules: the limit is %d", MaxMainModules))
	}
	vendoredWorkspace := l.addMain(root)
	if l.lacking != nil {
		return // which of the others count depends on the root
	}
	var libraries []string
	if len(l.list.Mains) > 0 {
		libraries = librariesOf(l.list.Mains[0])
	}
	for _, other := range others {
		builtFromRoot := vendoredWorkspace && !exists(other.vendor)
		if !builtFromRoot && !slices.Contains(libraries, other.path) {
			l.addMain(other)
		}
	}
	rootIsVendored := len(l.list.Mains) > 0 && l.list.Mains[0].Dir == "." && l.list.Mains[0].Vendored
	if exists(root.goWork) && !rootIsVendored {
		l.joinWorkspace(root.goWork, append(others, root))
	}
}

// programDirectories hold a module for each program. The installer builds those
// of all but the first, and embeds them in its own.
var programDirectories = []string{"cmd", "cluster-api", "cluster-api/providers", "terraform", "terraform/providers"}

// search returns the directories with a go.mod below one, as far as the rule looks:
// those in the root, and those in its directories that have none. Beside a module at
// the root, only programDirectories are searched further, for the rest are its packages.
func (l *listing) search(parent place, rootIsModule bool) (found []place) {
	for _, sub := range parent.subdirectories {
		if l.searched >= MaxDirectories {
			l.succeeded(parent.path, errTooManyDirectories)
			break
		}
		child, ok := l.open(parent.join(sub.filename), sub.tree)
		mayHoldAnything := parent.path == "." && !rootIsModule
		switch {
		case !ok:
		case exists(child.goMod):
			found = append(found, child)
		case mayHoldAnything, slices.Contains(programDirectories, child.path):
			found = append(found, l.search(child, rootIsModule)...)
		}
	}
	return found
}

func (p place) join(filename string) string { return path.Join(p.path, filename) }

// addMain adds the main module in a directory, if it has one. It reports whether
// the vendor directory there is that of a whole workspace.
func (l *listing) addMain(at place) (vendoredWorkspace bool) {
	if !exists(at.goMod) && !exists(at.goWork) {
		return false
	}
	main := fact.MainModule{Dir: at.path}
	var err error
	if exists(at.goMod) {
		main.Path, err = l.modulePath(at.goMod)
	}
	pathIsRead := l.succeeded(at.join("go.mod"), err)
	var vendor directory
	if exists(at.vendor) {
		vendor, err = l.directory(at.vendor)
		if !l.succeeded(at.join("vendor"), err) {
			return false
		}
	}
	switch {
	case exists(vendor.modulesTxt):
		file, err := l.vendorFile(vendor.modulesTxt)
		if l.succeeded(at.join("vendor/modules.txt"), err) {
			main.Vendored, main.Modules = true, file.modules
			l.list.Mains = append(l.list.Mains, main)
		}
		return file.workspace
	case exists(at.goMod) && pathIsRead:
		file, err := l.modFile(at.goMod)
		if l.succeeded(at.join("go.mod"), err) {
			main.Partial, main.Modules = file.partial, file.modules()
			l.list.Mains = append(l.list.Mains, main)
		}
	}
	return false
}

// librariesOf returns the directories whose modules a main module is built with,
// as `replace example.com/api => ./api` makes one. Its versions override theirs.
func librariesOf(main fact.MainModule) (dirs []string) {
	if main.Partial {
		return nil // it does not list what they require
	}
	for _, m := range main.Modules {
		isUsed := !main.Vendored || m.VendorsAny()
		if m.IsDirectory() && isUsed {
			dirs = append(dirs, path.Clean(m.ReplacePath))
		}
	}
	return dirs
}

// joinWorkspace gives the members of a workspace that vendors nothing the versions
// that Go would: the highest that any of them requires, with all their replacements.
func (l *listing) joinWorkspace(goWork git.Hash, places []place) {
	work, err := l.workFile(goWork)
	if errors.Is(err, errAbsent) || !l.succeeded("go.work", err) {
		return // each go.mod still gives the least versions
	}
	joint, members := modFile{versions: map[string]string{}}, map[string]modFile{}
	for _, at := range places {
		if !exists(at.goMod) || !slices.Contains(work.members, at.path) {
			continue
		}
		if file, err := l.modFile(at.goMod); l.succeeded(at.join("go.mod"), err) {
			members[at.path] = file
			for path, version := range file.versions {
				joint.require(path, version)
			}
			joint.replacements = append(joint.replacements, file.replacements...)
		}
	}
	for i, main := range l.list.Mains {
		if _, isMember := members[main.Dir]; isMember && !main.Vendored {
			l.list.Mains[i].Modules = work.apply(joint.modules())
		}
	}
}
