package query_test

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

// A world is two repositories, a and b, and the releases cut from them.
type world struct {
	t        *testing.T
	gitDir   string
	a, b     *rig.Repo
	payloads []rig.Payload
	ix       *index.Index
}

// newWorld starts with the streams 4.1 and 4.2, each with one release.
func newWorld(t *testing.T) *world {
	w := &world{t: t, gitDir: t.TempDir()}
	w.a, w.b = w.repo("a"), w.repo("b")
	w.branch("4.1")
	w.branch("4.2")
	return w
}

func (w *world) repo(name string) *rig.Repo {
	repo := rig.NewRepo(filepath.Join(w.gitDir, "github.com/org", name))
	repo.Commit("main", "Start "+name)
	return repo
}

// branch starts a stream from the default branch, and releases its .0.
func (w *world) branch(stream string) {
	w.a.Set("release-"+stream, w.a.Tip("main"))
	w.b.Set("release-"+stream, w.b.Tip("main"))
	w.release(stream + ".0")
}

// release cuts a release from the tips of its stream's branches.
func (w *world) release(version string) *rig.Payload {
	branch := "release-" + release.StreamOf(version).String()
	w.payloads = append(w.payloads, rig.Payload{
		Version: version, Created: time.Date(2026, 1, 1+len(w.payloads), 0, 0, 0, 0, time.UTC),
		Images: []rig.Component{
			{Name: "a", Source: "https://github.com/org/a", Commit: w.a.Tip(branch)},
			{Name: "b", Source: "https://github.com/org/b", Commit: w.b.Tip(branch)},
		},
	})
	return &w.payloads[len(w.payloads)-1]
}

// patch returns a commit that keeps its authorship wherever it is merged.
func patch(subject string) rig.Object {
	return rig.Object{Author: fmt.Sprintf("author <%x@example.com>", subject), Authored: time.Unix(1700000000, 0), Message: subject + "\n"}
}

func undo(commit string) rig.Object {
	return rig.Object{Message: "Take it out\n\nThis reverts commit " + commit + ".\n"}
}

func (w *world) index() *index.Index {
	if w.ix == nil {
		w.ix = indexed.Payloads(w.t, w.gitDir, w.payloads...)
	}
	return w.ix
}

func (w *world) which(subject, in string) *query.Answer {
	w.t.Helper()
	answer, err := query.Which(w.t.Context(), w.index(), subject, query.WhichOptions{In: in})
	rig.Must(w.t, err)
	return answer
}

// expect compares the verdicts for a subject with a list such as "4.1.2, 4.2 reverted".
func (w *world) expect(subject, want string) *query.Answer {
	w.t.Helper()
	answer := w.which(subject, "")
	var got []string
	for _, v := range answer.Streams {
		if (v.Status == query.Present) != (v.First != "") {
			w.t.Errorf("%s: %s is %s, with the first release %q", subject, v.Stream, v.Status, v.First)
		}
		got = append(got, cmp.Or(v.First, v.Stream+" "+string(v.Status)))
	}
	if strings.Join(got, ", ") != want {
		w.t.Errorf("%s: got %q, want %q", subject, strings.Join(got, ", "), want)
	}
	return answer
}

func (w *world) expectIn(subject, release string, status query.Standing, take string) {
	w.t.Helper()
	got := *w.which(subject, release).In
	if want := (query.In{Release: release, Status: status, Take: take}); got.Release != release || got.Status != status || got.Take != take {
		w.t.Errorf("%s: got %+v, want %+v", subject, got, want)
	}
}
