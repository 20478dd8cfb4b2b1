package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/vuln"
)

// A judgeByImage gathers the evidence on one question that is judged image by image.
type judgeByImage func(*vuln.Engine) (*vuln.Judgement, error)

// scope returns the tracks that are judged image by image.
func (a *Asker) scope() fix.Tracks {
	if a.onward {
		return a.engine.Tracks.Ahead(a.in)
	}
	return a.engine.Tracks
}

func (a *Asker) imageEngine(ctx context.Context) (_ *vuln.Engine, err error) {
	if a.byImages == nil {
		a.byImages, err = vuln.New(ctx, a.ix, a.engine.Tracks, tracks(a.scope()).positions())
	}
	return a.byImages, err
}

func (a *Asker) judgeImages(ctx context.Context, judge judgeByImage) (*vuln.Judgement, error) {
	engine, err := a.imageEngine(ctx)
	if err != nil {
		return nil, err
	}
	return judge(engine)
}

func (a *Asker) verdictsByImage(judged *vuln.Judgement, withImages bool) []Verdict {
	verdicts := []Verdict{}
	for _, t := range a.scope() {
		if v := judged.On(t, withImages); v.Status != fix.Unconcerned {
			verdict := verdictByImage(a.ix, v)
			verdict.Disputed = judged.IsDisputed(t.Latest())
			verdicts = addVerdict(verdicts, verdict)
		}
	}
	return verdicts
}

// answerByImage gives the verdicts of a judgement of every release, or says why there are none.
func (w *which) answerByImage(ctx context.Context, judge judgeByImage, ifNone string) error {
	judged, err := w.judgeImages(ctx, judge)
	if err != nil {
		return err
	}
	w.Streams = w.verdictsByImage(judged, w.streamImages)
	w.byImage = len(w.Streams) > 0
	answered := []int{w.in}
	if w.in >= 0 {
		if err := w.addInByImage(judged); err != nil {
			return err
		}
		w.byImage = w.byImage || len(w.In.Components) > 0
	} else {
		answered = nil
		for _, t := range w.scope() {
			answered = append(answered, t.Latest())
		}
	}
	if !w.byImage {
		w.NotSearched = ifNone
	}
	// What was never collected matters only where no image is known to be affected.
	var gaps uncollected
	for _, release := range answered {
		if judged.Status(release) == fix.Unknown {
			gaps.add(w.ix, release, judged.In(release))
		}
	}
	w.Gaps = gaps
	w.Caveat = withCoverage(w.Caveat, w.ix, judged.Engine, w.images, answered...)
	clearsOwnPrograms := func(release int) bool {
		return slices.ContainsFunc(judged.In(release), func(f vuln.Finding) bool { return f.OwnProgramsOnly })
	}
	if w.Kind != Package && slices.ContainsFunc(answered, clearsOwnPrograms) {
		w.Caveat = strings.TrimSpace(w.Caveat + " " + ownProgramsOnly)
	}
	return nil
}

func (w *which) addInByImage(judged *vuln.Judgement) (err error) {
	findings := judged.In(w.in)
	w.In = &In{
		Release: versionOf(w.ix, w.in), Status: Standing(cmp.Or(judged.Status(w.in), fix.Absent)), Grounds: &Grounds{},
		Disputed: judged.IsDisputed(w.in), NoEvidence: len(findings) == 0,
	}
	for _, f := range findings {
		c := componentOf(f)
		if !f.Status.Clear() && f.Image != vuln.AllImages && !w.isBrief {
			if c.Take, c.Advice, err = w.adviseImage(judged, f.Image); err != nil {
				return err
			}
		}
		w.In.Components = append(w.In.Components, c)
	}
	if len(findings) > 0 && !w.givesNoAdvice {
		w.In.Take, w.In.Advice, err = w.advise(judged.JudgeAfter(w.in), imagesWith(findings, vuln.Affected, vuln.Unknown)...)
	}
	return err
}

// adviseImage tells an image that is fixed in the release to take from one that has only lost the package.
func (a *Asker) adviseImage(judged *vuln.Judgement, image string) (take string, _ Advice, err error) {
	found, err := a.guide.Take(judged.JudgeOf(image, a.in))
	take, advised := adviceOf(a.ix, found)
	if take == "" || len(judged.Of(image, found.Take)) > 0 {
		return take, advised, err
	}
	advised.Gone, err = goneFrom(a.ix, found.Take, image)
	advised.Dropped = advised.Gone == nil
	return take, advised, err
}

// advise returns the release to take for a fix that some images lack.
func (a *Asker) advise(judge fix.Judge, images ...string) (take string, _ Advice, err error) {
	found, err := a.guide.Take(judge)
	take, advised := adviceOf(a.ix, found)
	if err == nil && len(images) > 0 {
		advised.Gone, err = goneFrom(a.ix, found.Take, images...)
	}
	return take, advised, err
}

func verdictByImage(ix *index.Index, judged vuln.Verdict) Verdict {
	t, firstStable := judged.Track, -1
	var oldest bool
	if judged.Status == fix.Present {
		first := judged.Steps[len(judged.Steps)-1].Release
		oldest = first == t.Releases[0]
		if i := slices.IndexFunc(t.Releases, func(r int) bool { return r >= first && ix.Releases()[r].Stable() }); i >= 0 {
			firstStable = t.Releases[i]
		}
	}
	v := verdictOf(ix, fix.Verdict{Track: t, Finding: fix.Finding{Status: judged.Status}, Steps: judged.Steps, FirstStable: firstStable, OldestIndexed: oldest,
		GapBefore: judged.GapBefore && judged.Status == fix.Present})
	v.Oldest, v.Latest = versionOf(ix, t.Releases[0]), versionOf(ix, t.Latest())
	v.Components = make([]Component, len(judged.Images))
	for i, image := range judged.Images {
		v.Components[i] = componentOf(image.Finding)
		v.Components[i].First = versionOf(ix, image.ClearFrom)
	}
	return v
}
