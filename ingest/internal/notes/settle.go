package notes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/fact"
)

// settle gives each section its release. A heading is believed if its version is of
// the file's stream, and no other heading has it. Otherwise the release that has
// the heading's erratum decides, or else the section's own text.
func settle(sections []*section, stream string, releaseOf func(erratum string) string) (releases []fact.ReleaseNotes, skipped []string) {
	headings := map[string]int{}
	for _, s := range sections[1:] {
		headings[s.version]++
	}
	isOurs := func(version string) bool { return strings.HasPrefix(version, stream+".") }
	for _, s := range sections {
		stated := slices.Compact(slices.DeleteFunc(s.inText, func(version string) bool { return !isOurs(version) }))
		version := ""
		switch {
		case s.heading == "", isOurs(s.version) && headings[s.version] == 1:
			version = s.version
		case isOurs(releaseOf(s.erratum)):
			version = releaseOf(s.erratum)
		case len(stated) == 1 && s.mayBe(stated[0], headings):
			version = stated[0]
		}
		if version != "" {
			releases = s.addTo(releases, version)
		} else if len(s.items) > 0 || s.erratum != "" {
			skipped = append(skipped, s.heading)
		}
	}
	return slices.DeleteFunc(releases, func(r fact.ReleaseNotes) bool { return r.Erratum == "" && len(r.Notes) == 0 }), skipped
}

// mayBe reports whether a version that a release's text states can be its own. Writers
// copy the text of the release before, whose version then has a heading already.
func (s *section) mayBe(version string, headings map[string]int) bool {
	return version == s.version || headings[version] == 0
}

// addTo adds what a section says to the notes of its release. X.Y.0 has two sections.
func (s *section) addTo(releases []fact.ReleaseNotes, version string) []fact.ReleaseNotes {
	i := slices.IndexFunc(releases, func(r fact.ReleaseNotes) bool { return r.Version == version })
	if i < 0 {
		i, releases = len(releases), append(releases, fact.ReleaseNotes{Version: version})
	}
	r := &releases[i]
	r.Erratum, r.Issued = cmp.Or(r.Erratum, s.erratum), cmp.Or(r.Issued, s.issued)
	for _, it := range s.items {
		r.Notes = append(r.Notes, it.note(version))
	}
	return releases
}
