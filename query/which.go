package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/reldex/reldex/index"
)

// WhichOptions are the settings of [Which].
type WhichOptions struct {
	In   string // a release to say yes or no for
	Arch string // consider only this architecture
}

// Answer is the answer of [Which].
type Answer struct {
	Query string `json:"query"` // as it was understood
	Kind  Kind   `json:"kind"`
	// Streams has a verdict for each stream that there is evidence for, in order.
	Streams []Verdict `json:"streams"`
	// Matches are the changes that the verdicts rest on, oldest first.
	Matches []Match `json:"matches"`
	// Mentions name the id in passing. They count for nothing.
	Mentions []Match `json:"mentions,omitempty"`
	In       *In     `json:"in,omitempty"`
	Gaps     []Gap   `json:"gaps,omitempty"`
	// Unsearched are the other repositories with gaps. They cannot make a no into
	// a yes, but may hide that an id which was found has more changes.
	Unsearched []string `json:"unsearched,omitempty"`
	// NotSearched is set if there is no evidence, which does not mean "not fixed".
	NotSearched string `json:"notSearched,omitempty"`
}

// In is how one release stands to a fix.
type In struct {
	Release string   `json:"release"`
	Status  Standing `json:"status"`
	// Take is the first later release from which on the fix is present: of the
	// same stream if there is one, else of the next that has it.
	Take string `json:"take,omitempty"`
}

const notSearched = "Only commit messages and branch names in the indexed repositories were searched. " +
	"Fixes in RPMs, in base images or in dependencies that a commit does not name leave no trace there."

// Which says which releases have a fix, across its backports and reverts. The
// subject is a Jira key, a Bugzilla number, a CVE, a pull request (ORG/REPO#N),
// a commit or a component image's digest, bare or as a URL, in any letter case.
// To find nothing is no error.
func Which(ctx context.Context, ix *index.Index, text string, o WhichOptions) (*Answer, error) {
	s, err := parseSubject(text)
	if err != nil {
		return nil, err
	}
	w := &which{tracer: newTracer(ix), in: -1, Answer: Answer{Query: s.id, Kind: s.kind}}
	if w.tracks, err = tracksOf(ix, o.Arch); err != nil {
		return nil, err
	}
	if len(w.tracks) == 0 && o.Arch != "" {
		return nil, fmt.Errorf("a release for %s is %w", o.Arch, ErrNotIndexed)
	}
	if o.In != "" {
		if w.in, err = Find(ix, o.In, o.Arch); err != nil {
			return nil, err
		}
	}
	switch s.kind {
	case Issue:
		err = w.seedIssue(s.id)
	case PullRequest:
		err = w.seedPullRequest(s.id, s.pr)
	case Commit:
		err = w.seedCommit(s.id)
	case Image:
		return &w.Answer, w.answerImage(s.id)
	}
	if err == nil {
		err = ctx.Err()
	}
	if err == nil {
		err = w.answer()
	}
	return &w.Answer, err
}

type which struct {
	*tracer
	Answer
	tracks tracks
	in     int // a release, or -1
	seeds  []seed
	repo   string // if set, no other repository can hold the answer
}

func (w *which) answer() error {
	f, err := w.assemble(w.seeds)
	if err == nil && w.Kind == Issue {
		f, err = w.addFollowUps(f)
	}
	if err == nil {
		err = w.locate(f)
	}
	if err != nil {
		return err
	}
	var hidden []int
	w.Streams, hidden = f.verdicts(w.ix, w.tracks)
	for _, m := range f.matches(w.ix, w.tracks, w.seeds) {
		if !slices.ContainsFunc(w.Matches, func(old Match) bool { return old.Commit == m.Commit && m.Commit != "" }) {
			w.Matches = append(w.Matches, m)
		}
	}
	w.Mentions = slices.DeleteFunc(w.Mentions, func(m Match) bool {
		return slices.ContainsFunc(w.Matches, func(match Match) bool { return match.Ref == m.Ref })
	})
	if len(w.Streams) == 0 {
		w.Streams = f.unreleased(w.ix)
	}
	if w.in >= 0 {
		hidden = w.answerIn(func(t track, release int) Standing { return f.standingIn(t, release) })
	}
	homes, err := f.homes(w.ix)
	if err != nil {
		return err
	}
	return w.addGaps(func(repo string, release int) bool {
		if len(f) == 0 {
			return (w.in < 0 || release == w.in) && (w.repo == "" || repo == "" || repo == w.repo)
		}
		return slices.Contains(hidden, release) && (repo == "" || slices.Contains(homes, repo))
	})
}

// homes returns the repositories that the fix's images are built from, in any release.
func (f fix) homes(ix *index.Index) (names []string, err error) {
	repos, err := ix.Repos()
	var images []string
	for _, repo := range repos {
		if slices.ContainsFunc(f, func(p *part) bool { return p.root.change.Repo == repo.Name }) {
			images = append(images, repo.Images...)
		}
	}
	for _, repo := range repos {
		if slices.ContainsFunc(repo.Images, func(image string) bool { return slices.Contains(images, image) }) {
			names = append(names, repo.Name)
		}
	}
	return names, err
}

// unreleased gives the verdicts on a fix that no indexed stream has a claim to:
// one for each branch that it was merged into.
func (f fix) unreleased(ix *index.Index) []Verdict {
	verdicts := []Verdict{}
	for _, p := range f {
		for _, e := range p.events {
			if e.undoes || len(ix.Releases()) == 0 || e.change.Branch.Name == "" {
				continue
			}
			i := slices.IndexFunc(verdicts, func(v Verdict) bool { return v.Stream == e.change.Branch.Name })
			if i < 0 {
				i, verdicts = len(verdicts), append(verdicts, Verdict{Stream: e.change.Branch.Name, Status: Unreleased})
			}
			if status, last := p.at(onBranch(func(b index.Branch) bool { return b.Name == e.change.Branch.Name })); status == Reverted {
				verdicts[i].Status, e = Reverted, last
			}
			verdicts[i].Changes = append(verdicts[i].Changes, e.landing(0))
		}
	}
	return verdicts
}

// answerIn answers for one release, and returns it if a gap hides the answer.
func (w *which) answerIn(standing func(track, int) Standing) (hidden []int) {
	own := w.tracks.of(w.in)
	w.In = &In{Release: w.ix.Releases()[w.in].Version, Status: standing(own, w.in)}
	for _, t := range w.tracks {
		if w.In.Status == Present || w.In.Take != "" || !t.follows(own) && !slices.Contains(t.releases, w.in) {
			continue
		}
		if first := arrival(w.ix, t, func(release int) Standing { return standing(t, release) }); first > w.in {
			w.In.Take = w.ix.Releases()[first].Version
		}
	}
	if w.In.Status == Unknown {
		return []int{w.in}
	}
	return nil
}

func (w *which) addGaps(matters func(repo string, release int) bool) error {
	holes, err := holesOf(w.ix)
	if w.Gaps = holes.gaps(w.ix, matters); len(w.Matches) > 0 || len(w.Streams) > 0 {
		for _, h := range holes {
			if repo := repoURL(h.Name); w.Kind == Issue && !slices.ContainsFunc(w.Matches, func(m Match) bool { return m.Repo == repo }) {
				w.Unsearched = append(w.Unsearched, repo)
			}
		}
		return err
	}
	w.Matches, w.NotSearched = []Match{}, w.NotSearched+notSearched
	if w.In != nil && len(w.Gaps) > 0 {
		w.In.Status = Unknown
	}
	return err
}
