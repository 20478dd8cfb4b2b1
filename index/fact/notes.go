package fact

import (
	"cmp"
	"slices"
	"time"

	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/wire"
	"github.com/reldex/reldex/index/release"
)

// ReleaseNotes is what Red Hat's release notes say of one release, which need not be in the index.
type ReleaseNotes struct {
	Version string
	Erratum string    // such as RHSA-2025:3301, if its heading names one
	Issued  time.Time // zero if the notes do not say
	Notes   []Note
	// Edition dates the copy that this was read from, by the newest release that it tells of.
	Edition time.Time

	revision int // orders the readings of one edition
}

// Note is one item of a release's notes: a fixed bug, or a known issue.
type Note struct {
	Release string   // a version
	Known   bool     // it is a known issue of the release, and so not fixed there
	Bugs    []string // the ids that it ends in, if any
	Area    string   // the heading that it stands under, such as "Networking", if any
	Text    string   // without those ids
}

var releaseNotes = factset.Declare(factset.Set[ReleaseNotes]{
	ID:     factset.ID{Name: "release-notes", Version: 1, Owner: factset.OfIndex},
	Fields: releaseNotesFields,
	Key:    func(r *ReleaseNotes) factset.Key { return factset.Key{Name: r.Version} },
	Prefer: func(a, b *ReleaseNotes) int {
		return cmp.Or(Believable(a.Edition).Compare(Believable(b.Edition)), cmp.Compare(a.revision, b.revision))
	},
	PerBlock: 1,
	Feed:     FeedNotes,
	Names: func(r *ReleaseNotes) []string {
		return slices.DeleteFunc([]string{r.Version, r.Erratum}, func(name string) bool { return name == "" })
	},
	Derive:    deriveNotes,
	Documents: noteDocuments,
	Rules:     1,
})

func releaseNotesFields(c *wire.Codec, r *ReleaseNotes) {
	wire.String(c, &r.Version)
	wire.Time(c, &r.Edition)
	wire.Int(c, &r.revision)
	wire.String(c, &r.Erratum)
	wire.Time(c, &r.Issued)
	wire.List(c, &r.Notes, noteFields)
}

func noteFields(c *wire.Codec, n *Note) {
	wire.String(c, &n.Release)
	wire.Bool(c, &n.Known)
	wire.Strings(c, &n.Bugs)
	wire.String(c, &n.Area)
	wire.String(c, &n.Text)
}

// StagedReleaseNotes returns the notes of a stream's releases as the next publish would have them.
func (w *Writer) StagedReleaseNotes(stream release.Stream) ([]ReleaseNotes, error) {
	all, err := releaseNotes.AllStaged(w.stage)
	return slices.DeleteFunc(all, func(r ReleaseNotes) bool { return release.StreamOf(r.Version) != stream }), err
}

// AddReleaseNotes stages the notes of some releases, and counts those that say something new.
// They replace what is held, unless that is of a later edition. A release whose
// notes a new edition only repeats keeps its record, so that deltas stay small.
func (w *Writer) AddReleaseNotes(all ...ReleaseNotes) (changed int, err error) {
	var news []ReleaseNotes
	for _, r := range all {
		held, err := releaseNotes.Staged(w.stage, releaseNotes.Key(&r))
		if err != nil {
			return 0, err
		}
		if held != nil {
			r.revision = held.revision + 1
		}
		if held == nil || !r.repeats(held) {
			news = append(news, r)
		}
	}
	return releaseNotes.Add(w.stage, news...)
}

func (r ReleaseNotes) repeats(held *ReleaseNotes) bool {
	if held.Edition.IsZero() && !r.Edition.IsZero() {
		return false // it came from a partial copy, and must no longer yield to an old one
	}
	r.Edition, r.revision = held.Edition, held.revision
	return releaseNotes.Encode(&r) == releaseNotes.Encode(held)
}

// HasNotes reports whether any release notes were ingested.
func (r *Reader) HasNotes() bool { return r.sets[releaseNotes.ID] != nil }

// ReleaseNotes returns the notes of the release that has some version or erratum, or nil.
func (r *Reader) ReleaseNotes(versionOrErratum string) (*ReleaseNotes, error) {
	found, err := releaseNotes.Find(r.sets, versionOrErratum)
	for i, notes := range found {
		if notes.Version == versionOrErratum || notes.Erratum == versionOrErratum {
			return &found[i], nil
		}
	}
	return nil, err
}
