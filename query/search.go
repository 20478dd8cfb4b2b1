package query

// SearchOptions are the settings of [Search]. Every filter applies before the limit.
type SearchOptions struct {
	Stream string // keep the fixes that this stream has
	Image  string // keep the repositories of the images with these names or patterns, apart by commas
	Repo   string // keep this repository: a URL, ORG/REPO or REPO
	// From keeps the fixes that a release lacks, and To those that it has. Together they ask for
	// suspects: all that came between a release that worked and one that does not.
	From, To   string
	FixedAfter string // keep the fixes that this release lacks, and a later one has
	Year       int    // keep what was merged in this year
	Arch       string // consider only this architecture

	Limit  int  // 20 if it is zero
	Offset int  // hits to pass over
	Facets bool // count the hits by stream, repository and year
}

// Results is the answer of [Search].
type Results struct {
	Query string `json:"query"`
	Hits  []Hit  `json:"hits"` // best first
	More  bool   `json:"more"` // whether there are hits past the limit
	// Weak is set if there are hits, but none fits the words well.
	Weak   bool    `json:"weak,omitempty"`
	Facets *Facets `json:"facets,omitempty"`
	// Unfiltered is set if a filter leaves no hit, and there are some without it.
	Unfiltered *Total `json:"unfiltered,omitempty"`
	// Risks and KnownIssues are the few that fit best, if there are any.
	Risks       []RiskHit       `json:"risks"`
	KnownIssues []KnownIssueHit `json:"knownIssues"`
	// From and To are set if suspects were asked for. The hits are then what came between
	// the two, and Packages and FeatureGates are what changed and fits the words.
	From         string       `json:"from,omitempty"`
	To           string       `json:"to,omitempty"`
	Packages     []PackageHit `json:"packages"`
	FeatureGates []GateHit    `json:"featureGates,omitempty"`
	// NotCompared says which of the suspects could not be looked for, and why.
	NotCompared []string `json:"notCompared,omitempty"`
	// Erratum is set if the text is the id of one that the index knows of.
	Erratum *ErratumReport `json:"erratum,omitempty"`
	// Answers has a yes or no for each id among the words, if a release stands there too.
	Answers []*Answer `json:"answers,omitempty"`
	// Unmatched are the ids among the words that the index knows nothing of.
	Unmatched []string `json:"unmatched,omitempty"`
	// Leads are given with the first hits of a search that has no filter.
	Leads []Lead `json:"leads,omitempty"`
	// Gaps are set if nothing fits well, or they could hide a suspect. NotSearched is set if nothing fits well.
	Gaps        []Gap  `json:"gaps,omitempty"`
	NotSearched string `json:"notSearched,omitempty"`
}

// Found reports whether anything fits the words well.
func (r *Results) Found() bool { return r.NotSearched == "" }

// Hit is a fix together with its backports. Its Ref is the change that matches
// best, or the original of that one if its title has the same matching words. If only the
// release notes tell of it, its Ref has nothing but a title. Of a suspect, it is the change that came with the update.
type Hit struct {
	Ref
	// Subject is what the hit stands for: the bug that its title names, or else
	// its commit. Streams are what [Which] says of that. A note with no id has none.
	Subject string    `json:"subject"`
	Score   float64   `json:"score"`
	Issues  []string  `json:"issues"`
	Marked  []Text    `json:"highlight"`         // the title
	Excerpt []Text    `json:"excerpt,omitempty"` // a sentence of a commit or a note, if that is where words matched
	Streams []Verdict `json:"streams"`
	Matches []Match   `json:"matches"`
	// Note is what the release notes say of it. A known issue may have no fix at all.
	Note *Note `json:"note,omitempty"`
	// In is how a release stands to it: that of FixedAfter, or one among the words.
	In *In `json:"in,omitempty"`
	// IsRevert is set if the change takes another away, so that its releases are those without that.
	IsRevert bool `json:"isRevert,omitempty"`
	// Weak is set as in [Results]. In then has no advice.
	Weak bool `json:"weak,omitempty"`
	// Mends are the later changes that speak against a suspect.
	Mends []Mend `json:"mends,omitempty"`
}

// Mend is a change that reverts a suspect, or names it as the cause of a fault.
type Mend struct {
	Ref
	Reverts  bool   `json:"reverts,omitempty"`
	Restored bool   `json:"restored,omitempty"` // the revert was undone in its turn
	Blame    string `json:"blame,omitempty"`    // the sentence that names the suspect
	// Release is the one to take for it, or To itself if that has it already. It is empty if there is none.
	Release string `json:"release,omitempty"`
	Advice  Advice `json:"advice,omitzero"`
}

// RiskHit is an update risk that matches.
type RiskHit struct {
	RiskSpread
	Weak bool `json:"weak,omitempty"` // it has few of the words
	// In is how the release that was asked about stands to its fix: absent if it has the risk.
	In *In `json:"in,omitempty"`
}

// KnownIssueHit is a known issue of the release notes that matches.
type KnownIssueHit struct {
	Note
	Releases []string  `json:"releases"` // whose notes list it
	Streams  []Verdict `json:"streams"`  // of its fix, if one is known
	Weak     bool      `json:"weak,omitempty"`
	In       *In       `json:"in,omitempty"`
}

// PackageHit is an RPM or a Go module that an update changed. Where a release lacks it, that side is empty.
// If images differ in a module, it has the lowest version before and the highest after.
type PackageHit struct {
	PackageChange
	Kind   string   `json:"kind"`             // "rpm" or "module"
	Images []string `json:"images,omitempty"` // that are built with the module
}

// GateHit is a feature gate that an update changed.
type GateHit struct {
	Name string `json:"name"`
	// Changes has an entry for each kind of cluster, such as "Default, SelfManagedHA: Enabled (Changed)".
	Changes []string `json:"changes"`
}

// Lead is something other than a fix that a search has met: an advisory, a module
// at its newest shipped version, or an id that only the vendor tells of.
type Lead struct {
	Subject string `json:"subject"` // for [Which]
	Title   string `json:"title,omitempty"`
}

// Total is a number of hits.
type Total struct {
	Hits    int  `json:"hits"`
	Partial bool `json:"partial,omitempty"` // too much matches to be counted, so there are more
}

// Text is a piece of a line.
type Text struct {
	Text  string `json:"text"`
	Match bool   `json:"match,omitempty"`
}

// Facets count the hits that the search gives with each value as its filter.
type Facets struct {
	Streams []Count `json:"streams"`
	Repos   []Count `json:"repos"`
	Years   []Count `json:"years"`
	// Partial is set if too much matches to be counted. The counts are then only of the best.
	Partial bool `json:"partial,omitempty"`
}

// Count is how many hits have a value.
type Count struct {
	Value string `json:"value"`
	Hits  int    `json:"hits"`
}
