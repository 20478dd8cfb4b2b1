package query

import (
	"fmt"
	"slices"

	"github.com/reldex/reldex/index"
)

// answerImage answers for an image itself: a later build of its commit is
// another image. The match says where the commit has got to.
func (w *which) answerImage(digest string) error {
	positions, err := w.ix.WithImage(digest)
	if err != nil {
		return err
	}
	has := func(_ track, release int) Standing {
		if slices.Contains(positions, release) {
			return Present
		}
		return Absent
	}
	var image index.Image
	if len(positions) > 0 {
		r, err := w.ix.Release(positions[0])
		if err != nil {
			return err
		}
		image = r.Images[slices.IndexFunc(r.Images, func(im index.Image) bool { return im.Digest() == digest })]
	}
	w.Streams, w.Matches = []Verdict{}, []Match{}
	for _, t := range w.tracks {
		if t.releases = slices.DeleteFunc(slices.Clone(t.releases), func(r int) bool { return has(t, r) != Present }); len(t.releases) > 0 {
			v, last, _ := judge(w.ix, t, func(int) Standing { return Present })
			v.OldestIndexed = w.tracks.of(t.releases[0]).releases[0] == t.releases[0]
			evidence := fmt.Sprintf("the image itself, last in %s", w.ix.Releases()[last].Version)
			v.Changes = []Landing{{Ref{Repo: image.Source, Commit: image.Commit, Title: image.Name}, []string{image.Name}, evidence}}
			w.Streams = addVerdict(w.Streams, v)
		}
	}
	if w.in >= 0 {
		w.answerIn(has)
	}
	if _, whole := index.ParseHash(image.Commit); whole {
		nodes, err := w.ix.Commits(image.Commit)
		if len(nodes) > 0 {
			w.Matches = make([]Match, 1)
			w.Matches[0], err = w.commitMatch(nodes[0])
			w.Matches[0].Via, w.Matches[0].Evidence = "image", image.Name+" was built from it"
		}
		if err != nil {
			return err
		}
	}
	return w.addGaps(func(repo string, release int) bool {
		return repo == "" && (w.in < 0 && len(positions) == 0 || release == w.in && w.In.Status != Present)
	})
}
