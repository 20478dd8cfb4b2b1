package ingest_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/ingest/internal/gitpack"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

const agentRepo = "github.com/example/agent"

// An agent is a repository in Go, with a release for each commit.
type agent struct {
	*rig.Repo
	t        *testing.T
	root     string // holds it as github.com/example/agent
	registry *rig.Registry
	pins     []string
	traffic  rig.Traffic
	dir      string // the index
}

func newAgent(t *testing.T) *agent {
	a := &agent{t: t, root: t.TempDir(), registry: rig.ServeRegistry(t, rig.RegistryHandler()), dir: t.TempDir()}
	a.Repo = rig.NewRepo(filepath.Join(a.root, agentRepo))
	a.commit(map[string]string{"README": "No Go yet."})
	a.commit(vendoring("v0.1.0"))
	a.commit(vendoring("v0.1.0"))
	a.commit(vendoring("v0.2.0"))
	return a
}

func vendoring(version string) map[string]string {
	return map[string]string{
		"go.mod":                      "module example.com/agent\n",
		"vendor/modules.txt":          "# x.test/net " + version + "\nx.test/net/html\n",
		"vendor/x.test/net/html/a.go": "package html\n",
	}
}

func (a *agent) commit(files map[string]string) {
	a.SetFiles(files)
	a.pins = append(a.pins, a.Commit("main", "A change"))
	payload := rig.Payload{Version: fmt.Sprint("4.1.", len(a.pins)-1), Images: []rig.Component{{Name: "agent", Source: "https://" + agentRepo, Commit: a.Tip("main")}}}
	a.registry.Push(a.t, "release:"+payload.Version, payload.Image())
}

func rewriteTo(base string) ingest.Options {
	return ingest.Options{GitRewrites: []ingest.Rewrite{{From: "https://", To: base + "/"}}}
}

func (a *agent) served(settings ...string) ingest.Options {
	return rewriteTo(rig.Serve(a.t, a.traffic.Watch(rig.GitHandler(a.t, a.root, settings...))))
}

// backfill returns the run's warnings, and how many packs it asked for.
func (a *agent) backfill(o ingest.Options) (warnings string, fetches int) {
	a.t.Helper()
	candidates, _, err := ingest.Survey(a.t.Context(), ingest.Selection{Repository: a.registry.Host + "/release"}, o)
	rig.Must(a.t, err)
	indexed.Write(a.t, a.dir, func(w *index.Writer) error {
		report, err := ingest.Backfill(a.t.Context(), w, candidates, o)
		rig.Must(a.t, err)
		if len(report.Gaps)+len(report.Failures) > 0 {
			a.t.Errorf("modules must cost nothing else: %+v", report)
		}
		warnings = strings.Join(report.Warnings, "\n")
		return nil
	})
	return warnings, len(slices.DeleteFunc(a.traffic.Take(), func(r string) bool { return !strings.HasSuffix(r, " fetch") }))
}

// expect compares what each pin has of x.test/net.
func (a *agent) expect(want string) {
	a.t.Helper()
	ix := indexed.Open(a.t, a.dir)
	var got []string
	for _, pin := range a.pins {
		list, err := ix.Modules(agentRepo, pin)
		rig.Must(a.t, err)
		switch {
		case list == nil:
			got = append(got, "uncollected")
		case list.Problem != "":
			got = append(got, "problem")
		case len(list.Mains) == 0:
			got = append(got, "none")
		case list.Mains[0].Modules[0].Vendors("x.test/net/html"):
			got = append(got, list.Mains[0].Modules[0].ShippedVersion())
		}
	}
	if strings.Join(got, " ") != want {
		a.t.Errorf("got %q, want %q", got, want)
	}
}

const agentVersions = "none v0.1.0 v0.1.0 v0.2.0"

func TestModulesComeFromServersAndClones(t *testing.T) {
	for name, options := range map[string]func(*agent) ingest.Options{
		"protocol 2": func(a *agent) ingest.Options { return a.served(rig.GitFilter) },
		"version 0":  func(a *agent) ingest.Options { return a.served(rig.GitVersion0, rig.GitFilter, rig.GitReachable) },
		"SSH": func(a *agent) ingest.Options {
			server := rig.ServeSSH(a.t, a.root, rig.GitFilter)
			a.t.Setenv("HOME", server.Home)
			a.t.Setenv("SSH_AUTH_SOCK", "")
			return rewriteTo("ssh://git@" + server.Address)
		},
		"a rewrite to a directory": func(a *agent) ingest.Options { return rewriteTo(a.root) },
		"a clone": func(a *agent) ingest.Options {
			o := a.served()
			o.GitDir = a.root
			return o
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAgent(t)
			o := options(a)
			if warnings, fetches := a.backfill(o); warnings != "" || fetches > 4 {
				t.Errorf("%d requests for packs, and the warnings %q", fetches, warnings)
			}
			a.expect(agentVersions)
			ix := indexed.Open(t, a.dir)
			if _, fetches := a.backfill(o); fetches != 0 || ix.Replaced() {
				t.Errorf("a second run asked for %d packs; it changed the index: %v", fetches, ix.Replaced())
			}
		})
	}
}

func TestALaterRunFillsModulesIn(t *testing.T) {
	a := newAgent(t)
	o := a.served(rig.GitFilter)
	o.NoModules = true
	if _, fetches := a.backfill(o); fetches != 1 {
		t.Errorf("%d requests for packs", fetches)
	}
	a.expect("uncollected uncollected uncollected uncollected")

	warnings, _ := a.backfill(a.served())
	if want := "4 pinned commits of " + agentRepo + " could not be read: the server cannot send single files"; !strings.Contains(warnings, want) {
		t.Errorf("from a server with no filter: %q", warnings)
	}
	a.expect("problem problem problem problem")

	if warnings, _ := a.backfill(a.served(rig.GitFilter)); warnings != "" {
		t.Error(warnings)
	}
	a.expect(agentVersions)
}

func TestALaterRunFillsModulesInFromAServerThatSendsNoShallowPack(t *testing.T) {
	const hook = `uploadpack.packObjectsHook=f() { case "$*" in *--shallow-file*) git pack-objects --stdout </dev/null ;; *) "$@" ;; esac; }; f`
	a := newAgent(t)
	o := a.served(rig.GitFilter, hook)
	o.NoModules = true
	a.backfill(o)
	if warnings, _ := a.backfill(a.served(rig.GitFilter, hook)); warnings != "" {
		t.Error(warnings)
	}
	a.expect(agentVersions)
}

func TestACloneWithoutFilesTurnsToTheServer(t *testing.T) {
	a, clones := newAgent(t), t.TempDir()
	rig.RunGit(t, clones, "", "clone", "--bare", "--filter=blob:none", "--upload-pack=git -c "+rig.GitFilter+" upload-pack", "file://"+a.Dir, agentRepo)
	if warnings, _ := a.backfill(rewriteTo(clones)); !strings.Contains(warnings, "3 pinned commits") || !strings.Contains(warnings, "not its files") {
		t.Errorf("from the clone alone: %q", warnings)
	}
	a.expect("none problem problem problem")
	o := a.served(rig.GitFilter)
	o.GitDir = clones
	a.backfill(o)
	a.expect(agentVersions)
}

func TestABadCommitCostsOnlyItselfAndIsReadOnce(t *testing.T) {
	a := newAgent(t)
	a.commit(map[string]string{"go.mod": "module m\nrequire what\n"})
	a.commit(map[string]string{"go.mod": strings.Repeat("\n", gitpack.MaxObjectBytes+1)})
	o := a.served(rig.GitFilter)
	warnings, _ := a.backfill(o)
	if !strings.Contains(warnings, `"go.mod": line 2 is malformed`) || !strings.Contains(warnings, "is too large") {
		t.Errorf("warnings: %q", warnings)
	}
	a.expect(agentVersions + " problem problem")
	if _, fetches := a.backfill(o); fetches != 0 {
		t.Errorf("a second run asked for %d packs", fetches)
	}
}
