package index_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

// damages yields a file's content with one bit flipped, at every step-th byte
// and at each of the first few, and then cut short at several lengths.
func damages(content []byte, step int) (all [][]byte) {
	for at := range content {
		if at%step == 0 || at < 40 {
			flipped := slices.Clone(content)
			flipped[at] ^= 1 << (at / step % 8)
			all = append(all, flipped)
		}
	}
	for _, size := range []int{0, 1, len(content) / 3, len(content) / 2, len(content) - 33, len(content) - 1} {
		all = append(all, content[:size])
	}
	return all
}

func TestDamageNeverGivesAWrongAnswer(t *testing.T) {
	_, dir := whole(t)
	want := indexed.MustAnswer(t, dir)
	outcomes := map[string]int{}
	for _, file := range filesOf(t, dir) {
		content, err := os.ReadFile(file)
		rig.Must(t, err)
		step := 61
		if filepath.Base(file) == "root.bolt" { // bleve's own file is 64 KB, nearly all of it zeros
			step = 1021
		}
		for i, damaged := range damages(content, step) {
			rig.Must(t, os.WriteFile(file, damaged, 0o644))
			switch got, err := indexed.Answers(t.Context(), dir); {
			case err == nil && got == want:
				outcomes["same answers"]++
			case errors.Is(err, index.ErrDamaged) && strings.Contains(err.Error(), filepath.Base(file)), errors.Is(err, index.ErrTooNew):
				outcomes["named"]++
			default:
				t.Fatalf("%s, damage %d: %v, with other answers", file, i, err)
			}
			if i%10 == 0 {
				if faults, err := index.Check(t.Context(), dir); len(faults) == 0 && !errors.Is(err, index.ErrTooNew) {
					t.Fatalf("%s, damage %d: the check finds nothing: %v", file, i, err)
				}
			}
		}
		rig.Must(t, os.WriteFile(file, content, 0o644))
	}
	t.Log(outcomes)
}

func TestEachFaultsRemedyWorks(t *testing.T) {
	s, clean := whole(t)
	want := indexed.MustAnswer(t, clean)
	remedies := map[bool]int{}
	files := filesOf(t, clean)
	for _, file := range files[:len(files)-1] {
		content, err := os.ReadFile(file)
		rig.Must(t, err)
		all := damages(content, 1500)
		for _, damaged := range append(all[40:len(all)-5], nil) {
			dir := copyOf(t, clean)
			path := filepath.Join(dir, strings.TrimPrefix(file, clean))
			if rig.Must(t, os.WriteFile(path, damaged, 0o644)); damaged == nil {
				rig.Must(t, os.Remove(path))
			}
			faults, err := index.Check(t.Context(), dir)
			if err != nil || len(faults) != 1 {
				t.Fatalf("%s: %v, %v", file, faults, err)
			}
			indexed.Write(t, dir, func(w *index.Writer) error {
				_, err := w.Reindex(t.Context(), index.ReindexOptions{DiscardDamaged: !faults[0].Derived})
				return err
			})
			if remedies[faults[0].Derived]++; !faults[0].Derived {
				indexed.Ingest(t, dir, s.GitDir, s.ReleaseDir)
			}
			if indexed.Open(t, dir); indexed.MustAnswer(t, dir) != want {
				t.Errorf("%s: the remedy did not mend it", faults[0])
			}
		}
	}
	if remedies[true] == 0 || remedies[false] == 0 {
		t.Errorf("both remedies should have been tried: %v", remedies)
	}
}

func TestADamagedBundleChangesNothing(t *testing.T) {
	_, source := whole(t)
	_, dir := half(t)
	before := indexed.MustAnswer(t, dir)
	all := damages(indexed.Export(t, source, index.ExportOptions{}), 3)
	indexed.Write(t, dir, func(w *index.Writer) error {
		for i, damaged := range all {
			if _, err := w.ImportAll(t.Context(), oneBundle(bytes.NewReader(damaged)), index.ImportOptions{}); !errors.Is(err, index.ErrBadBundle) && !errors.Is(err, index.ErrTooNew) {
				t.Fatalf("damage %d: %v", i, err)
			}
		}
		return nil
	})
	if t.Log(len(all), "refused"); indexed.MustAnswer(t, dir) != before {
		t.Error("the index changed")
	}
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	_, dir := whole(t)
	bundle := bytes.Replace(indexed.Export(t, dir, index.ExportOptions{}), []byte("format 2\n"), []byte("format 3\n"), 1)
	if _, err := importInto(t, dir, bundle); !errors.Is(err, index.ErrTooNew) {
		t.Errorf("import: %v", err)
	}
	rig.Must(t, os.WriteFile(filepath.Join(dir, "CURRENT"), []byte("reldex index format 4\nanything"), 0o644))
	files := filesOf(t, dir)
	_, reading := index.Open(dir)
	_, writing := index.OpenWriter(t.Context(), dir, index.WriterOptions{})
	if !errors.Is(reading, index.ErrTooNew) || !errors.Is(writing, index.ErrTooNew) || !slices.Equal(files, filesOf(t, dir)) {
		t.Errorf("reading: %v; writing: %v", reading, writing)
	}
}
