package query

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/query/internal/fleet"
)

// FleetFix is a fix that a fleet was asked about.
type FleetFix struct {
	ID    string `json:"id"`
	Title string `json:"title,omitempty"`
	// First is the earliest stable release that has it, in any stream, if one is known.
	First   *FixRelease `json:"first,omitempty"`
	Caveats []string    `json:"caveats,omitempty"`
	Gaps    []Gap       `json:"gaps,omitempty"`
}

// FixRelease is the stable release from which on a stream has a fix.
type FixRelease struct {
	Release string `json:"release"`
	// Date is like 2025-10-01: the day on which its release notes say that it was issued or, if Built is set, that of its payload.
	Date  string `json:"date,omitempty"`
	Built bool   `json:"built,omitempty"`
	// OrEarlier is set if the index cannot judge the release before it.
	OrEarlier bool `json:"orEarlier,omitempty"`
}

// ClusterFix is how a cluster stands to a fix. In the middle of an update, that is the worst of the releases that it runs.
type ClusterFix struct {
	ID string `json:"id"`
	// These are as in [In].
	Status     Standing `json:"status"`
	Disputed   bool     `json:"disputed,omitempty"`
	NoEvidence bool     `json:"noEvidence,omitempty"`
	Take       string   `json:"take,omitempty"`
	Advice     Advice   `json:"advice,omitzero"`
	// First is that of the cluster's own stream, if that has the fix.
	First *FixRelease `json:"first,omitempty"`
	// Exposed has the times in which it lacked the fix or may have, oldest first.
	// If NoHistory is set, its file tells of no past, so there may have been more.
	Exposed   []ExposedTime `json:"exposed"`
	NoHistory bool          `json:"noHistory,omitempty"`
}

// ExposedTime is a time in which a cluster lacked a fix: from the start of an update to a release
// without it, until an update to one with it was complete. An end that is not known is zero.
type ExposedTime struct {
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
	// Ongoing is set if it had not ended when the cluster's file was saved.
	Ongoing bool `json:"ongoing,omitempty"`
	// Unknown is set if the index cannot judge its releases, or the history leaves them out.
	Unknown  bool     `json:"unknown,omitempty"`
	Releases []string `json:"releases,omitempty"`
	EndedBy  string   `json:"endedBy,omitempty"` // a version
}

// Lacks reports whether the cluster is known to lack the fix, or a part of it.
func (c ClusterFix) Lacks() bool { return c.exposure() == fleet.Exposed }

// Standing is the status in a word, which may also be "disputed" or "noEvidence".
func (c ClusterFix) Standing() string {
	switch {
	case c.Disputed:
		return "disputed"
	case c.NoEvidence:
		return "noEvidence"
	}
	return string(c.Status)
}

// GapsOfFixes returns those of all the fixes.
func (r *FleetReport) GapsOfFixes() (gaps []Gap) {
	for _, fix := range r.Fixes {
		for _, gap := range fix.Gaps {
			gaps = withGap(gaps, gap)
		}
	}
	return gaps
}

func (c ClusterFix) exposure() fleet.Exposure {
	switch {
	case c.Status == Present:
		return fleet.Clear
	case c.Status == Unknown, c.NoEvidence:
		return fleet.Unknown
	}
	return fleet.Exposed
}

func (f *fleetMaker) addFixes(ctx context.Context) error {
	asker, err := NewAsker(f.ix, WhichOptions{})
	for _, subject := range f.options.Fixes {
		if err == nil {
			err = f.addFix(ctx, asker, subject)
		}
	}
	return err
}

// A fixAudit asks about one fix, once for each release.
type fixAudit struct {
	FleetFix
	asker   *Asker
	streams []Verdict
	answers map[fixQuestion]ClusterFix
}

// A fixQuestion is about one release. Only one that still runs needs advice, which takes far longer.
type fixQuestion struct {
	release    int
	withAdvice bool
}

func (f *fleetMaker) addFix(ctx context.Context, asker *Asker, subject string) error {
	answer, err := asker.Ask(ctx, subject)
	if err != nil || slices.ContainsFunc(f.Fixes, func(asked FleetFix) bool { return asked.ID == answer.Query }) {
		return err
	}
	a := &fixAudit{FleetFix: FleetFix{ID: answer.Query, Title: answer.Title}, asker: asker, streams: streamsThatGotFix(answer), answers: map[fixQuestion]ClusterFix{}}
	if a.First, err = a.firstRelease(func(Verdict) bool { return true }); err != nil {
		return err
	}
	for i := range f.Clusters {
		c := &f.Clusters[i]
		if c.OtherProduct != "" {
			continue
		}
		own, err := a.judgeCluster(ctx, subject, c)
		if err != nil {
			return err
		}
		c.Fixes = append(c.Fixes, own)
	}
	f.Fixes = append(f.Fixes, a.FleetFix)
	return nil
}

// streamsThatGotFix leaves out those that lack a fix, and those from before a vulnerability came in.
func streamsThatGotFix(a *Answer) []Verdict {
	streams := slices.Clone(a.Streams)
	for len(streams) > 0 && a.ByImage() && streams[0].Status == Present && streams[0].OldestIndexed {
		streams = streams[1:]
	}
	return slices.DeleteFunc(streams, func(v Verdict) bool { return v.Status != Present || v.FirstStable == "" })
}

// firstRelease returns the earliest of the first releases of some streams, or nil.
func (a *fixAudit) firstRelease(counts func(Verdict) bool) (first *FixRelease, err error) {
	ix := a.asker.ix
	for _, v := range a.streams {
		if !counts(v) {
			continue
		}
		hasUnseenPast := v.OldestIndexed || v.GapBefore
		own := &FixRelease{Release: v.FirstStable, OrEarlier: hasUnseenPast && v.First == v.FirstStable}
		notes, err := ix.ReleaseNotes(own.Release)
		if err != nil {
			return nil, err
		}
		if notes != nil && !notes.Issued.IsZero() {
			own.Date = dayOf(notes.Issued)
		} else if builds, _ := FindAll(ix, own.Release, ""); len(builds) > 0 {
			own.Date, own.Built = dayOf(ix.Releases()[builds[0]].Created), true
		}
		if first == nil || own.isBefore(first) {
			first = own
		}
	}
	return first, nil
}

// isBefore puts a release with no date last.
func (r *FixRelease) isBefore(other *FixRelease) bool {
	if r.Date == "" {
		return false
	}
	return other.Date == "" || r.Date < other.Date
}

func (a *fixAudit) judgeCluster(ctx context.Context, subject string, c *Cluster) (own ClusterFix, err error) {
	if c.capture == nil {
		return ClusterFix{ID: a.ID, Status: Unknown, Exposed: []ExposedTime{{Ongoing: true, Unknown: true}}, NoHistory: true}, nil
	}
	steps, judged := fleet.Steps(c.capture), map[update.Step]ClusterFix{}
	last := steps[len(steps)-1]
	for _, step := range steps {
		if judged[step], err = a.judgeStep(ctx, subject, step, c.Arch, step == last); err != nil {
			return own, err
		}
	}
	exposureOf := func(step update.Step) fleet.Exposure { return judged[step].exposure() }
	own = judged[slices.MaxFunc(fleet.Running(steps), func(s, t update.Step) int { return cmp.Compare(exposureOf(s), exposureOf(t)) })]
	if own.Take, own.Advice = judged[last].Take, judged[last].Advice; own.Status != Present && judged[last].Status == Present {
		own.Take = last.Version // it has only to finish its update
	}
	own.ID, own.Exposed, own.NoHistory = a.ID, []ExposedTime{}, len(c.capture.History) == 0
	isClustersStream := func(v Verdict) bool {
		fitsArch := len(v.Arches) == 0 || slices.Contains(v.Arches, c.Arch)
		return v.Stream == release.StreamOf(c.Release).String() && fitsArch
	}
	if own.First, err = a.firstRelease(isClustersStream); err != nil {
		return own, err
	}
	for _, s := range fleet.Stretches(steps, exposureOf) {
		own.Exposed = append(own.Exposed, ExposedTime{s.From, s.To, s.IsOngoing, s.Exposure == fleet.Unknown, s.Releases, s.EndedBy})
	}
	return own, nil
}

// judgeStep gives the answer of `which --in` for one release of a history.
func (a *fixAudit) judgeStep(ctx context.Context, subject string, step update.Step, arch string, withAdvice bool) (ClusterFix, error) {
	position, err := Find(a.asker.ix, step.Name(), arch)
	if step.Name() == "" || isBadName(err) {
		if step.Version != "" {
			a.Gaps = withGap(a.Gaps, Gap{Releases: []string{step.Version}, Cause: "a cluster has run it, but it is not one release of the index", Remedy: "add those releases to the index (run `reldex backfill`, or ingest their images)"})
		}
		return ClusterFix{Status: Unknown}, nil
	}
	q := fixQuestion{position, withAdvice}
	if judged, isJudged := a.answers[q]; isJudged || err != nil {
		return judged, err
	}
	answer, err := a.asker.about(position, withAdvice).Ask(ctx, subject)
	if err != nil {
		return ClusterFix{}, err
	}
	for _, gap := range answer.Gaps {
		a.Gaps = withGap(a.Gaps, gap)
	}
	for _, caveat := range []string{answer.NotSearched, answer.Caveat} {
		if caveat != "" && !slices.Contains(a.Caveats, caveat) {
			a.Caveats = append(a.Caveats, caveat)
		}
	}
	in := answer.In
	a.answers[q] = ClusterFix{Status: in.Status, Disputed: in.Disputed, NoEvidence: in.NoEvidence, Take: in.Take, Advice: in.Advice}
	return a.answers[q], nil
}
