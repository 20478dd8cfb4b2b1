package fact

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
)

// These derived tables tell what every pin has of one module, in a few reads.
var (
	// Of the pins: a record for each repository.
	repoPinsTable = store.Table[repoPins]{Name: "repos", PerBlock: 8, Fields: repoPinsFields}

	// Of the lists: each with its main modules but not their dependencies, the sorted
	// paths of all those, and at each path's position the uses of that module.
	bareListsTable   = store.Table[storedList]{Name: "bare", PerBlock: 512, Fields: storedListFields}
	modulePathsTable = store.Table[string]{Name: "paths", PerBlock: 1024, Fields: wire.String[string]}
	moduleUsesTable  = store.Table[moduleUses]{Name: "uses", PerBlock: 1, Fields: moduleUsesFields}
)

// repoPins is all of a repository's pins.
type repoPins struct {
	repo      string
	commits   []git.Hash // sorted
	findingOf []int32    // for each commit, a position in findings
	findings  []moduleFinding
}

func repoPinsFields(c *wire.Codec, r *repoPins) {
	wire.String(c, &r.repo)
	wire.List(c, &r.commits, wire.Hash)
	wire.Ints(c, &r.findingOf)
	wire.List(c, &r.findings, moduleFindingFields)
}

func deriveRepoPins(pins []modulePin, into *store.Draft) {
	var repos []repoPins
	for _, pin := range pins {
		if len(repos) == 0 || repos[len(repos)-1].repo != pin.repo {
			repos = append(repos, repoPins{repo: pin.repo})
		}
		r := &repos[len(repos)-1]
		r.commits, r.findingOf = append(r.commits, pin.commit), append(r.findingOf, intern(&r.findings, pin.moduleFinding))
	}
	repoPinsTable.Put(into, repos...)
}

// intern returns the position of a value in a list, and adds it if it is new. It
// searches from the end, where the same repository's values are.
func intern[T comparable](list *[]T, value T) int32 {
	for i := len(*list) - 1; i >= 0; i-- {
		if (*list)[i] == value {
			return int32(i)
		}
	}
	*list = append(*list, value)
	return int32(len(*list) - 1)
}

// moduleUses is where one module is required, and in which forms.
type moduleUses struct {
	forms []Module
	uses  []moduleUse
}

// moduleUse is three positions: of a list, of a main module in it, and of a form.
type moduleUse struct{ list, main, form int32 }

func moduleUsesFields(c *wire.Codec, u *moduleUses) {
	wire.List(c, &u.forms, moduleFields)
	wire.List(c, &u.uses, func(c *wire.Codec, use *moduleUse) {
		wire.Int(c, &use.list)
		wire.Int(c, &use.main)
		wire.Int(c, &use.form)
	})
}

func deriveModuleUses(lists []storedList, into *store.Draft) {
	byPath := map[string]*moduleUses{}
	bare := make([]storedList, len(lists))
	for i, list := range lists {
		bare[i] = storedList{list.repo, list.id, slices.Clone(list.mains)}
		for j, main := range list.mains {
			bare[i].mains[j].Modules = nil
			for _, m := range main.Modules {
				u := byPath[m.Path]
				if u == nil {
					u = new(moduleUses)
					byPath[m.Path] = u
				}
				u.uses = append(u.uses, moduleUse{int32(i), int32(j), intern(&u.forms, m)})
			}
		}
	}
	paths := slices.Sorted(maps.Keys(byPath))
	uses := make([]moduleUses, len(paths))
	for i, path := range paths {
		uses[i] = *byPath[path]
	}
	bareListsTable.Put(into, bare...)
	modulePathsTable.Put(into, paths...)
	moduleUsesTable.Put(into, uses...)
}

// ModulePaths returns the sorted paths of the modules that any pinned commit depends on.
func (r *Reader) ModulePaths() ([]string, error) {
	f, err := moduleLists.Derived(r.sets)
	if f == nil || err != nil {
		return nil, err
	}
	return modulePathsTable.All(f)
}

// OneModule returns a function that answers as [Reader.Modules] does, but with only
// the module that has some path left in each main module. It is quick enough to ask
// about every pin in the index. Pins with equal lists share one, which must not be changed.
func (r *Reader) OneModule(path string) (func(repo, commit string) *ModuleList, error) {
	bare, err := r.bareModules()
	if err != nil {
		return nil, err
	}
	withModule, err := r.listsWith(bare, path)
	if err != nil {
		return nil, err
	}
	return func(repo, commit string) *ModuleList {
		pins := bare.repos[repo]
		if pins == nil {
			return nil
		}
		hash, _ := git.ParseHash(commit)
		i, found := slices.BinarySearchFunc(pins.commits, hash, func(a, b git.Hash) int { return bytes.Compare(a[:], b[:]) })
		if !found {
			return nil
		}
		list := pins.lists[pins.findingOf[i]]
		return cmp.Or(withModule[list], list)
	}, nil
}

// bareModules is every pin's list with no dependencies in it. It is the same for every
// module, and most lists have not the one that is asked about.
type bareModules struct {
	repos map[string]*repoLists
	paths []string
	// byList has the lists that are made of each stored one.
	byList [][]*ModuleList
}

type repoLists struct {
	repoPins
	lists []*ModuleList // for each finding
}

func (r *Reader) readBareModules() (*bareModules, error) {
	var pins []repoPins
	var stored []storedList
	pinsFile, pinsErr := modulePins.Derived(r.sets)
	if pinsFile != nil && pinsErr == nil {
		pins, pinsErr = repoPinsTable.All(pinsFile)
	}
	listsFile, listsErr := moduleLists.Derived(r.sets)
	if listsFile != nil && listsErr == nil {
		stored, listsErr = bareListsTable.All(listsFile)
	}
	paths, pathsErr := r.ModulePaths()
	if err := cmp.Or(pinsErr, listsErr, pathsErr); err != nil {
		return nil, err
	}
	type listName struct {
		repo string
		id   uint64
	}
	positions := make(map[listName]int, len(stored))
	for i, list := range stored {
		positions[listName{list.repo, list.id}] = i
	}
	bare := &bareModules{repos: map[string]*repoLists{}, paths: paths, byList: make([][]*ModuleList, len(stored))}
	for _, p := range pins {
		ofRepo := &repoLists{repoPins: p}
		for _, finding := range p.findings {
			list := finding.with(nil)
			if i, isStored := positions[listName{p.repo, finding.list}]; isStored {
				list.Mains, bare.byList[i] = stored[i].mains, append(bare.byList[i], list)
			} else if finding.list != 0 {
				list = lostList()
			}
			ofRepo.lists = append(ofRepo.lists, list)
		}
		bare.repos[p.repo] = ofRepo
	}
	return bare, nil
}

// listsWith returns, for each bare list that has the module with some path, a copy with that module in it.
func (r *Reader) listsWith(bare *bareModules, path string) (map[*ModuleList]*ModuleList, error) {
	position, used := slices.BinarySearch(bare.paths, path)
	if !used {
		return nil, nil
	}
	f, err := moduleLists.Derived(r.sets)
	if err != nil {
		return nil, err
	}
	u, err := moduleUsesTable.Get(f, position)
	copies := make(map[*ModuleList]*ModuleList, len(u.uses))
	for _, use := range u.uses {
		for _, list := range bare.byList[use.list] {
			if copies[list] == nil {
				copies[list] = new(*list)
				copies[list].Mains = slices.Clone(list.Mains)
			}
			copies[list].Mains[use.main].Modules = u.forms[use.form : use.form+1 : use.form+1]
		}
	}
	return copies, err
}
