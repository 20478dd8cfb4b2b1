package fact

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/store"
)

// The fact sets that can be searched.
var (
	NotesSet      = releaseNotes.ID
	ModulesSet    = moduleLists.ID
	AdvisoriesSet = advisories.ID
)

// noteDocuments names each note by its release and its place there, as in "4.17.3 0".
func noteDocuments(all []ReleaseNotes) (documents []fulltext.Document) {
	for _, r := range all {
		for i, note := range r.Notes {
			first := firstSentence(note.Text)
			documents = append(documents, fulltext.Document{
				ID: r.Version + " " + strconv.Itoa(i), Title: first, Body: note.Text[len(first):] + "\n" + note.Area,
			})
		}
	}
	return documents
}

// NoteOfDocument returns the note that search knows by an id.
func (r *Reader) NoteOfDocument(id string) (*Note, error) {
	version, place, _ := strings.Cut(id, " ")
	f, fileErr := releaseNotes.Derived(r.sets)
	headings, headingsErr := r.headings()
	h, isHeld := headings[version]
	if !isHeld {
		return nil, cmp.Or(fileErr, headingsErr, fmt.Errorf("%w: search holds a note that the index lacks", store.ErrDamaged))
	}
	i, _ := strconv.Atoi(place)
	note, err := notesTable.Get(f, h.first+i)
	return &note, err
}

// moduleDocuments has each module that some pinned commit depends on, by its path.
func moduleDocuments(lists []storedList) (documents []fulltext.Document) {
	seen := map[string]bool{}
	for _, list := range lists {
		for _, main := range list.mains {
			for _, m := range main.Modules {
				if !seen[m.Path] {
					seen[m.Path], documents = true, append(documents, fulltext.Document{ID: m.Path, Title: m.Path})
				}
			}
		}
	}
	return documents
}

// NewestShipped returns modules by their paths, each at the newest version that a pinned commit ships.
func (r *Reader) NewestShipped(paths []string) (modules []Module, err error) {
	f, err := moduleLists.Derived(r.sets)
	if err != nil {
		return nil, err
	}
	all, err := modulePathsTable.All(f)
	for i := 0; i < len(paths) && err == nil; i++ {
		var uses moduleUses
		uses, err = moduleUsesTable.Get(f, slices.Index(all, paths[i]))
		forms := slices.DeleteFunc(uses.forms, func(m Module) bool { return m.ShippedVersion() == "" })
		if len(forms) > 0 {
			modules = append(modules, slices.MaxFunc(forms, func(a, b Module) int { return semver.Compare(a.ShippedVersion(), b.ShippedVersion()) }))
		}
	}
	return modules, err
}

// AdvisoryOfDocument returns the advisory that search knows by an id, or nil.
func (r *Reader) AdvisoryOfDocument(id string) (*Advisory, error) {
	return advisories.Get(r.sets, factset.Key{Name: id})
}

// SearchText returns the words that an advisory is found by.
func (a *Advisory) SearchText() string {
	return a.Summary + "\n" + strings.Join(a.packageNames(), "\n")
}
