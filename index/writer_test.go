package index_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
	"github.com/reldex/reldex/testdata/sample"
)

// half returns the sample, and an index of its first releases with the history
// that there was then.
func half(t *testing.T) (s *sample.Sample, dir string) {
	s, dir = sample.Write(t.TempDir()), t.TempDir()
	early := sample.Write(t.TempDir())
	for _, repo := range []*rig.Repo{early.Network, early.Storage, early.Console} {
		for _, branch := range []string{"main", "release-4.1", "release-4.2", "release-4.3"} {
			rig.Must(t, os.Remove(filepath.Join(repo.Dir, "refs/heads", branch)))
		}
	}
	early.Network.Set("main", s.Payloads[2].Images[2].Commit)
	early.Storage.Set("main", s.Payloads[2].Images[4].Commit)
	early.Console.Set("main", s.Payloads[2].Images[0].Commit)
	indexed.Ingest(t, dir, early.GitDir, filepath.Join(s.ReleaseDir, "4.1.0"), filepath.Join(s.ReleaseDir, "4.2.0"))
	return s, dir
}

func whole(t *testing.T) (s *sample.Sample, dir string) {
	s, dir = sample.Write(t.TempDir()), t.TempDir()
	indexed.Ingest(t, dir, s.GitDir, s.ReleaseDir)
	return s, dir
}

func copyOf(t *testing.T, dir string) string {
	to := filepath.Join(t.TempDir(), "copy")
	rig.Must(t, os.CopyFS(to, os.DirFS(dir)))
	return to
}

func filesOf(t *testing.T, dir string) (files []string) {
	rig.Must(t, filepath.WalkDir(filepath.Join(dir, "data"), func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	}))
	return append(files, filepath.Join(dir, "CURRENT"))
}

// TestEveryStepCanFail fails the disk from each step on. What is on disk then is
// also what a kill at that step leaves, as nothing can be cleared away either.
func TestEveryStepCanFail(t *testing.T) {
	s, start := half(t)
	_, clean := whole(t)
	before, after := indexed.MustAnswer(t, start), indexed.MustAnswer(t, clean)
	outcomes := map[string]int{}
	breakEachStep(t, start, 30, func(w *index.Writer) error {
		_, err := ingest.Sources(t.Context(), w, []string{s.ReleaseDir}, ingest.Options{Offline: true, GitDir: s.GitDir})
		return err
	}, func(dir string, failure error) {
		switch answers := indexed.MustAnswer(t, dir); {
		case answers == before && failure != nil:
			outcomes["old"]++
		case answers == after:
			outcomes["new"]++
		default:
			t.Fatalf("%v left answers that are neither the old nor the new", failure)
		}
		indexed.Ingest(t, dir, s.GitDir, s.ReleaseDir)
		if indexed.MustAnswer(t, dir) != after {
			t.Fatalf("after %v, a second run does not give a clean run's answers", failure)
		}
		if ix := indexed.Open(t, dir); sizeOf(t, dir) != ix.Stats().Bytes {
			t.Errorf("%v left files behind", failure)
		}
	})
	t.Log(outcomes)
	if outcomes["old"] < 20 || outcomes["new"] < 2 {
		t.Errorf("too few steps were broken: %v", outcomes)
	}
}

func sizeOf(t *testing.T, dir string) (size int64) {
	files := filesOf(t, dir)
	for _, file := range files[:len(files)-1] {
		info, err := os.Stat(file)
		rig.Must(t, err)
		size += info.Size()
	}
	return size
}

func TestReadersSeeWholeGenerations(t *testing.T) {
	s, dir := whole(t)
	with := indexed.MustAnswer(t, dir)
	remove := func(w *index.Writer) error {
		_, err := w.Remove(func(s index.Summary) bool { return s.Version != "4.1.0" && s.Version != "4.2.0" })
		return err
	}
	indexed.Write(t, dir, remove)
	without := indexed.MustAnswer(t, dir)

	ctx, stop := context.WithCancel(t.Context())
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			for ctx.Err() == nil {
				if answers, err := indexed.Answers(t.Context(), dir); err != nil || !slices.Contains([]string{with, without}, answers) {
					t.Errorf("a reader saw a mixture, or failed: %v", err)
					return
				}
			}
		})
	}
	for range 8 {
		indexed.Ingest(t, dir, s.GitDir, s.ReleaseDir)
		indexed.Write(t, dir, remove)
		indexed.Write(t, dir, func(w *index.Writer) error {
			_, err := w.Reindex(t.Context(), index.ReindexOptions{})
			return err
		})
	}
	stop()
	readers.Wait()
}

func TestAnOpenIndexOutlivesItsGeneration(t *testing.T) {
	_, dir := whole(t)
	old, err := index.Open(dir)
	rig.Must(t, err)
	size := sizeOf(t, dir)
	indexed.Write(t, dir, func(w *index.Writer) error {
		_, err := w.Remove(func(index.Summary) bool { return true })
		return err
	})
	if changes, err := old.Naming("OCPBUGS-101"); err != nil || len(changes) != 1 || !old.Replaced() {
		t.Errorf("the old generation gives %v, %v; replaced: %v", changes, err, old.Replaced())
	}
	rig.Must(t, old.Close())
	indexed.Write(t, dir, func(*index.Writer) error { return nil })
	if left := filesOf(t, dir); len(left) != 2 || sizeOf(t, dir) >= size/4 {
		t.Errorf("the space was not given back: %v", left)
	}
}

func TestASecondWriterIsToldWhoHoldsTheIndex(t *testing.T) {
	dir := t.TempDir()
	first, err := index.OpenWriter(t.Context(), dir, index.WriterOptions{})
	rig.Must(t, err)
	_, err = index.OpenWriter(t.Context(), dir, index.WriterOptions{Wait: -1})
	if !errors.Is(err, index.ErrLocked) || !strings.Contains(err.Error(), "process ") {
		t.Errorf("got %v", err)
	}
	rig.Must(t, first.Close())
	indexed.Write(t, dir, func(*index.Writer) error { return nil })
}

func TestANewIndexLeavesForeignFilesAlone(t *testing.T) {
	for _, name := range []string{"data/thesis.txt", "data/catalog-2025.csv", "tmp/thesis.txt", "tmp", "holder", "CURRENT.next"} {
		dir := t.TempDir()
		precious := filepath.Join(dir, name)
		rig.Must(t, os.MkdirAll(filepath.Dir(precious), 0o755))
		rig.Must(t, os.WriteFile(precious, []byte("mine"), 0o644))
		if _, err := index.OpenWriter(t.Context(), dir, index.WriterOptions{}); err == nil || !strings.Contains(err.Error(), "name another directory") {
			t.Errorf("over somebody's %s: %v", name, err)
		}
		if content, err := os.ReadFile(precious); string(content) != "mine" {
			t.Errorf("%s has %q, %v", name, content, err)
		}
	}
}

func TestAWriterRemovesOnlyItsOwnFiles(t *testing.T) {
	s, dir := half(t)
	precious := filepath.Join(dir, "data", "catalog-2025.csv")
	rig.Must(t, os.WriteFile(precious, nil, 0o644))
	indexed.Ingest(t, dir, s.GitDir, s.ReleaseDir)
	if _, err := os.Stat(precious); err != nil {
		t.Error(err)
	}
}

func TestOtherRulesAreAppliedAtTheNextPublish(t *testing.T) {
	s, dir := half(t)
	w, err := index.OpenWriter(t.Context(), dir, index.WriterOptions{})
	rig.Must(t, err)
	rig.Must(t, errors.Join(w.WithRules(0), w.Close()))
	if !indexed.Open(t, dir).Stats().Outdated {
		t.Error("the index does not say that it is outdated")
	}
	indexed.Ingest(t, dir, s.GitDir, s.ReleaseDir)
	if indexed.Open(t, dir).Stats().Outdated {
		t.Error("publishing did not apply the rules")
	}
}

func TestRewrittenHistoryStays(t *testing.T) {
	s, dir := whole(t)
	before := indexed.MustAnswer(t, dir)
	unreleased := s.Console.Tip("release-4.3")
	rewritten := s.Console.Set("release-4.3", s.Console.Write(rig.Object{Message: "Start over\n"}))
	rig.Must(t, os.Remove(filepath.Join(s.Console.Dir, "refs/heads/release-4.1")))
	payload := rig.Payload{Version: "4.9.0", Images: []rig.Component{{Name: "console", Source: s.Payloads[0].Images[0].Source, Commit: rewritten}}}
	indexed.Ingest(t, dir, s.GitDir, payload.WriteDir(t.TempDir()))
	indexed.Write(t, dir, func(w *index.Writer) error {
		_, err := w.Remove(func(s index.Summary) bool { return s.Version == payload.Version })
		return err
	})
	if nodes, err := indexed.Open(t, dir).Commits(unreleased); len(nodes) != 1 || indexed.MustAnswer(t, dir) != before {
		t.Errorf("history was lost: %v, %v", nodes, err)
	}
}

// breakEachStep runs work on copies of an index, with the disk failing from each
// step on, and then looks at what is left.
func breakEachStep(t *testing.T, start string, atLeast int32, work func(*index.Writer) error, look func(dir string, failure error)) {
	for failAt := int32(1); ; failAt++ {
		dir := copyOf(t, start)
		var steps atomic.Int32
		w, err := index.OpenWriter(t.Context(), dir, index.Breakable(func(string) error {
			if steps.Add(1) >= failAt {
				return syscall.ENOSPC
			}
			return nil
		}))
		rig.Must(t, err)
		err = work(w)
		rig.Must(t, w.Close())
		if err != nil && !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("step %d: the error does not name the cause: %v", failAt, err)
		}
		look(dir, err)
		if steps.Load() < failAt {
			if failAt < atLeast {
				t.Errorf("only %d steps were broken", failAt)
			}
			return
		}
	}
}

func addRelease(r *index.Release) func(*index.Writer) error {
	return func(w *index.Writer) error {
		_, err := w.AddRelease(r)
		return err
	}
}

func TestANewCommitDoesNotRewriteHistory(t *testing.T) {
	s, dir := whole(t)
	commitFiles := func() []string {
		files, err := filepath.Glob(filepath.Join(dir, "data", "commits-*"))
		rig.Must(t, err)
		return files
	}
	first, clean := commitFiles(), t.TempDir()
	for i, branch := range []string{"main", "release-4.2", "main", "release-4.1"} {
		tip := s.Network.Set(branch, s.Network.Write(rig.Object{Message: fmt.Sprintf("OCPBUGS-%d: Mend more\n", 700+i), Parents: []string{s.Network.Tip(branch)}}))
		payload := rig.Payload{Version: fmt.Sprint("4.9.", i), Images: []rig.Component{{Name: "network", Source: "https://" + networkRepo, Commit: tip}}}
		indexed.Ingest(t, dir, s.GitDir, payload.WriteDir(filepath.Join(s.ReleaseDir, payload.Version)))
		added := slices.DeleteFunc(commitFiles(), func(file string) bool { return slices.Contains(first, file) })
		if len(commitFiles()) != len(first)+1 || len(added) != 1 {
			t.Fatalf("the files were %v, and are %v", first, commitFiles())
		}
	}
	indexed.Ingest(t, clean, s.GitDir, s.ReleaseDir)
	indexed.Open(t, dir)
	if indexed.MustAnswer(t, dir) != indexed.MustAnswer(t, clean) || factsOf(t, dir) != factsOf(t, clean) {
		t.Error("the files that commits lie in show in the answers")
	}
}
