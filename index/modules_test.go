package index_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

func TestPackagesComeBackSorted(t *testing.T) {
	m := fact.Module{Path: "x.test/net"}
	m.SetPackages([]string{"x.test/net/http2/hpack", "x.test/net", "x.test/net/html", "x.test/net/http2", "x.test/net"})
	want := []string{"x.test/net", "x.test/net/html", "x.test/net/http2", "x.test/net/http2/hpack"}
	if got := slices.Collect(m.Packages()); !slices.Equal(got, want) || !m.Vendors(want[1]) || m.Vendors("x.test/net/http") {
		t.Errorf("got %q", got)
	}
}

func TestShippedVersion(t *testing.T) {
	for replacement, want := range map[[2]string]string{{}: "v1.0.0", {"a.test/a", "v2.0.0"}: "v2.0.0", {"fork.test/a", "v2.0.0"}: "", {"./a", ""}: ""} {
		m := fact.Module{Path: "a.test/a", Version: "v1.0.0", ReplacePath: replacement[0], ReplaceVersion: replacement[1]}
		if got := m.ShippedVersion(); got != want {
			t.Errorf("%+v: got %q, want %q", m, got, want)
		}
	}
}

func TestMainsOfAnImage(t *testing.T) {
	collection := &fact.ModuleList{Mains: []fact.MainModule{{Dir: "balancer"}, {Dir: "scaler"}}}
	rooted := &fact.ModuleList{Mains: []fact.MainModule{{Dir: "."}, {Dir: "cmd/scaler"}}}
	got := []int{len(collection.MainsOf("scaler")), len(collection.MainsOf("other")), len(rooted.MainsOf("scaler"))}
	if !slices.Equal(got, []int{1, 2, 2}) || collection.MainsOf("scaler")[0].Dir != "scaler" {
		t.Errorf("got %v", got)
	}
}

func randomList(random *rand.Rand) *fact.ModuleList {
	list := &fact.ModuleList{Unversioned: random.IntN(2) == 0}
	for dir := range random.IntN(3) {
		main := fact.MainModule{Dir: fmt.Sprint("dir", dir), Vendored: random.IntN(2) == 0}
		for _, path := range []string{"a.test/a", "b.test/b"} {
			if version := random.IntN(3); version > 0 {
				m := fact.Module{Path: path, Version: fmt.Sprint("v", version)}
				m.SetPackages([]string{path + "/p"})
				main.Modules = append(main.Modules, m)
			}
		}
		list.Mains = append(list.Mains, main)
	}
	return list
}

func TestModulesByPinAndByPathAgree(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	stored := map[string]map[git.Hash]*fact.ModuleList{"git.test/o/one": {}, "git.test/o/two": {}}
	indexed.Write(t, dir, func(w *index.Writer) error {
		for _, repo := range []string{"git.test/o/one", "git.test/o/two"} {
			for i := range byte(200) {
				stored[repo][git.Hash{i, 1}] = randomList(random)
			}
			rig.Must(t, w.AddModules(repo, stored[repo]))
		}
		return nil
	})
	ix := indexed.Open(t, dir)
	if paths, err := ix.ModulePaths(); !slices.Equal(paths, []string{"a.test/a", "b.test/b"}) {
		t.Errorf("paths: %q, %v", paths, err)
	}
	onlyB, err := ix.OneModule("b.test/b")
	rig.Must(t, err)
	for repo, lists := range stored {
		for commit, want := range lists {
			if got, err := ix.Modules(repo, commit.String()); !reflect.DeepEqual(got, want) {
				t.Fatalf("got %+v, %v; want %+v", got, err, want)
			}
			for i, main := range want.Mains {
				want.Mains[i].Modules = nil
				if last := len(main.Modules) - 1; last >= 0 && main.Modules[last].Path == "b.test/b" {
					want.Mains[i].Modules = main.Modules[last:]
				}
			}
			if got := onlyB(repo, commit.String()); !reflect.DeepEqual(got, want) {
				t.Fatalf("one module: got %+v, want %+v", got, want)
			}
		}
		if got, err := ix.Modules(repo, "abc123"); got != nil || err != nil || onlyB(repo, "abc123") != nil {
			t.Errorf("a commit that was never collected: %+v, %v", got, err)
		}
	}
}

func TestAReadingBeatsAFailureInEitherOrder(t *testing.T) {
	const repo = "git.test/o/one"
	failed := &fact.ModuleList{Problem: "the server is down", Retry: true}
	read := &fact.ModuleList{Mains: []fact.MainModule{{Dir: "."}}, Dockerfiles: fact.Dockerfiles{State: fact.DockerfilesRead}}
	dir, commits := t.TempDir(), []git.Hash{{1}, {2}, {3}, {4}}
	indexed.Write(t, dir, func(w *index.Writer) error {
		rig.Must(t, w.AddModules(repo, map[git.Hash]*fact.ModuleList{{1}: failed, {2}: read, {3}: failed}))
		rig.Must(t, w.AddModules(repo, map[git.Hash]*fact.ModuleList{{1}: read, {2}: failed}))
		lacking, err := w.WithoutModules(repo, commits)
		if !slices.Equal(lacking, commits[2:]) {
			t.Errorf("without modules: %v", lacking)
		}
		return err
	})
	for _, set := range indexed.Open(t, dir).FactSets() {
		if set.Name == "go-module-lists" && set.Records != 1 {
			t.Errorf("%d records of one list", set.Records)
		}
	}
}
