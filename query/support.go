package query

import (
	"slices"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
)

// Support is how long Red Hat supports a stream.
type Support struct {
	Stream string        `json:"stream"`
	Status SupportStatus `json:"status"`
	// Ends is the last day of maintenance support, and ExtendedEnds that of the last
	// term of extended update support, which is sold apart. Both are like 2026-08-25.
	Ends         string `json:"ends,omitempty"`
	ExtendedEnds string `json:"extendedEnds,omitempty"`
}

// SupportStatus is how a stream's support stands today.
type SupportStatus string

// The statuses of support.
const (
	Supported       SupportStatus = "supported"
	SupportEnding   SupportStatus = "ending"   // maintenance support ends within 90 days
	SupportExtended SupportStatus = "extended" // only extended update support is left
	SupportEnded    SupportStatus = "ended"
	SupportUnknown  SupportStatus = "unknown"
)

const (
	supportWarningDays = 90
	lifeCycleRemedy    = "add the dates of support (run `reldex backfill --feed lifecycle`, or ingest a saved reply of Red Hat's life-cycle API)"
	supportNotKnown    = "the dates of its support are not known"
)

// supportOf says how a stream's support stands on the day of some time.
func supportOf(cycles []fact.LifeCycle, stream release.Stream, now time.Time) Support {
	stream.Build = "" // a hotfix or a nightly has its stream's dates
	s := Support{Stream: stream.String(), Status: SupportUnknown}
	i := slices.IndexFunc(cycles, func(c fact.LifeCycle) bool { return c.Stream == s.Stream })
	if i < 0 {
		if predatesAnEndedStream(cycles, stream) {
			s.Status = SupportEnded
		}
		return s
	}
	cycle, today := cycles[i], now.UTC().Truncate(24*time.Hour)
	s.Ends, s.ExtendedEnds = dayOf(cycle.Ends), dayOf(cycle.ExtendedEnds)
	isMaintained := !today.After(cycle.Ends)
	switch {
	case isMaintained && today.AddDate(0, 0, supportWarningDays).Before(cycle.Ends):
		s.Status = Supported
	case isMaintained:
		s.Status = SupportEnding
	case cycle.Ends.IsZero() && !cycle.IsOver:
	case !today.After(cycle.ExtendedEnds):
		s.Status = SupportExtended
	default:
		s.Status = SupportEnded
	}
	return s
}

// predatesAnEndedStream reports whether a stream is older than all that the feed
// tells of, of which one has ended. The publisher drops the oldest ones.
func predatesAnEndedStream(cycles []fact.LifeCycle, stream release.Stream) bool {
	isNoLater := func(c fact.LifeCycle) bool { return release.StreamOf(c.Stream+".0").Compare(stream) <= 0 }
	return stream.Product == "ocp" && !slices.ContainsFunc(cycles, isNoLater) && slices.ContainsFunc(cycles, func(c fact.LifeCycle) bool { return c.IsOver })
}

func dayOf(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.DateOnly)
}

// markEndedStreams tells each verdict whether its stream's support has ended.
func (a *Answer) markEndedStreams(ix *index.Index) error {
	if !a.ByImage() {
		return nil
	}
	cycles, err := ix.LifeCycles()
	for i, v := range a.Streams {
		if v.Latest != "" {
			a.Streams[i].SupportEnded = supportOf(cycles, release.StreamOf(v.Latest), time.Now()).Status == SupportEnded
		}
	}
	return err
}
