package term

import (
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/reldex/reldex/ingest"
)

// logEvery is how often a log gets a line of progress.
const logEvery = 5 * time.Second

// Progress shows how far a run has got: as bars on a terminal, else as lines.
type Progress struct {
	w       io.Writer
	began   time.Time
	nextLog time.Time
	latest  atomic.Pointer[ingest.Progress]

	bars            *mpb.Progress
	releases, repos *mpb.Bar
}

// NewProgress starts to show progress. It must be closed.
func NewProgress(w io.Writer) *Progress {
	p := &Progress{w: w, began: time.Now()}
	p.latest.Store(new(ingest.Progress))
	if IsTerminal(w) {
		p.bars = mpb.New(mpb.WithOutput(w), mpb.WithWidth(40))
		bar := func(name string, tail func() string) *mpb.Bar {
			return p.bars.AddBar(0, mpb.PrependDecorators(decor.Name(name)),
				mpb.AppendDecorators(decor.CountersNoUnit("%d/%d  "), decor.Any(func(decor.Statistics) string { return tail() })))
		}
		p.releases, p.repos = bar("releases    ", p.timeLeft), bar("repositories", p.bytes)
	}
	return p
}

// Update takes the latest state.
func (p *Progress) Update(state ingest.Progress) {
	p.latest.Store(&state)
	if p.bars != nil {
		p.releases.SetTotal(int64(state.TotalReleases), false)
		p.releases.SetCurrent(int64(state.Releases))
		p.repos.SetTotal(int64(state.TotalRepos), false)
		p.repos.SetCurrent(int64(state.Repos))
	} else if now := time.Now(); now.After(p.nextLog) {
		p.nextLog = now.Add(logEvery)
		fmt.Fprintf(p.w, "%d/%d releases, %d/%d repositories, %s, %s\n",
			state.Releases, state.TotalReleases, state.Repos, state.TotalRepos, p.bytes(), p.timeLeft())
	}
}

func (p *Progress) bytes() string { return humanize.Bytes(uint64(p.latest.Load().Bytes)) }

// timeLeft takes releases and repositories for half of the work each.
func (p *Progress) timeLeft() string {
	state := p.latest.Load()
	done := float64(state.Releases) / float64(max(state.TotalReleases, 1))
	if state.TotalRepos > 0 {
		done = (done + float64(state.Repos)/float64(state.TotalRepos)) / 2
	}
	if done < 0.01 {
		return "time left unknown"
	}
	return time.Duration(float64(time.Since(p.began))*(1-done)/done).Round(time.Second).String() + " left"
}

// Close takes the bars away.
func (p *Progress) Close() {
	if p.bars != nil {
		p.releases.Abort(true)
		p.repos.Abort(true)
		p.bars.Wait()
	}
}
