package held

import (
	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
)

// ErrataReleases returns, by id, the versions whose errata a payload or a saved update graph names.
func ErrataReleases(ix *index.Index) (map[string]string, error) {
	versions := map[string]string{}
	graphs, err := ix.UpdateGraphs()
	for _, graph := range graphs {
		for _, node := range graph.Nodes {
			addErratum(versions, node.Errata, node.Version)
		}
	}
	for _, release := range ix.Releases() {
		addErratum(versions, release.Errata, release.Version)
	}
	return versions, err
}

// addErratum keeps the latest version that names an erratum. A release that was never
// published may name the erratum of the one that took its place, as a candidate does.
func addErratum(versions map[string]string, address, version string) {
	id := fact.ErratumID(address)
	isOwn := release.StreamOf(version).Build == "" // a hotfix repeats its base's
	isLatest := versions[id] == "" || release.CompareVersions(version, versions[id]) > 0
	if id != "" && isOwn && isLatest {
		versions[id] = version
	}
}

// ErratumRelease returns the version that an erratum is of, or "" if nothing in the index says.
func ErratumRelease(ix *index.Index, id string) (string, error) {
	erratum, err := ix.Bulletin(id)
	if err != nil {
		return "", err
	}
	if erratum != nil && erratum.Release != "" {
		return erratum.Release, nil
	}
	versions, err := ErrataReleases(ix)
	if versions[id] != "" || err != nil {
		return versions[id], err
	}
	notes, err := ix.ReleaseNotes(id)
	if notes == nil {
		return "", err
	}
	return notes.Version, nil
}
