package fact

import (
	"maps"
	"slices"

	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
	"github.com/reldex/reldex/index/release"
)

// A stream's first release has hundreds of notes. These derived tables give one of them, or
// its erratum, without the rest.
var (
	notesTable    = store.Table[Note]{Name: "notes", PerBlock: 16, Fields: noteFields}
	headingsTable = store.Table[heading]{Name: "headings", PerBlock: 1024, Fields: headingFields}
)

const notedBugsLookup store.Lookup = "bugs" // into notesTable

// A heading is a release of the notes. Its own are in notesTable from first on.
type heading struct {
	version, erratum string
	first            int
}

func headingFields(c *wire.Codec, h *heading) {
	wire.String(c, &h.version)
	wire.String(c, &h.erratum)
	wire.Int(c, &h.first)
}

func deriveNotes(all []ReleaseNotes, into *store.Draft) {
	var headings []heading
	var notes []Note
	var bugs []store.Pair
	for _, r := range all {
		headings, notes = append(headings, heading{r.Version, r.Erratum, len(notes)}), append(notes, r.Notes...)
	}
	for i, note := range notes {
		for _, bug := range note.Bugs {
			bugs = append(bugs, store.NewPair(store.Key(bug), i))
		}
	}
	headingsTable.Put(into, headings...)
	notesTable.Put(into, notes...)
	notedBugsLookup.Put(into, bugs)
}

func (r *Reader) readHeadings() (map[string]heading, error) {
	f, err := releaseNotes.Derived(r.sets)
	if f == nil {
		return nil, err
	}
	all, err := headingsTable.All(f)
	byVersion := make(map[string]heading, len(all))
	for _, h := range all {
		byVersion[h.version] = h
	}
	return byVersion, err
}

// NotedErratum reads only the Erratum of a version's [ReleaseNotes], which is far quicker.
func (r *Reader) NotedErratum(version string) (string, error) {
	headings, err := r.headings()
	return headings[version].erratum, err
}

// LastNoted returns the last version that the notes of each stream tell of, oldest stream first.
func (r *Reader) LastNoted() (versions []string, err error) {
	headings, err := r.headings()
	last := map[release.Stream]string{}
	for version := range headings {
		if held := last[release.StreamOf(version)]; held == "" || release.CompareVersions(version, held) > 0 {
			last[release.StreamOf(version)] = version
		}
	}
	return slices.SortedFunc(maps.Values(last), release.CompareVersions), err
}

// Notes returns the notes that end in a bug's id, oldest release first.
func (r *Reader) Notes(bug string) (notes []Note, err error) {
	f, err := releaseNotes.Derived(r.sets)
	if f == nil {
		return nil, err
	}
	candidates, err := notedBugsLookup.Find(f, store.Key(bug))
	for _, i := range candidates {
		note, err := notesTable.Get(f, i)
		if err != nil {
			return nil, err
		}
		if slices.Contains(note.Bugs, bug) {
			notes = append(notes, note)
		}
	}
	slices.SortStableFunc(notes, func(a, b Note) int { return release.CompareVersions(a.Release, b.Release) })
	return notes, err
}
