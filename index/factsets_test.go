package index_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

const networkRepo = "github.com/example/network-operator"

func addRemarks(w *index.Writer) error {
	return errors.Join(
		w.AddRemarks(index.IndexRemarks, index.Remark{Name: "a", Text: "red fox", Day: 2}, index.Remark{Name: "b", Text: "red hen"}, index.Remark{Name: "c"}),
		w.AddRemarks(index.RepoRemarks, index.Remark{Owner: networkRepo, Name: "a", Text: "busy"}),
		w.AddRemarks(index.ReleaseRemarks, index.Remark{Owner: "4.1.0", Text: "first"}, index.Remark{Owner: "4.2.0", Text: "second"}),
	)
}

const allRemarks = "red fox,red hen,,busy,first,second; red: a b; b: red hen"

// remarksIn reads the remarks in each way that there is.
func remarksIn(dir string) (string, error) {
	ix, err := index.Open(dir)
	if err != nil {
		return "", err
	}
	defer ix.Close()
	var texts, red []string
	for _, set := range []*factset.Set[index.Remark]{index.IndexRemarks, index.RepoRemarks, index.ReleaseRemarks} {
		all, err := set.All(ix.Facts())
		if err != nil {
			return "", err
		}
		for _, r := range all {
			texts = append(texts, r.Text)
		}
	}
	found, findErr := index.IndexRemarks.Find(ix.Facts(), "red")
	for _, r := range found {
		red = append(red, r.Name)
	}
	b, getErr := index.IndexRemarks.Get(ix.Facts(), factset.Key{Name: "b"})
	b = cmp.Or(b, &index.Remark{})
	return fmt.Sprintf("%s; red: %s; b: %s", strings.Join(texts, ","), strings.Join(red, " "), b.Text), errors.Join(findErr, getErr)
}

func wantRemarks(t *testing.T, dir, want string) {
	t.Helper()
	if got, err := remarksIn(dir); got != want || err != nil {
		t.Errorf("the remarks are %q, %v; want %q", got, err, want)
	}
	if faults, err := index.Check(t.Context(), dir); len(faults) > 0 || err != nil {
		t.Error(faults, err)
	}
}

func remarked(t *testing.T) (dir string) {
	_, dir = half(t)
	indexed.Write(t, dir, addRemarks)
	return dir
}

func TestFactsMergeInAnyOrder(t *testing.T) {
	versions := []index.Remark{{Name: "b", Text: "red old", Day: 1}, {Name: "b", Text: "new", Day: 3}, {Name: "b", Text: "net", Day: 3}}
	for range versions {
		dir := t.TempDir()
		versions = append(versions[1:], versions[0])
		for _, remark := range versions {
			indexed.Write(t, dir, func(w *index.Writer) error { return w.AddRemarks(index.IndexRemarks, remark) })
		}
		wantRemarks(t, dir, "new; red: ; b: new")

		ix := indexed.Open(t, dir)
		indexed.Write(t, dir, func(w *index.Writer) error {
			if staged, err := w.StagedRemark("b"); err != nil || staged.Text != "new" {
				t.Errorf("the writer has %v, %v", staged, err)
			}
			return w.AddRemarks(index.IndexRemarks, versions...)
		})
		if ix.Replaced() {
			t.Error("known facts made a new generation")
		}
	}
}

func TestFactsArePublishedWholeOrNotAtAll(t *testing.T) {
	_, start := half(t)
	before, err := remarksIn(start)
	rig.Must(t, err)
	breakEachStep(t, start, 10, func(w *index.Writer) error { return errors.Join(addRemarks(w), w.Publish(t.Context())) }, func(dir string, failure error) {
		if got, err := remarksIn(dir); got != before || err != nil || failure == nil {
			wantRemarks(t, dir, allRemarks)
		}
		indexed.Write(t, dir, addRemarks)
		wantRemarks(t, dir, allRemarks)
	})
}

func TestDamagedFactsAreNamedAndMended(t *testing.T) {
	_, clean := half(t)
	ofOtherSets, remedies := filesOf(t, clean), map[bool]int{}
	indexed.Write(t, clean, addRemarks)
	for _, file := range filesOf(t, clean) {
		if slices.Contains(ofOtherSets, file) {
			continue
		}
		name := filepath.Base(file)
		if kind := store.KindOf(name); kind != "facts" && kind != "lookups" {
			continue
		}
		content, err := os.ReadFile(file)
		rig.Must(t, err)
		dir := copyOf(t, clean)
		for _, damaged := range damages(content, 61) {
			rig.Must(t, os.WriteFile(filepath.Join(dir, "data", name), damaged, 0o644))
			got, err := remarksIn(dir)
			if named := errors.Is(err, index.ErrDamaged) && strings.Contains(err.Error(), name); !named && got != allRemarks {
				t.Fatalf("%s: %q, %v", name, got, err)
			}
		}
		faults, err := index.Check(t.Context(), dir)
		if err != nil || len(faults) != 1 || !strings.Contains(faults[0].Subject, "remarks") {
			t.Fatalf("%s: %v, %v", name, faults, err)
		}
		remedies[faults[0].Derived]++
		indexed.Write(t, dir, func(w *index.Writer) error {
			_, err := w.Reindex(t.Context(), index.ReindexOptions{DiscardDamaged: !faults[0].Derived})
			if faults[0].Derived {
				return err
			}
			return errors.Join(err, addRemarks(w))
		})
		wantRemarks(t, dir, allRemarks)
	}
	if remedies[true] != 3 || remedies[false] != 3 {
		t.Errorf("each set has two files, with a remedy each: %v", remedies)
	}
}

func TestFactsGoWithTheirOwners(t *testing.T) {
	dir := remarked(t)
	remove := func(version string) {
		indexed.Write(t, dir, func(w *index.Writer) error {
			_, err := w.Remove(func(s index.Summary) bool { return s.Version == version })
			return err
		})
	}
	versions, err := release.ParseVersions("4.2")
	rig.Must(t, err)
	narrowed := t.TempDir()
	mustImport(t, narrowed, indexed.Export(t, dir, index.ExportOptions{Versions: versions}))
	remove("4.1.0")
	for _, dir := range []string{dir, narrowed} {
		wantRemarks(t, dir, "red fox,red hen,,busy,second; red: a b; b: red hen")
	}
	remove("4.2.0")
	wantRemarks(t, dir, "red fox,red hen,; red: a b; b: red hen")
	state, err := query.Status(indexed.Open(t, dir))
	rig.Must(t, err)
	if want := []index.FactSet{{Name: "index remarks", Version: 1, Records: 3}}; !slices.Equal(state.Facts, want) {
		t.Errorf("the status has %v", state.Facts)
	}
}

// remarkBundles returns a whole bundle, and two deltas that each change one remark.
func remarkBundles(t *testing.T) (bundles [][]byte, want string) {
	source := remarked(t)
	bundles = append(bundles, indexed.Export(t, source, index.ExportOptions{}))
	for _, remark := range []index.Remark{{Name: "b", Text: "blue hen", Day: 5}, {Name: "c", Text: "red cow", Day: 5}} {
		indexed.Write(t, source, func(w *index.Writer) error { return w.AddRemarks(index.IndexRemarks, remark) })
		bundles = append(bundles, indexed.Export(t, source, since(bundles[len(bundles)-1])))
	}
	return bundles, "red fox,blue hen,red cow,busy,first,second; red: a c; b: blue hen"
}

func TestFactsCrossInBundlesAndDeltas(t *testing.T) {
	bundles, want := remarkBundles(t)
	dir := t.TempDir()
	mustImport(t, dir, bundles[0])
	wantRemarks(t, dir, allRemarks)
	if _, err := importInto(t, dir, bundles[2]); !errors.Is(err, index.ErrNoBase) {
		t.Errorf("a delta after a skipped one: %v", err)
	}
	for _, delta := range bundles[1:] {
		if imported := mustImport(t, dir, delta); imported.Facts != 1 || imported.Releases+imported.Commits != 0 {
			t.Errorf("a delta has more than what is new: %+v", imported)
		}
	}
	mustImport(t, dir, bundles[0])
	wantRemarks(t, dir, want)
}

func TestALargeSetCrossesInSmallDeltas(t *testing.T) {
	source, dir := t.TempDir(), t.TempDir()
	var bundles [][]byte
	var o index.ExportOptions
	// The set becomes large with the second step. The last two add a record, and replace one.
	for day, names := range [][2]int{{0, 900}, {900, 20_000}, {20_000, 20_001}, {7, 8}} {
		var remarks []index.Remark
		for name := names[0]; name < names[1]; name++ {
			remarks = append(remarks, index.Remark{Name: fmt.Sprint(name), Day: day})
		}
		indexed.Write(t, source, func(w *index.Writer) error { return w.AddRemarks(index.IndexRemarks, remarks...) })
		bundles = append(bundles, indexed.Export(t, source, o))
		o = since(bundles[day])
	}
	mustImport(t, dir, bundles[0])
	if imported := mustImport(t, dir, bundles[1]); imported.Facts != 19_100 {
		t.Errorf("the delta in which the set became large has %d records", imported.Facts)
	}
	if _, err := importInto(t, dir, bundles[3]); !errors.Is(err, index.ErrNoBase) {
		t.Errorf("a delta after a skipped one: %v", err)
	}
	for _, delta := range bundles[2:] {
		if imported := mustImport(t, dir, delta); imported.Facts > 1000 || len(delta) > 5000 {
			t.Errorf("a delta of one record has %d bytes: %+v", len(delta), imported)
		}
	}
	whole, other := indexed.Export(t, source, index.ExportOptions{}), t.TempDir()
	if !bytes.Equal(indexed.Export(t, dir, index.ExportOptions{}), whole) {
		t.Error("the deltas do not add up to the whole")
	}
	mustImport(t, other, whole)
	if _, err := importInto(t, other, bundles[3]); err != nil {
		t.Errorf("a base that came another way is not accepted: %v", err)
	}
}

func TestAnUnknownFactSetIsKeptAndReported(t *testing.T) {
	bundles, want := remarkBundles(t)
	dir, further := t.TempDir(), t.TempDir()
	var passedOn []byte
	index.AsAnOlderVersion(func() {
		for _, bundle := range bundles {
			mustImport(t, dir, bundle)
		}
		indexed.Write(t, dir, func(w *index.Writer) error {
			_, err := w.Reindex(t.Context(), index.ReindexOptions{})
			return err
		})
		unmerged := index.FactSet{Name: "index remarks", Version: 1, Records: 5, Unknown: true}
		if sets := indexed.Open(t, dir).FactSets(); !slices.Contains(sets, unmerged) {
			t.Errorf("it reports %v", sets)
		}
		passedOn = indexed.Export(t, dir, index.ExportOptions{})
	})
	mustImport(t, further, passedOn)
	wantRemarks(t, further, want)
	wantRemarks(t, dir, want)
	indexed.Write(t, dir, func(*index.Writer) error { return nil })
	if !bytes.Equal(indexed.Export(t, dir, index.ExportOptions{}), indexed.Export(t, further, index.ExportOptions{})) {
		t.Error("the first write by a version that knows the set did not merge it")
	}
}

func TestTheCheckDerivesEveryTableAgain(t *testing.T) {
	clean := remarked(t)
	for kind, tables := range map[string]string{
		"catalog": "issues overview pins keep summaries", "changes": "hashes names shape basis changes runs",
		"pins": "digests outline", "lookups": "keys names",
	} {
		for table := range strings.FieldsSeq(tables) {
			dir := copyOf(t, clean)
			indexed.Write(t, dir, func(w *index.Writer) error { return w.EmptyTable(kind, table) })
			faults, err := index.Check(t.Context(), dir)
			if err != nil || len(faults) != 1 || !faults[0].Derived || !strings.Contains(faults[0].Problem, "table "+table) {
				t.Errorf("with %s of %s empty: %v, %v", table, kind, faults, err)
			}
		}
	}
}
