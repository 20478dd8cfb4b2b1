package gomod

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/gitpack"
	"github.com/reldex/reldex/testdata/rig"
)

type files = map[string]string

// repository is a real one on disk, as a Source that counts what it gives.
type repository struct {
	*rig.Repo
	t       *testing.T
	store   *gitpack.Store
	rounds  int
	given   []string // the content of the files
	without string   // the content of a file that it lacks
}

func newRepository(t *testing.T) *repository {
	r := &repository{Repo: rig.NewRepo(t.TempDir()), t: t, without: "nothing"}
	var err error
	r.store, err = gitpack.OpenStore(filepath.Join(r.Dir, "objects"))
	rig.Must(t, err)
	return r
}

func (r *repository) tree(content files) git.Hash {
	r.SetFiles(content)
	name, _ := git.ParseHash(r.Commit("main", "A change"))
	commit, err := r.store.Read(gitpack.Commit, name)
	rig.Must(r.t, err)
	tree, _ := gitpack.RootTree(commit.Content)
	return tree
}

func (r *repository) read(_ context.Context, wanted map[git.Hash]gitpack.Type, visit func(gitpack.Object, error) error) error {
	r.rounds++
	for name, kind := range wanted {
		object, err := r.store.Read(kind, name)
		rig.Must(r.t, err)
		if string(object.Content) == r.without {
			continue
		}
		if kind == gitpack.Blob {
			r.given = append(r.given, string(object.Content))
		}
		delete(wanted, name)
		rig.Must(r.t, visit(object, nil))
	}
	return nil
}

func (r *repository) list(content files) string {
	tree := r.tree(content)
	return describe(Lists(r.t.Context(), r.read, r.read, []git.Hash{tree})[tree])
}

// describe writes a list on one line.
func describe(list *fact.ModuleList) string {
	var words []string
	add := func(word string, wanted bool) {
		if wanted {
			words = append(words, word)
		}
	}
	for _, main := range list.Mains {
		add(fmt.Sprintf("%s=%s:", main.Dir, main.Path), true)
		add("vendored", main.Vendored)
		add("partial", main.Partial)
		for _, m := range main.Modules {
			add(m.Path+"@"+m.Version, true)
			add("=>"+strings.TrimSuffix(m.ReplacePath+"@"+m.ReplaceVersion, "@"), m.ReplacePath != "")
			add(fmt.Sprintf("%q", slices.Collect(m.Packages())), m.VendorsAny())
		}
	}
	add("unversioned", list.Unversioned)
	add("problem: "+list.Problem, list.Problem != "")
	add("(retry)", list.Retry)
	return strings.Join(words, " ")
}

func goMod(path string, lines ...string) string {
	return "module " + path + "\ngo 1.22\n" + strings.Join(lines, "\n")
}

const (
	net1, net2 = "require x.test/net v0.1.0", "require x.test/net v0.2.0"
	pseudo     = "v0.0.0-20240102030405-0123456789ab"

	modulesTxt = "# x.test/net v0.1.0 => x.test/net v0.3.0\n## explicit; go 1.18\nx.test/net/http2\nx.test/net\n" +
		"# x.test/api v0.0.0 => ./api\nx.test/api\n# x.test/idle v2.0.0+incompatible\n## explicit\n" +
		"# x.test/net => x.test/net v0.3.0\n# x.test/net v0.0.1 => x.test/old v0.0.2\n# x.test/unused => ./unused\n"
	vendored = `vendored x.test/api@v0.0.0 =>./api ["x.test/api"] x.test/idle@v2.0.0+incompatible x.test/net@v0.1.0 =>x.test/net@v0.3.0 ["x.test/net" "x.test/net/http2"]`
)

func TestLists(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"nothing":       {files{}, ""},
		"no Go":         {files{"src/app.py": ""}, ""},
		"before go.mod": {files{"Gopkg.lock": "", "vendor/x.test/net/a.go": ""}, "unversioned"},
		"before 1.17":   {files{"go.mod": "module m\ngo 1.16\n" + net1, "vendor/a.go": ""}, ".=m: partial x.test/net@v0.1.0"},
		"required twice, with other line ends": {
			files{"go.mod": strings.ReplaceAll(goMod("m", net2, net1), "\n", "\r\n")}, ".=m: x.test/net@v0.2.0",
		},
		"replaced": {
			files{"go.mod": goMod("m", "require (", "a.test/a v1.0.0", "b.test/b "+pseudo, "c.test/c v3.1.0+incompatible // indirect", "d.test/d v1.0.0", ")",
				"replace a.test/a v1.0.0 => a.test/a v0.9.0", "replace a.test/a => a.test/a v1.5.0", "replace b.test/b => fork.test/b v1.0.1-sec.1",
				"replace c.test/c => ../c", "replace d.test/d v0.5.0 => d.test/d v0.6.0")},
			".=m: a.test/a@v1.0.0 =>a.test/a@v0.9.0 b.test/b@" + pseudo + " =>fork.test/b@v1.0.1-sec.1 c.test/c@v3.1.0+incompatible =>../c d.test/d@v1.0.0",
		},
		"vendor beats go.mod, and its library": {
			files{"go.mod": goMod("m", net2), "vendor/modules.txt": modulesTxt, "api/go.mod": goMod("x.test/api", net1)}, ".=m: " + vendored,
		},
		"vendor with other line ends": {
			files{"go.mod": goMod("m"), "vendor/modules.txt": strings.ReplaceAll(modulesTxt, "\n", "\r\n")}, ".=m: " + vendored,
		},
		"an old go.mod does not speak for its library": {
			files{"go.mod": "module m\nrequire m/server v0.0.0\nreplace m/server => ./server", "server/go.mod": goMod("m/server", net1)},
			".=m: partial m/server@v0.0.0 =>./server server=m/server: x.test/net@v0.1.0",
		},
		"programs beside the root's": {
			files{"go.mod": goMod("m"), "v2/go.mod": goMod("m/v2"), "cmd/mover/go.mod": goMod("mover"), "pkg/client/go.mod": goMod("client")},
			".=m: cmd/mover=mover: v2=m/v2:",
		},
		"built from directories": {
			files{"scaler/go.mod": goMod("scaler"), "scaler/apis/go.mod": goMod("apis"), "src/agent/go.mod": goMod("agent"), "a/b/c/go.mod": goMod("deep")},
			"scaler=scaler: src/agent=agent:",
		},
		"tools, tests and docs": {
			files{"hack/go.mod": goMod("a"), "tools/go.mod": goMod("b"), "tests-extension/go.mod": goMod("c"), "docs/site/go.mod": goMod("d"), ".bingo/go.mod": goMod("e"), "latest/go.mod": goMod("f")},
			"latest=f:",
		},
		"a workspace": {
			files{
				"go.work":  "go 1.22\nuse ./a\nuse b\nreplace y.test/y => fork.test/y v1.0.0\n",
				"a/go.mod": goMod("a", net1, "require y.test/y v1.1.0"), "b/go.mod": goMod("b", net2), "c/go.mod": goMod("c", net1),
			},
			"a=a: x.test/net@v0.2.0 y.test/y@v1.1.0 =>fork.test/y@v1.0.0 b=b: x.test/net@v0.2.0 y.test/y@v1.1.0 =>fork.test/y@v1.0.0 c=c: x.test/net@v0.1.0",
		},
		"a vendored workspace": {
			files{"go.work": "use ./a", "vendor/modules.txt": "## workspace\n" + modulesTxt, "a/go.mod": goMod("a", net2)}, ".=: " + vendored,
		},
		"packages under a repeated heading, as in Kubernetes": {
			files{"go.mod": goMod("m"), "vendor/modules.txt": "# x.test/net v0.1.0 => x.test/net v0.3.0\n## explicit\nx.test/net\n" +
				"# x.test/net => x.test/net v0.3.0\nx.test/net/http2\n# y.test/y v1.0.0\n# y.test/y => y.test/y v1.0.0\ny.test/y\n"},
			`.=m: vendored x.test/net@v0.1.0 =>x.test/net@v0.3.0 ["x.test/net" "x.test/net/http2"] y.test/y@v1.0.0 ["y.test/y"]`,
		},
		"programs that an installer embeds": {
			files{
				"go.mod": goMod("m"), "cluster-api/cluster-api/go.mod": goMod("core"), "cluster-api/providers/aws/go.mod": goMod("aws"),
				"terraform/providers/local/go.mod": goMod("local"), "pkg/providers/other/go.mod": goMod("other"),
			},
			".=m: cluster-api/cluster-api=core: cluster-api/providers/aws=aws: terraform/providers/local=local:",
		},
		"a malformed go.mod costs only itself": {
			files{"go.mod": goMod("m", "require (", "\x1b[2J"), "v2/go.mod": goMod("m/v2")}, `v2=m/v2: problem: "go.mod": line 4 is malformed`,
		},
		"a malformed modules.txt": {
			files{"go.mod": goMod("m", net1), "vendor/modules.txt": "# x.test/net v0.1.0\n<<<<<<< HEAD\n"}, `problem: "vendor/modules.txt": line 2 is malformed: "<<<<<<< HEAD"`,
		},
		"a huge go.mod": {files{"go.mod": strings.Repeat("\n", MaxFileBytes+1)}, `problem: "go.mod": the file is too large: the limit is 4 MiB`},
	} {
		got := newRepository(t).list(c.files)
		if strings.HasSuffix(c.want, "is malformed") {
			got, _, _ = strings.Cut(got, `: "unexpected`) // the rest is x/mod's
		}
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestHugeTrees(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{"file": "too many directories", "go.mod": "too many modules"} {
		content, count := files{"go.mod": goMod("m", net1)}, MaxDirectories
		if file == "go.mod" {
			count = MaxMainModules
		}
		for i := range count {
			content[fmt.Sprint("d", i, "/", file)] = ""
		}
		if got := newRepository(t).list(content); !strings.HasPrefix(got, ".=m: x.test/net@v0.1.0 problem") || !strings.Contains(got, want) {
			t.Errorf("got %.200s, want the root's modules and %q", got, want)
		}
	}
}

func TestEachFileIsFetchedOnceInFewRounds(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	var trees []git.Hash
	for i := range 20 {
		trees = append(trees, r.tree(files{
			"go.mod": goMod("m"), "vendor/modules.txt": modulesTxt, "vendor/x.test/a.go": "unread", "pkg/a.go": fmt.Sprint(i), "api/go.mod": "unread",
		}))
	}
	lists := Lists(t.Context(), r.read, r.read, trees)
	if slices.Sort(r.given); len(lists) != 20 || r.rounds != 3 || !slices.Equal(r.given, []string{modulesTxt, goMod("m")}) {
		t.Errorf("%d lists in %d rounds, from the files %q", len(lists), r.rounds, r.given)
	}
}

func TestWhatASourceCannotGiveIsTriedAgain(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	r.without = modulesTxt
	if got := r.list(files{"go.mod": goMod("m", net1), "vendor/modules.txt": modulesTxt}); !strings.HasSuffix(got, "but not its files (retry)") {
		t.Errorf("an absent file: %s", got)
	}

	// The lists that were done before a failure stand.
	plain, withModule := r.tree(files{"README": ""}), r.tree(files{"go.mod": goMod("m")})
	r.rounds = 0
	lists := Lists(t.Context(), func(ctx context.Context, wanted map[git.Hash]gitpack.Type, visit func(gitpack.Object, error) error) error {
		if r.rounds > 0 {
			return errors.New("the server is down")
		}
		return r.read(ctx, wanted, visit)
	}, r.read, []git.Hash{plain, withModule})
	if a, b := describe(lists[plain]), describe(lists[withModule]); a != "" || b != "problem: the server is down (retry)" {
		t.Errorf("got %q and %q", a, b)
	}
}

func FuzzFiles(f *testing.F) {
	f.Add(modulesTxt)
	f.Add(goMod("m", net1, "replace x.test/net => ./net"))
	f.Add("go 1.22\nuse ./a\n")
	f.Add("40000 vendor\x0001234567890123456789100644 go.mod\x0001234567890123456789")
	f.Fuzz(func(t *testing.T, text string) {
		vendor, vendorErr := vendorParser{}.parse([]byte(text))
		mod, modErr := parseModFile([]byte(text))
		_, workErr := parseWorkFile([]byte(text))
		_, treeErr := parseDirectory([]byte(text))
		for _, modules := range [][]fact.Module{vendor.modules, mod.modules()} {
			paths := map[string]bool{}
			var inOrder []string
			for _, m := range modules {
				paths[m.Path], inOrder = true, append(inOrder, m.Path)
			}
			if !slices.Equal(inOrder, slices.Sorted(maps.Keys(paths))) {
				t.Errorf("the paths are not sorted and distinct: %q", inOrder)
			}
		}
		for _, err := range []error{vendorErr, modErr, workErr, treeErr} {
			if err != nil && strings.ContainsAny(err.Error(), "\x00\x1b\n") {
				t.Errorf("the error %q is not fit to show", err)
			}
		}
	})
}
