package index_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
	"github.com/reldex/reldex/testdata/sample"
)

func TestANodeWithNoCommitIsAnError(t *testing.T) {
	_, dir := whole(t)
	ix := indexed.Open(t, dir)
	changes, err := ix.Naming("OCPBUGS-101")
	rig.Must(t, err)
	inTitle := changes[0].Mentions[0].Commit
	_, _, commitErr := ix.Commit(inTitle)
	_, ownersErr := ix.Owners(inTitle)
	_, reachErr := ix.Reach(inTitle)
	_, twinsErr := ix.Twins(inTitle)
	_, excerptErr := ix.Search("leak").Excerpt(index.Found{Node: inTitle}, "")
	for i, err := range []error{commitErr, ownersErr, reachErr, twinsErr, excerptErr} {
		if !errors.Is(err, index.ErrNoHistory) {
			t.Errorf("call %d: %v", i, err)
		}
	}
}

// A server keeps one Index open for days.
func TestAnOpenIndexOutlivesTroubleWithItsFiles(t *testing.T) {
	_, dir := whole(t)
	search := func(ix *index.Index) (string, error) {
		results, err := query.Search(t.Context(), ix, "memory leak", query.SearchOptions{})
		text, _ := json.Marshal(results)
		return string(text), err
	}
	want, err := search(indexed.Open(t, dir))
	rig.Must(t, err)

	ix, data := indexed.Open(t, dir), filepath.Join(dir, "data")
	rig.Must(t, os.Rename(data, data+".away"))
	if _, err := search(ix); err == nil {
		t.Error("it answered without its files")
	}
	rig.Must(t, os.Rename(data+".away", data))
	if got, err := search(ix); got != want {
		t.Errorf("it did not recover: %v", err)
	}

	segments, err := filepath.Glob(filepath.Join(data, "search-*", "*.zap"))
	rig.Must(t, err)
	content, err := os.ReadFile(segments[0])
	rig.Must(t, err)
	for i, changed := range [][]byte{nil, content[:len(content)/2], bytes.ToUpper(content)[:len(content)], content} {
		rig.Must(t, os.WriteFile(segments[0], changed, 0o644))
		rig.Must(t, os.Chtimes(segments[0], time.Time{}, time.Unix(int64(i+1), 0))) // the system's clock is too coarse for a test
		got, err := search(ix)
		named := errors.Is(err, index.ErrDamaged) && strings.Contains(err.Error(), segments[0])
		if restored := bytes.Equal(changed, content); restored != (got == want) || restored == named {
			t.Errorf("change %d gave %v", i, err)
		}
	}
}

func TestADateAfterTheYear9999IsUnknown(t *testing.T) {
	dir, hash := t.TempDir(), git.Hash{1}
	image := index.Image{Name: "app", Source: tangled, Commit: hash.String()}
	indexed.Write(t, dir, func(w *index.Writer) error {
		commit := git.Commit{Hash: hash, CommitTime: 1 << 40, Message: "OCPBUGS-1: Mend the clock (#1)\n"}
		err := w.AddHistory(t.Context(), image.Repo(), []git.Branch{{Name: "main", Tip: hash, Default: true}},
			func(context.Context) ([]git.Commit, error) { return []git.Commit{commit}, nil })
		return errors.Join(err, addRelease(&index.Release{Summary: index.Summary{Version: "4.1.0", Form: index.FormReferences}, Images: []index.Image{image}})(w))
	})
	ix := indexed.Open(t, dir)
	which, err1 := query.Which(t.Context(), ix, "OCPBUGS-1", query.WhichOptions{})
	byCommit, err2 := query.Which(t.Context(), ix, hash.String(), query.WhichOptions{})
	found, err3 := query.Search(t.Context(), ix, "clock", query.SearchOptions{})
	state, err4 := query.Status(ix)
	text, err5 := json.Marshal([]any{which, byCommit, found, state})
	rig.Must(t, errors.Join(err1, err2, err3, err4, err5))
	if bytes.Count(text, []byte("Mend the clock")) < 3 {
		t.Errorf("the change is missing from %s", text)
	}
}

func TestAnImageWithNoSourceHasItsCommit(t *testing.T) {
	s := sample.Write(t.TempDir())
	tip := s.Network.Tip("main")
	ix := indexed.Payloads(t, s.GitDir, s.Payloads[0], rig.Payload{Version: "4.9.0", Images: []rig.Component{{Name: "stray", Commit: tip}}})
	nodes, err := ix.Commits(tip)
	rig.Must(t, err)
	reach, err := ix.Reach(nodes[0])
	rig.Must(t, err)
	if !slices.Equal(reach.In, []index.Presence{index.Absent, index.Present}) || !slices.Equal(reach.Images(1), []string{"stray"}) {
		t.Errorf("got %v and %v", reach.In, reach.Images(1))
	}
}
