//go:build unix

package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/git"
)

// markedCVE is a vulnerability of markedModule, which two in three repositories of a product have.
const (
	markedCVE    = "CVE-2000-0001"
	markedModule = "example.com/marked"
)

// addModules gives a product's index what its site cannot send, for that has no files: a list of
// 150 modules for each pin, which changes with every eighth. It also ingests the corpus's advisories.
func (b *bench) addModules(name string) {
	ctx, dir := context.Background(), filepath.Join(b.work, name)
	ix, w := must(index.Open(dir)), must(index.OpenWriter(ctx, dir, index.WriterOptions{}))
	for number, repo := range must(ix.Repos()) {
		lists := map[git.Hash]*fact.ModuleList{}
		var list *fact.ModuleList
		pins := must(ix.Pins(repo.Name))
		for i, pin := range pins {
			if i%8 == 0 {
				list = generatedList(number, i/8, 100*i/len(pins))
			}
			commit, _ := git.ParseHash(pin.Commit)
			lists[commit] = list
		}
		check(w.AddModules(repo.Name, lists))
	}
	must(w.AddAdvisories(fact.Advisory{ID: "GO-2000-0001", Aliases: []string{markedCVE}, Modules: []fact.AffectedModule{
		{Path: markedModule, Ranges: []fact.AffectedRange{{Fixed: "v0.15.0"}}},
	}}))
	check(w.Publish(ctx))
	check(w.Close())
	check(ix.Close())
	run(b.on(name, "ingest", "--offline", b.unpacked+"/advisories")...)
}

// generatedList returns one of a repository's lists, which lies some percent of the way through its history.
func generatedList(repo, revision, percent int) *fact.ModuleList {
	main := fact.MainModule{Dir: ".", Path: fmt.Sprint("example.com/repo-", repo)}
	for i := range 150 {
		main.Modules = append(main.Modules, fact.Module{Path: "example.com/" + word(i*(1+repo%20)), Version: fmt.Sprintf("v1.%d.0", (revision+i)/10)})
	}
	if repo%3 > 0 {
		main.Modules = append(main.Modules, fact.Module{Path: markedModule, Version: fmt.Sprintf("v0.%d.0", (percent+repo%20)/5)})
	}
	slices.SortFunc(main.Modules, func(a, b fact.Module) int { return strings.Compare(a.Path, b.Path) })
	return &fact.ModuleList{Mains: []fact.MainModule{main}}
}
