package index

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/repofile"
	"github.com/reldex/reldex/index/internal/streamfile"
)

// A history is one repository of an open index.
type history struct {
	*repofile.Reader
	name, problem string
	number        int32 // its position in the index, from 1
	pins          func() ([]streamfile.Pin, error)
	landmarks     func() (*landmarks, error)
}

func (h *history) node(n int32) Node {
	if n == dag.None {
		return Node{}
	}
	return Node{h.number, n}
}

// historyOf returns the repository of a node. The zero Node has none.
func (ix *Index) historyOf(node Node) (*history, error) {
	if node.repo < 1 || int(node.repo) > len(ix.repos) {
		return nil, fmt.Errorf("a node that stands for no commit is %w", ErrNoHistory)
	}
	return ix.repos[node.repo-1], nil
}

// historyNamed returns a repository, or nil.
func (ix *Index) historyNamed(name string) *history {
	if i, known := ix.manifest.findRepo(name); known {
		return ix.repos[i]
	}
	return nil
}

// Repo describes a repository that releases name.
type Repo struct {
	Name    string   // as [RepoName] gives it
	Images  []string // that any release builds from it
	Commits int
	Newest  time.Time // when its newest commit was made
	Missing int       // how many pinned commits it lacks
	Problem string    // why, as far as is known
}

// Repos lists the repositories, by name.
func (ix *Index) Repos() ([]Repo, error) {
	overview, err := ix.catalog.Overview()
	repos := make([]Repo, len(overview.Repos))
	for i, r := range overview.Repos {
		h := ix.repos[i]
		repos[i] = Repo{Name: h.name, Images: r.Images, Commits: h.Len(), Newest: h.Newest, Missing: r.Missing}
		if r.Missing > 0 {
			repos[i].Problem = cmp.Or(h.problem, "its history has not been fetched")
		}
	}
	return repos, err
}

// Pin is a commit that some releases have images built from.
type Pin struct {
	Commit   string
	Releases []int // positions
	Missing  bool  // the index lacks the commit
	Images   []string
}

// Pins lists the commits of a repository that releases are pinned to. One may be
// listed more than once, with different releases. The repository "" has the
// commits of images that name no source.
func (ix *Index) Pins(repo string) ([]Pin, error) {
	stored, err := ix.storedPins(repo)
	count := 0
	for _, p := range stored {
		count += len(p.Releases)
	}
	pins, room := slices.Grow([]Pin(nil), len(stored)), make([]int, count)
	for i, p := range stored {
		size := len(p.Releases)
		pin := Pin{Commit: p.Commit, Missing: p.Missing, Releases: room[:size:size]}
		room = room[size:]
		for j, release := range p.Releases {
			pin.Releases[j] = int(release)
		}
		if i > 0 && p.SameImages(&stored[i-1]) {
			pin.Images = pins[i-1].Images
		} else {
			pin.Images = p.Images()
		}
		pins = append(pins, pin)
	}
	return pins, err
}

func (ix *Index) storedPins(repo string) ([]streamfile.Pin, error) {
	if h := ix.historyNamed(repo); h != nil {
		return h.pins()
	}
	if repo != "" {
		return nil, nil
	}
	overview, err := ix.catalog.Overview()
	return overview.Unsourced, err
}
