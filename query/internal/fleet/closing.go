package fleet

import (
	"context"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/vuln"
)

// An Update is a release that a cluster runs and the one to take, by their positions. Take is -1 if the index has none.
type Update struct{ From, Take int }

// Closed are the ids of the vulnerabilities that some release closes.
type Closed struct{ Everywhere, InPart []string }

// An Outlook is what is open in a release, and the nearest release that closes each in some image.
type Outlook struct {
	Open []*vuln.Vulnerability
	// Unknown counts the others that cannot be ruled out.
	Unknown int

	// ByTake has all that the release to take closes, also what was only in doubt.
	ByTake, ByOwnStream, ByLaterStream Closed
}

// A Survey has judged every vulnerability once, for all the releases of a fleet and those ahead of them.
type Survey struct {
	Engine *vuln.Engine

	ix         *index.Index
	tracks     fix.Tracks
	candidates []*vuln.Vulnerability
	judged     []*vuln.Judgement
	named      map[Update][]string // the CVEs that each update's commits name
}

// NewSurvey judges what some updates need.
func NewSurvey(ctx context.Context, ix *index.Index, updates []Update) (_ *Survey, err error) {
	s := &Survey{ix: ix, tracks: fix.TracksOf(ix, ""), named: map[Update][]string{}}
	var releases []int
	var named []string
	for _, u := range updates {
		own, later := s.newest(u.From)
		releases = slices.Concat(releases, []int{u.From}, own, later)
		if u.Take < 0 {
			continue
		}
		if s.named[u], err = vuln.NamedCVEs(ix, u.From, u.Take); err != nil {
			return nil, err
		}
		releases, named = append(releases, u.Take), append(named, s.named[u]...)
	}
	slices.Sort(releases)
	if s.Engine, err = vuln.New(ctx, ix, s.tracks, slices.Compact(releases)); err != nil {
		return nil, err
	}
	if s.candidates, err = s.Engine.Candidates(named); err != nil {
		return nil, err
	}
	s.judged, err = s.Engine.JudgeAll(ctx, s.candidates, nil)
	return s, err
}

// newest returns the newest stable release after one in its own stream, if there is any, and that of each later stream.
func (s *Survey) newest(from int) (own, later []int) {
	all := s.ix.Releases()
	ownStream := release.StreamOf(all[from].Version)
	for _, t := range s.tracks.Ahead(from) {
		stable := slices.DeleteFunc(t.After(from), func(r int) bool { return !all[r].Stable() })
		switch {
		case len(stable) == 0:
		case t.Stream.Major == ownStream.Major && t.Stream.Minor == ownStream.Minor:
			own = append(own, stable[len(stable)-1])
		default:
			later = append(later, stable[len(stable)-1])
		}
	}
	return own, later
}

// Outlook tells of one of the survey's updates.
func (s *Survey) Outlook(u Update) (o Outlook) {
	own, later := s.newest(u.From)
	for i, judged := range s.judged {
		v := s.candidates[i]
		isTaken := u.Take >= 0 && s.concerns(u, v, judged) && o.ByTake.addIfClosed(v.ID, judged, u.From, u.Take)
		switch {
		case judged.IsOpen(u.From):
			o.Open = append(o.Open, v)
			if !isTaken && !o.ByOwnStream.addIfClosed(v.ID, judged, u.From, own...) {
				o.ByLaterStream.addIfClosed(v.ID, judged, u.From, later...)
			}
		case slices.ContainsFunc(judged.In(u.From), isDoubt):
			o.Unknown++
		}
	}
	return o
}

// concerns keeps out a vulnerability that is judged only because another update's commits name it.
func (s *Survey) concerns(u Update, v *vuln.Vulnerability, judged *vuln.Judgement) bool {
	isPublished := func(f vuln.Finding) bool { return (f.Basis == vuln.ByVendor || f.IsOfPackages()) && !f.IsBlindSpot() }
	return slices.Contains(s.named[u], v.ID) || slices.ContainsFunc(slices.Concat(judged.In(u.From), judged.In(u.Take)), isPublished)
}

// isDoubt leaves out what only commits speak of, as a list of what is open does.
func isDoubt(f vuln.Finding) bool {
	isOpen := func(c vuln.Claim) bool { return !c.Status.Clear() && !c.IsBlindSpot() && c.Basis != vuln.ByCommit }
	return !f.Status.Clear() && !f.IsBlindSpot() && (isOpen(f.Claim) || slices.ContainsFunc(f.Others, isOpen))
}

// addIfClosed adds a vulnerability if one of some releases closes it in any image, and reports whether one does.
func (c *Closed) addIfClosed(id string, judged *vuln.Judgement, from int, releases ...int) (isClosed bool) {
	for _, to := range slices.Backward(releases) {
		change := judged.Between(from, to)
		if len(change.Closed) > 0 && len(change.Remaining) == 0 {
			c.Everywhere = append(c.Everywhere, id)
			return true
		}
		isClosed = isClosed || len(change.Closed) > 0
	}
	if isClosed {
		c.InPart = append(c.InPart, id)
	}
	return isClosed
}
