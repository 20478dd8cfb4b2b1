package query

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
)

// answerImage answers for an image itself: a later build of its commit is
// another image. The match says where the commit has got to.
func (w *which) answerImage(digest string) error {
	positions, err := w.ix.WithImage(digest)
	if err != nil {
		return err
	}
	w.Streams, w.Matches = []Verdict{}, []Match{}
	if len(positions) > 0 {
		if err := w.describeImage(digest, positions); err != nil {
			return err
		}
	}
	if w.in < 0 {
		return w.addGaps(func(repo string, _ int) bool { return repo == "" && len(positions) == 0 })
	}
	has := func(_ *fix.Track, release int) fix.Status {
		if slices.Contains(positions, release) {
			return fix.Present
		}
		return fix.Absent
	}
	w.In = &In{versionOf(w.ix, w.in), Standing(has(nil, w.in)), versionOf(w.ix, w.engine.Tracks.Take(w.in, has)), &Grounds{}}
	return w.addGaps(func(repo string, release int) bool { return repo == "" && release == w.in && w.In.Status != Present })
}

// describeImage gives the verdicts and the match of an image that some releases have.
func (w *which) describeImage(digest string, positions []int) error {
	r, err := w.ix.Release(positions[0])
	if err != nil {
		return err
	}
	image := r.Images[slices.IndexFunc(r.Images, func(im index.Image) bool { return im.Digest() == digest })]
	for _, t := range w.engine.Tracks {
		judged := t.Follow(func(_ *fix.Track, release int) fix.Status {
			if slices.Contains(positions, release) {
				return fix.Present
			}
			return fix.Unconcerned // a stream that moves on to another build has not lost a fix
		})
		if judged.Status == fix.Present {
			v := verdictOf(w.ix, judged)
			ref := Ref{Repo: image.Source, Commit: image.Commit, Title: image.Name}
			v.Changes = []Landing{{ref, []string{image.Name}, "the image itself, last in " + versionOf(w.ix, judged.Release)}}
			w.Streams = addVerdict(w.Streams, v)
		}
	}
	if _, whole := index.ParseHash(image.Commit); !whole {
		return nil
	}
	nodes, err := w.ix.Commits(image.Commit)
	if len(nodes) == 0 {
		return err
	}
	m, err := w.commitMatch(nodes[0], nil)
	m.Via, m.Evidence = "image", image.Name+" was built from it"
	w.Title, w.Matches = m.Title, []Match{m}
	return err
}
