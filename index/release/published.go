package release

import "time"

// Changelog is what changed between two releases. The index stores the ones
// that were published, in the release that they lead to.
type Changelog struct {
	From       string // the version that it starts from
	Components []Component
	Gates      GateTable
	New        []Image
	Removed    []string
	Rebuilt    []Image
	Ranges     []Range
}

// Component is a versioned part of a release, such as Kubernetes.
type Component struct {
	Name    string
	Version string
	From    string // the version before, if it changed
}

// GateTable lists the feature gates that changed.
type GateTable struct {
	Columns []GateColumn
	Rows    []GateRow
}

// GateColumn is a kind of cluster that a feature gate has a status in.
type GateColumn struct {
	FeatureSet string
	Profile    string
}

// GateRow is a feature gate with one status per column, such as "Enabled (Changed)".
type GateRow struct {
	GateTests
	Status []string
}

// Range is the part of a repository's history that some images gained.
type Range struct {
	Images   []string
	Source   string  // the repository's location, as the payload spells it
	From, To string  // commits
	Entries  []Entry // newest first
	Elided   int     // commits that are counted but not listed
}

// Entry is one line of a changelog. It has no commit of its own: all that is
// known is that its range holds it.
type Entry struct {
	Issues []string // Jira keys and Bugzilla numbers
	Title  string   // plain text, less the ids that lead it
	PR     int
	Merged time.Time // zero if unknown
}
