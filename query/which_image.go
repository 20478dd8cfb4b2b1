package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/git"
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
	return w.answerExactly(positions)
}

// answerPinned answers for a commit that no repository has, from the images that
// are pinned to it and name no source. It reports whether there are any.
func (w *which) answerPinned(prefix string) (found bool, err error) {
	pins, err := w.ix.Pins("")
	pins = slices.DeleteFunc(pins, func(p index.Pin) bool { return !strings.HasPrefix(p.Commit, prefix) })
	if len(pins) == 0 {
		return false, err
	}
	var positions []int
	for _, pin := range pins {
		if pin.Commit != pins[0].Commit {
			return false, fmt.Errorf("commit %s is %w: name one of %s, %s", prefix, ErrAmbiguous, pins[0].Commit, pin.Commit)
		}
		positions = append(positions, pin.Releases...)
	}
	w.Query, w.Streams, w.Matches = pins[0].Commit, []Verdict{}, []Match{}
	w.Caveat = "The image names no source, so nothing is known of the releases that are pinned to other commits."
	w.addExactVerdicts(positions, Landing{Ref{Commit: w.Query, Title: pins[0].Images[0]}, pins[0].Images, "pinned to the commit"})
	return true, w.answerExactly(positions)
}

// addExactVerdicts gives the verdicts on something that only some very releases have.
func (w *which) addExactVerdicts(positions []int, landing Landing) {
	for _, t := range w.engine.Tracks {
		// A stream that moves on to another build has not lost a fix.
		judged := t.Follow(presentIn(positions, fix.Unconcerned))
		if judged.Status == fix.Present {
			v := verdictOf(w.ix, judged)
			v.Changes = []Landing{landing}
			v.Changes[0].Evidence += ", last in " + versionOf(w.ix, judged.Release)
			w.Streams = addVerdict(w.Streams, v)
		}
	}
}

// answerExactly ends an answer about something that only some very releases have.
func (w *which) answerExactly(positions []int) error {
	if w.in < 0 {
		return w.addGaps(func(repo string, _ int) bool { return repo == "" && len(positions) == 0 })
	}
	has := presentIn(positions, fix.Absent)
	take, advised, err := w.advise(has)
	if err != nil {
		return err
	}
	w.In = &In{
		Release: versionOf(w.ix, w.in), Status: Standing(has(nil, w.in)), NoEvidence: len(positions) == 0,
		Take: take, Advice: advised, Grounds: &Grounds{},
	}
	return w.addGaps(func(repo string, release int) bool { return repo == "" && release == w.in && w.In.Status != Present })
}

func presentIn(positions []int, otherwise fix.Status) fix.Judge {
	return func(_ *fix.Track, release int) fix.Status {
		if slices.Contains(positions, release) {
			return fix.Present
		}
		return otherwise
	}
}

// describeImage gives the verdicts and the match of an image that some releases have.
func (w *which) describeImage(digest string, positions []int) error {
	r, err := w.ix.Release(positions[0])
	if err != nil {
		return err
	}
	image := r.Images[slices.IndexFunc(r.Images, func(im index.Image) bool { return im.Digest() == digest })]
	w.addExactVerdicts(positions, Landing{Ref{Repo: image.Source, Commit: image.Commit, Title: image.Name}, []string{image.Name}, "the image itself"})
	if _, whole := git.ParseHash(image.Commit); !whole {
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
