package ingest

import "sync/atomic"

// Report says what a run did. Its lists are sorted.
type Report struct {
	Added     []string `json:"added"`     // releases, by their tags
	Completed []string `json:"completed"` // those that were known in part
	Known     []string `json:"known"`     // those that were known already
	// NoDigest are releases that were added from a form which has lost their digest.
	NoDigest []string `json:"noDigest,omitempty"`
	// Stale are repositories that have the commits of an ingest's new releases, but
	// whose branches could not be refreshed. For a backfill, that is a failure.
	Stale []string `json:"stale,omitempty"`
	// Warnings tell of what was passed over or worked around. None is a failure.
	Warnings []string  `json:"warnings,omitempty"`
	Failures []Failure `json:"failures"`
	Gaps     []Gap     `json:"gaps"`
	// Images is set if Options.Contents is.
	Images    *ImageCount `json:"images,omitempty"`
	ImageGaps []ImageGap  `json:"imageGaps,omitempty"`
	// Facts counts what was read besides releases, by kind.
	Facts   []FactCount `json:"facts,omitempty"`
	Commits int         `json:"commits"` // that were read
	Bytes   int64       `json:"bytes"`   // that were downloaded
}

// FactCount counts the records of one kind, such as advisories.
type FactCount struct {
	Kind       string `json:"kind"`
	Read       int    `json:"read"`
	Changed    int    `json:"changed"`    // they were new, or later than the index's
	PassedOver int    `json:"passedOver"` // they concern something else, as another ecosystem's do
}

// Failure is a release, a file or a feed that could not be read, or a repository whose branches
// could not be refreshed.
type Failure struct {
	Name  string `json:"name"`
	Cause string `json:"cause"`
}

// Gap is a repository that lacks commits which the run's releases are pinned to.
// The releases are stored all the same, and a later run fills it.
type Gap struct {
	Repo    string   `json:"repo"`
	Commits []string `json:"commits"`
	Cause   string   `json:"cause"`
}

// ImageCount counts the component images whose contents were asked for.
type ImageCount struct {
	Read   int `json:"read"`
	Known  int `json:"known"`  // the index had them already
	Layers int `json:"layers"` // that were read; the others were known
}

// ImageGap is a component image that is missing, refused or damaged. Its releases are
// stored all the same, and a later run fills the gap.
type ImageGap struct {
	Image    string   `json:"image"`
	Digest   string   `json:"digest"`
	Releases []string `json:"releases"`
	Cause    string   `json:"cause"`
}

// Progress is how many releases a run has read, and how many repositories it has
// stored. The totals grow as it finds more.
type Progress struct {
	Releases, TotalReleases int
	Repos, TotalRepos       int
	Bytes                   int64
	// These are of the component images, once it is known how large they are.
	Images, TotalImages         int
	LayerBytes, TotalLayerBytes int64
}

type meter struct {
	releases, repos, images, layerBytes struct{ done, total atomic.Int64 }
	bytes                               atomic.Int64
}

func (m *meter) addBytes(n int64) { m.bytes.Add(n) }

func (m *meter) read() Progress {
	return Progress{
		int(m.releases.done.Load()), int(m.releases.total.Load()),
		int(m.repos.done.Load()), int(m.repos.total.Load()), m.bytes.Load(),
		int(m.images.done.Load()), int(m.images.total.Load()),
		m.layerBytes.done.Load(), m.layerBytes.total.Load(),
	}
}
