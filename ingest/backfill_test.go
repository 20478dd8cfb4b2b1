package ingest_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
	"github.com/reldex/reldex/testdata/sample"
)

// A site serves the sample: its releases from a registry, and its history from git.
type site struct {
	*sample.Sample
	t        *testing.T
	registry *rig.Registry
	options  ingest.Options
	traffic  rig.Traffic
	dir      string // the index
}

func newSite(t *testing.T, registry *rig.Registry, wrap func(http.Handler) http.Handler, gitSettings ...string) *site {
	s := &site{Sample: sample.Write(t.TempDir()), t: t, registry: registry, dir: t.TempDir()}
	if wrap == nil {
		wrap = s.traffic.Watch
	}
	pushTo := registry
	if registry == nil {
		handler := rig.RegistryHandler()
		s.registry, pushTo = rig.ServeRegistry(t, wrap(handler)), rig.ServeRegistry(t, handler)
	}
	for _, payload := range s.Payloads {
		pushTo.Push(t, "release:"+payload.Version+"-x86_64", payload.Image())
	}
	git := rig.Serve(t, wrap(rig.GitHandler(t, filepath.Join(s.GitDir, "github.com"), gitSettings...)))
	s.options = ingest.Options{GitRewrites: []ingest.Rewrite{{From: "https://github.com/", To: git + "/"}}}
	return s
}

func (s *site) backfill() (report *ingest.Report) {
	s.t.Helper()
	s.traffic.Take()
	candidates, _, err := ingest.Survey(s.t.Context(), ingest.Selection{Repository: s.registry.Host + "/release"}, s.options)
	rig.Must(s.t, err)
	indexed.Write(s.t, s.dir, func(w *index.Writer) error {
		report, err = ingest.Backfill(s.t.Context(), w, candidates, s.options)
		return err
	})
	return report
}

func (s *site) ingest(tags ...string) (report *ingest.Report) {
	s.t.Helper()
	s.traffic.Take()
	for i, tag := range tags {
		tags[i] = s.registry.Host + "/release:" + tag
	}
	indexed.Write(s.t, s.dir, func(w *index.Writer) (err error) {
		report, err = ingest.Sources(s.t.Context(), w, tags, s.options)
		return err
	})
	return report
}

// requests counts those of the last run that have each of some words.
func (s *site) requests(words ...string) []int {
	counts := make([]int, len(words))
	for _, request := range s.traffic.Take() {
		for i, word := range words {
			if strings.Contains(request, word) {
				counts[i]++
			}
		}
	}
	return counts
}

func (s *site) expect(report *ingest.Report, want string) {
	s.t.Helper()
	if got := fmt.Sprintf("%d added, %d known, %d failed, %d gaps", len(report.Added), len(report.Known), len(report.Failures), len(report.Gaps)); got != want {
		s.t.Errorf("got %s, want %s: %+v", got, want, report)
	}
}

func TestBackfillFetchesEachThingOnce(t *testing.T) {
	for name, settings := range map[string][]string{"with filters": {rig.GitFilter, rig.GitReachable}, "without": nil} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, nil, nil, settings...)
			s.expect(s.backfill(), "9 added, 0 known, 0 failed, 0 gaps")
			if got := s.requests("/blobs/", "/info/refs", " fetch"); !slices.Equal(got, []int{2 * 9, 3, 3}) {
				t.Errorf("blobs, lists of refs and packs: %v", got)
			}
			ix := indexed.Open(t, s.dir)
			s.expect(s.backfill(), "0 added, 9 known, 0 failed, 0 gaps")
			if got := s.requests("/blobs/", "/info/refs", " fetch"); !slices.Equal(got, []int{0, 3, 0}) || ix.Replaced() {
				t.Errorf("a second run: %v; it changed the index: %v", got, ix.Replaced())
			}
			s.expect(s.ingest("4.2.1-x86_64"), "0 added, 1 known, 0 failed, 0 gaps")
			if got := s.requests("/example/"); got[0] != 0 || ix.Replaced() {
				t.Errorf("to ingest a known release made %d git requests", got[0])
			}
			s.Storage.Commit("main", "OCPBUGS-190: News (#24)")
			if report := s.backfill(); report.Commits != 1 {
				t.Errorf("a refresh read %d commits", report.Commits)
			}
		})
	}
}

func TestBackfillAsksOnlyWhetherKnownTagsMoved(t *testing.T) {
	var refusesHead atomic.Bool
	var traffic rig.Traffic
	s := newSite(t, nil, func(h http.Handler) http.Handler {
		return traffic.Watch(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodHead && refusesHead.Load() {
				w.WriteHeader(http.StatusMethodNotAllowed)
				return
			}
			h.ServeHTTP(w, r)
		}))
	})
	backfill := func(want string, heads, gets int) {
		t.Helper()
		traffic.Take()
		s.expect(s.backfill(), want)
		requests := strings.Join(traffic.Take(), "\n")
		if strings.Count(requests, "HEAD /v2/release/manifests/") != heads || strings.Count(requests, "GET /v2/release/manifests/") != gets {
			t.Errorf("want %d HEAD and %d GET of manifests:\n%s", heads, gets, requests)
		}
	}
	backfill("9 added, 0 known, 0 failed, 0 gaps", 0, 9)
	backfill("0 added, 9 known, 0 failed, 0 gaps", 9, 0)

	rebuilt := s.Payloads[0]
	rebuilt.Images[0].Build++
	s.registry.Push(t, "release:"+rebuilt.Version+"-x86_64", rebuilt.Image())
	backfill("1 added, 8 known, 0 failed, 0 gaps", 9, 1)

	refusesHead.Store(true)
	backfill("0 added, 9 known, 0 failed, 0 gaps", 9, 9)
}

func TestALostCommitCostsOnlyItselfAndHeals(t *testing.T) {
	s := newSite(t, nil, nil, rig.GitFilter, rig.GitReachable)
	lost := s.Network.Write(rig.Object{Parents: []string{s.Network.Tip("release-4.3")}, Message: "A hotfix (#99)\n"})
	object := filepath.Join(s.Network.Dir, "objects", lost[:2], lost[2:])
	rig.Must(t, os.Rename(object, object+".away"))
	payload := s.Payloads[8]
	payload.Version, payload.Images[2].Commit = "4.3.2", lost
	s.registry.Push(t, "release:4.3.2-x86_64", payload.Image())
	s.registry.Push(t, "release:4.3.3-x86_64", empty.Image)
	s.registry.Push(t, "release:4.3.2-x86_64-console", empty.Image)

	report := s.backfill()
	if s.expect(report, "10 added, 0 known, 1 failed, 1 gaps"); !slices.Equal(report.Gaps[0].Commits, []string{lost}) {
		t.Errorf("gaps: %v", report.Gaps)
	}
	rig.Must(t, os.Rename(object+".away", object))
	s.Network.Set("hotfix", lost)
	s.expect(s.ingest("4.3.2-x86_64"), "0 added, 1 known, 0 failed, 0 gaps")
	if changes, err := indexed.Open(t, s.dir).PullRequest("github.com/example/network-operator", 99); len(changes) != 1 {
		t.Errorf("a pinned commit beside every branch is no change: %v", err)
	}
}

func TestTheCauseOfAGapOutlastsACheckpoint(t *testing.T) {
	var broken atomic.Bool
	checkpointed := make(chan struct{})
	s := newSite(t, nil, func(h http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case broken.Load() && strings.Contains(r.URL.Path, "network-operator"):
				http.NotFound(w, r)
				return
			case broken.Load() && strings.Contains(r.URL.Path, "console"):
				<-checkpointed // the release waits for this repository
			}
			h.ServeHTTP(w, r)
		})
	}, rig.GitFilter)
	s.backfill()
	payload := s.Payloads[8]
	payload.Version = "4.3.2"
	for i := range payload.Images {
		payload.Images[i].Commit = strings.Repeat("a", 40)
	}
	s.registry.Push(t, "release:4.3.2-x86_64", payload.Image())
	broken.Store(true)
	indexed.Write(t, s.dir, func(w *index.Writer) error {
		checkpoint := sync.OnceFunc(func() {
			defer close(checkpointed)
			if err := w.Publish(t.Context()); err != nil {
				t.Error(err)
			}
		})
		s.options.Progress = func(p ingest.Progress) {
			if p.Repos == 2 {
				checkpoint()
			}
		}
		_, err := ingest.Sources(t.Context(), w, []string{s.registry.Host + "/release:4.3.2-x86_64"}, s.options)
		return err
	})
	repos, err := indexed.Open(t, s.dir).Repos()
	rig.Must(t, err)
	network := repos[slices.IndexFunc(repos, func(r index.Repo) bool { return strings.HasSuffix(r.Name, "network-operator") })]
	if !strings.Contains(network.Problem, "no such repository") {
		t.Errorf("the cause is %q", network.Problem)
	}
}

func TestBackfillOutlastsAFlakyServer(t *testing.T) {
	calm := newSite(t, nil, nil, rig.GitFilter)
	calm.backfill()
	s := newSite(t, nil, func(h http.Handler) http.Handler { return rig.Flaky(h, rig.Every(5, rig.Faults()...)) }, rig.GitFilter)
	s.options.Timeout = 700 * time.Millisecond
	if s.expect(s.backfill(), "9 added, 0 known, 0 failed, 0 gaps"); indexed.MustAnswer(t, s.dir) != indexed.MustAnswer(t, calm.dir) {
		t.Error("the answers differ from those of a calm run")
	}
}

func TestBackfillLogsInOverTLS(t *testing.T) {
	s := newSite(t, rig.DockerRegistry(t), nil)
	s.options.CertificateAuthorities, s.options.RegistryConfig = []string{s.registry.CAFile}, filepath.Join(t.TempDir(), "pull-secret")
	rig.Must(t, os.WriteFile(s.options.RegistryConfig, rig.PullSecret(s.registry.Host, s.registry.User, "not-the-password"), 0o600))
	if cause := s.ingest("4.1.0-x86_64").Failures[0].Cause; !strings.Contains(cause, "pull-secret") || strings.Contains(cause, "not-the-password") {
		t.Errorf("a refused login: %s", cause)
	}
	rig.Must(t, os.WriteFile(s.options.RegistryConfig, rig.PullSecret(s.registry.Host, s.registry.User, s.registry.Password), 0o600))
	s.expect(s.backfill(), "9 added, 0 known, 0 failed, 0 gaps")
}

func TestAnInterruptedRunKeepsItsWork(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	var resumed atomic.Bool
	s := newSite(t, nil, func(h http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "4.1.0-x86_64") && !resumed.Load() {
				<-r.Context().Done() // never answered: an answer could outrun the interruption
				return
			}
			h.ServeHTTP(w, r)
		})
	})
	s.options.Progress = func(p ingest.Progress) {
		if p.Releases == 8 && p.Repos == 3 {
			interrupt()
		}
	}
	candidates, _, err := ingest.Survey(ctx, ingest.Selection{Repository: s.registry.Host + "/release"}, s.options)
	rig.Must(t, err)
	indexed.Write(t, s.dir, func(w *index.Writer) error {
		if _, err := ingest.Backfill(ctx, w, candidates, s.options); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		if ix := indexed.Open(t, s.dir); len(ix.Releases()) != 8 {
			t.Errorf("%d releases were published", len(ix.Releases()))
		}
		return nil
	})
	resumed.Store(true)
	s.expect(s.backfill(), "1 added, 8 known, 0 failed, 0 gaps")
}

func TestArchitecturesStayApart(t *testing.T) {
	s := newSite(t, nil, nil)
	var list v1.ImageIndex = empty.Index
	for _, arch := range []string{"amd64", "arm64"} {
		payload := s.Payloads[0]
		payload.Version, payload.Arch = "4.9.0", arch
		list = mutate.AppendManifests(list, mutate.IndexAddendum{Add: payload.Image(), Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}}})
	}
	s.registry.Push(t, "release:list", list)
	for _, arch := range []string{"", "aarch64"} {
		s.options.Arch = arch
		s.expect(s.ingest("list"), "1 added, 0 known, 0 failed, 0 gaps")
		s.expect(s.ingest("list"), "0 added, 1 known, 0 failed, 0 gaps")
	}
	if got := indexed.Open(t, s.dir).Releases(); got[0].Arch != "amd64" || got[1].Arch != "arm64" {
		t.Errorf("%+v", got)
	}
}

func TestSurveySortsOutTags(t *testing.T) {
	registry := rig.ServeRegistry(t, rig.RegistryHandler())
	for tag := range strings.FieldsSeq(`4.10.0-x86_64 4.10.0-s390x 4.10.0-x86_64-etcd 4.9.0 4.9.0-etcd 4.10.0-rc.1 4.10.0-rc.1-rhel-coreos-8
		4.10.0-0.nightly-s390x-2022-01-02-030405 4.10.0-okd-scos.2 sha256-00.sig latest`) {
		registry.Push(t, "release:"+tag, empty.Image)
	}
	versions, err := release.ParseVersions(">=4.10")
	rig.Must(t, err)
	for want, selection := range map[string]ingest.Selection{
		"4.9.0 4.10.0-rc.1 4.10.0-s390x 4.10.0-x86_64 4.10.0-0.nightly-s390x-2022-01-02-030405 4.10.0-okd-scos.2": {},
		"4.10.0-s390x 4.10.0-0.nightly-s390x-2022-01-02-030405":                                                   {Arches: []string{"s390x"}},
		"4.10.0-rc.1 4.10.0-x86_64 4.10.0-okd-scos.2":                                                             {Arches: []string{"x86_64"}, Versions: versions},
	} {
		selection.Repository = registry.Host + "/release"
		candidates, _, err := ingest.Survey(t.Context(), selection, ingest.Options{})
		var tags []string
		for _, c := range candidates {
			tags = append(tags, strings.TrimPrefix(c.Reference, selection.Repository+":"))
		}
		if got := strings.Join(tags, " "); err != nil || got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}
