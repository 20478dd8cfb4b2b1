package ingest_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

const lastDay = 4

// A publisher makes the copies of one feed. Each day brings a danger, such as a vulnerability
// or a risk, and the last day takes back that of the first.
type publisher struct {
	feed, url string // the URL's path
	files     func(t *testing.T, day int) map[string][]byte
	// dangers lists those that an index knows of, with all that tells two readings apart.
	dangers func(t *testing.T, ix *index.Index) []string
	// spoil makes a copy partial.
	spoil func(files map[string][]byte, random *rand.Rand)
}

func daysOf(day int) (days []int) {
	for d := 1; d <= day; d++ {
		if d > 1 || day < lastDay {
			days = append(days, d)
		}
	}
	return days
}

// dropOne removes one of the files whose names have some text.
func dropOne(texts ...string) func(map[string][]byte, *rand.Rand) {
	return func(files map[string][]byte, random *rand.Rand) {
		text := texts[random.IntN(len(texts))]
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return !strings.Contains(name, text) })
		if strings.HasSuffix(text, "/") { // a whole directory
			maps.DeleteFunc(files, func(name string, _ []byte) bool { return slices.Contains(names, name) })
		}
		delete(files, names[random.IntN(len(names))])
	}
}

var goPublisher = publisher{
	feed: fact.FeedGo, url: "/all.tar", spoil: dropOne("ID/GO", "ID/", "vulns.json"),
	files: func(t *testing.T, day int) map[string][]byte {
		var entries []string
		for _, d := range daysOf(day) {
			entries = append(entries, osvEntry(fmt.Sprint("GO-2025-000", d), d, ""))
		}
		files := map[string][]byte{}
		for file := range slices.Chunk(databaseOf(t, day, entries...), 2) {
			files[file[0]] = []byte(file[1])
		}
		return files
	},
	dangers: func(t *testing.T, ix *index.Index) (names []string) {
		all, err := ix.Advisories("")
		rig.Must(t, err)
		for _, a := range all {
			names = append(names, a.ID)
		}
		return names
	},
}

var risksPublisher = publisher{
	feed: fact.FeedRisks, url: "/all.tar", spoil: dropOne("blocked-edges/", "channels/", "version"),
	files: func(_ *testing.T, day int) map[string][]byte {
		files := graphData("", "Always", []string{"4.1.2", "4.1.3", "4.1.4", "4.1.5"}[:day]...)
		for _, d := range daysOf(day) {
			files[fmt.Sprint("blocked-edges/", d, ".yaml")] = fmt.Appendf(nil, "to: 4.1.1\nfrom: .*\nname: Risk%d\nmatchingRules: [{type: Always}]\n", d)
		}
		return files
	},
	dangers: func(t *testing.T, ix *index.Index) (names []string) {
		data, err := ix.GraphData()
		rig.Must(t, err)
		for i := 0; data != nil && i < len(data.Declared); i++ {
			names = append(names, data.Declared[i].Name)
		}
		return names
	},
}

func vexOf(n, day int) rig.CSAF {
	vex := kernelErratum(n, day)
	vex.ID, vex.Rows[0].Status = vex.Rows[0].CVE, "known_affected"
	return vex
}

func rowOf(d rig.CSAF) []byte {
	return fmt.Appendf(nil, "%q,%q\n", d.Path(), d.Date().Format(time.RFC3339))
}

var redHatPublisher = publisher{
	feed: fact.FeedRedHat, spoil: dropOne("vex-feed/2026", "vex-feed/", "advisories/2026/r"),
	files: func(_ *testing.T, day int) map[string][]byte {
		files := map[string][]byte{}
		for _, d := range daysOf(day) {
			// The VEX file of the third day is dated before that of the second: its row comes late.
			for dir, document := range map[string]rig.CSAF{"advisories/": kernelErratum(d, d), "vex-feed/": vexOf(d, []int{0, 1, 3, 2, 4}[d])} {
				files[dir+document.Path()] = document.JSON()
				files[dir+"changes.csv"] = append(files[dir+"changes.csv"], rowOf(document)...)
			}
		}
		if day == lastDay {
			files["advisories/deletions.csv"], files["vex-feed/deletions.csv"] = rowOf(kernelErratum(1, day)), rowOf(vexOf(1, day))
		}
		return files
	},
	dangers: func(t *testing.T, ix *index.Index) (names []string) {
		for n := 1; n <= lastDay; n++ {
			for _, id := range []string{kernelErratum(n, 1).ID, vexOf(n, 1).ID} {
				b, err := ix.Bulletin(id)
				if rig.Must(t, err); b != nil {
					names = append(names, id)
				}
			}
		}
		return names
	},
}

var notesPublisher = publisher{
	feed: fact.FeedNotes, url: "/all.tar", spoil: dropOne("modules/zstream"),
	files: func(_ *testing.T, day int) map[string][]byte {
		const assembly = "release_notes/ocp-4-7-release-notes.adoc"
		files := map[string][]byte{assembly: []byte("== Known issues\n\n* It always breaks. (OCPBUGS-9)\n")}
		for d := day; d >= 1; d-- {
			module := fmt.Sprint("modules/zstream-4-7-", d, ".adoc")
			files[assembly] = fmt.Appendf(files[assembly], "include::%s[leveloffset=+2]\n", module)
			files[module] = fmt.Appendf(nil, "= RHBA-2025:000%d - {product-title} 4.7.%[1]d update\n\nIssued: %[1]d March 2025\n", d)
			if slices.Contains(daysOf(day), d) {
				files[module] = fmt.Appendf(files[module], "\n== Known issues\n\n* It breaks. (OCPBUGS-%d)\n", d)
			}
		}
		return files
	},
	dangers: func(t *testing.T, ix *index.Index) (names []string) {
		for n := 1; n <= lastDay; n++ {
			notes, err := ix.Notes(fmt.Sprint("OCPBUGS-", n))
			if rig.Must(t, err); len(notes) > 0 {
				names = append(names, notes[0].Bugs[0])
			}
		}
		return names
	},
}

// lifeCyclePublisher brings out a stream each day, whose danger is the end of its support. The last day puts off the first's.
var lifeCyclePublisher = publisher{
	feed: fact.FeedLifeCycle, url: "/all.tar",
	spoil: func(files map[string][]byte, random *rand.Rand) {
		files["products"] = files["products"][:random.IntN(len(files["products"])-1)]
	},
	files: func(_ *testing.T, day int) map[string][]byte {
		var versions []string
		for d := 1; d <= day; d++ {
			ends := "2030-01-01"
			if slices.Contains(daysOf(day), d) {
				ends = "2025-06-01"
			}
			versions = append(versions, fmt.Sprintf(`{"name": "4.%d", "phases": [{"name": "General availability", "date": "2025-03-0%[1]dT00:00:00.000Z"},`+
				`{"name": "Maintenance support", "date": "%sT00:00:00.000Z"}]}`, d, ends))
		}
		return map[string][]byte{"products": []byte(`{"data": [{"name": "OpenShift Container Platform 4", "versions": [` + strings.Join(versions, ",") + `]}]}`)}
	},
	dangers: func(t *testing.T, ix *index.Index) (names []string) {
		cycles, err := ix.LifeCycles()
		rig.Must(t, err)
		for _, c := range cycles {
			if c.Ends.Year() == 2025 {
				names = append(names, c.Stream)
			}
		}
		return names
	},
}

func gapsIn(t *testing.T, dir string) string {
	gaps, err := indexed.Open(t, dir).FeedGaps()
	rig.Must(t, err)
	var names []string
	for _, g := range gaps {
		names = append(names, strings.TrimSpace(g.Feed+" "+g.Part))
	}
	return strings.Join(names, ", ")
}

// A feedServer serves a copy of a feed. It can cancel the run that asks for a file.
type feedServer struct {
	url       string
	mu        sync.Mutex
	files     map[string][]byte
	patience  int // requests before the run is cancelled; negative for no end
	interrupt context.CancelFunc
}

func serveFeed(t *testing.T) *feedServer {
	s := new(feedServer)
	s.url = rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		content, exists := s.files[strings.TrimPrefix(r.URL.Path, "/")]
		if s.patience--; s.patience == -1 {
			s.interrupt()
		} else if !exists {
			http.NotFound(w, r)
		} else {
			w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
		}
	}))
	return s
}

// follow runs a backfill of a feed, which is interrupted after some requests unless that is negative.
func (s *feedServer) follow(t *testing.T, dir string, feed ingest.Feed, files map[string][]byte, patience int) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.mu.Lock()
	s.files, s.patience, s.interrupt = files, patience, cancel
	s.mu.Unlock()
	feed.URL = s.url + feed.URL
	indexed.Write(t, dir, func(w *index.Writer) error {
		if _, err := ingest.Backfill(ctx, w, nil, ingest.Options{Feeds: []ingest.Feed{feed}}); ctx.Err() == nil {
			return err
		}
		return nil // it was interrupted, as planned
	})
}

// onDisk writes files with one time, which says nothing of their age.
func onDisk(t *testing.T, files map[string][]byte, modified time.Time) string {
	dir := t.TempDir()
	for name, content := range files {
		rig.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		rig.Must(t, os.Chtimes(saved(t, dir, name, content), modified, modified))
	}
	return dir
}

// deliver brings a copy to an index by one of the routes that there are.
func (p publisher) deliver(t *testing.T, s *feedServer, dir string, files map[string][]byte, random *rand.Rand, isCut bool) {
	packed, patience := tarOf(t, 1+random.IntN(28), files), -1
	if isCut {
		packed, patience = packed[:random.IntN(len(packed)-512)], random.IntN(8)
	}
	switch route := random.IntN(3); {
	case route == 0:
		files["all.tar"] = packed
		s.follow(t, dir, ingest.Feed{Name: p.feed, URL: p.url}, files, patience)
	case route == 1 || isCut:
		ingestAny(t, dir, saved(t, t.TempDir(), "copy", packed))
	default:
		ingestAny(t, dir, onDisk(t, files, time.Now().AddDate(random.IntN(5)-2, 0, 0)))
	}
}

// knownTo returns the dangers of an index, and whether it names a gap or has nothing of the feed.
func (p publisher) knownTo(t *testing.T, dir string) (dangers []string, isWary bool) {
	ix, err := index.Open(dir)
	rig.Must(t, err)
	defer ix.Close()
	gaps, err := ix.FeedGaps()
	rig.Must(t, err)
	feeds, err := ix.Feeds()
	rig.Must(t, err)
	return p.dangers(t, ix), len(gaps) > 0 || len(feeds) == 0
}

func TestNoCopyOfAFeedMakesAnAnswerSaferWithoutAGap(t *testing.T) {
	t.Parallel()
	for _, p := range []publisher{goPublisher, risksPublisher, redHatPublisher, notesPublisher, lifeCyclePublisher} {
		t.Run(p.feed, func(t *testing.T) {
			t.Parallel()
			s, fresh := serveFeed(t), map[int][]string{}
			for day := 1; day <= lastDay; day++ {
				dir := t.TempDir()
				indexed.Ingest(t, dir, "", onDisk(t, p.files(t, day), time.Now()))
				fresh[day], _ = p.knownTo(t, dir)
			}
			for seed := range uint64(12) {
				p.shuffle(t, s, seed, fresh)
			}
		})
	}
}

// shuffle gives two indexes whole, partial, stale and interrupted copies, and each other's bundles.
func (p publisher) shuffle(t *testing.T, s *feedServer, seed uint64, fresh map[int][]string) {
	random := rand.New(rand.NewPCG(seed, 25))
	dirs := []string{t.TempDir(), t.TempDir()}
	wholeDay := []int{1, 1} // the latest of which each has had a whole copy
	for _, dir := range dirs {
		indexed.Write(t, dir, func(*index.Writer) error { return nil })
	}
	for step := range 7 {
		at, day, kind := random.IntN(2), 1+random.IntN(lastDay), random.IntN(4)
		before, _ := p.knownTo(t, dirs[at])
		switch files := p.files(t, day); kind {
		case 0:
			p.deliver(t, s, dirs[at], files, random, false)
			wholeDay[at] = max(wholeDay[at], day)
		case 1:
			p.spoil(files, random)
			p.deliver(t, s, dirs[at], files, random, false)
		case 2:
			p.deliver(t, s, dirs[at], files, random, true)
		case 3:
			indexed.Write(t, dirs[at], func(w *index.Writer) error {
				bundle := index.NamedBundle{Name: "bundle", Reader: bytes.NewReader(indexed.Export(t, dirs[1-at], index.ExportOptions{}))}
				_, err := w.ImportAll(t.Context(), []index.NamedBundle{bundle}, index.ImportOptions{})
				return err
			})
			wholeDay[at] = max(wholeDay[0], wholeDay[1])
		}
		after, isWary := p.knownTo(t, dirs[at])
		has := func(dangers []string) bool {
			return !slices.ContainsFunc(dangers, func(danger string) bool { return !slices.Contains(after, danger) })
		}
		stillTrue := slices.DeleteFunc(before, func(danger string) bool { return !slices.Contains(fresh[lastDay], danger) })
		// Errata and VEX files are two parts of a feed, and each has its own date.
		isAsOfSomeDay := func(isVEX bool) bool {
			for d := wholeDay[at]; d <= lastDay; d++ {
				if has(slices.DeleteFunc(slices.Clone(fresh[d]), func(id string) bool { return strings.HasPrefix(id, "CVE") != isVEX })) {
					return true
				}
			}
			return false
		}
		if isSound := has(stillTrue) && isAsOfSomeDay(true) && isAsOfSomeDay(false); !isSound && !isWary {
			t.Fatalf("seed %d, step %d (kind %d, day %d): with no gap, %v became %v", seed, step, kind, day, stillTrue, after)
		}
	}
	for _, dir := range dirs {
		p.deliver(t, s, dir, p.files(t, lastDay), random, false)
		if got, isWary := p.knownTo(t, dir); isWary || !slices.Equal(got, fresh[lastDay]) {
			t.Fatalf("seed %d: after a good run it has %v and the gaps %q, where a fresh index has %v", seed, got, gapsIn(t, dir), fresh[lastDay])
		}
	}
}
