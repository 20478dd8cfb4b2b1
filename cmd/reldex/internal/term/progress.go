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
	releases, repos *mpb.Bar // added with the first release
	layers          *mpb.Bar // added when images are read

	layersBegan time.Time
}

// NewProgress starts to show progress. It must be closed.
func NewProgress(w io.Writer) *Progress {
	p := &Progress{w: w, began: time.Now()}
	p.latest.Store(new(ingest.Progress))
	if IsTerminal(w) {
		p.bars = mpb.New(mpb.WithOutput(w), mpb.WithWidth(40))
	}
	return p
}

// Update takes the latest state.
func (p *Progress) Update(state ingest.Progress) {
	p.latest.Store(&state)
	if state.Releases+state.TotalRepos+state.TotalImages == 0 {
		p.showDownload()
		return
	}
	if p.bars != nil && p.releases == nil {
		p.releases, p.repos = p.addBar("releases    ", p.timeLeft), p.addBar("repositories", p.bytes)
	}
	if state.TotalImages > 0 && p.layersBegan.IsZero() {
		p.beginLayers()
	}
	if p.layers != nil {
		p.layers.SetTotal(state.TotalLayerBytes, false)
		p.layers.SetCurrent(state.LayerBytes)
	}
	if p.bars != nil {
		p.releases.SetTotal(int64(state.TotalReleases), false)
		p.releases.SetCurrent(int64(state.Releases))
		p.repos.SetTotal(int64(state.TotalRepos), false)
		p.repos.SetCurrent(int64(state.Repos))
	} else if now := time.Now(); now.After(p.nextLog) {
		p.nextLog = now.Add(logEvery)
		rest := p.bytes() + ", " + p.timeLeft()
		if state.TotalImages > 0 {
			rest = p.imageProgress()
		}
		fmt.Fprintf(p.w, "%d/%d releases, %d/%d repositories, %s\n", state.Releases, state.TotalReleases, state.Repos, state.TotalRepos, rest)
	}
}

func (p *Progress) addBar(name string, tail func() string) *mpb.Bar {
	return p.bars.AddBar(0, mpb.PrependDecorators(decor.Name(name)),
		mpb.AppendDecorators(decor.CountersNoUnit("%d/%d  "), decor.Any(func(decor.Statistics) string { return tail() })))
}

// showDownload is the progress of a run that has met no release, such as a feed's. A short one shows none.
func (p *Progress) showDownload() {
	now := time.Now()
	if p.latest.Load().Bytes == 0 || now.Sub(p.began) < logEvery || now.Before(p.nextLog) {
		return
	}
	p.nextLog = now.Add(logEvery)
	fmt.Fprintf(p.w, "%s downloaded\n", p.bytes())
}

func (p *Progress) beginLayers() {
	p.layersBegan, p.nextLog = time.Now(), time.Time{}
	if p.bars != nil {
		p.layers = p.bars.AddBar(0, mpb.PrependDecorators(decor.Name("images      ")),
			mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return p.imageProgress() })))
	}
}

func (p *Progress) imageProgress() string {
	state := p.latest.Load()
	read := min(state.LayerBytes, state.TotalLayerBytes) // the layers of --rpms are not in the total
	return fmt.Sprintf("%d/%d images, %s of %s, %s", state.Images, state.TotalImages, humanize.Bytes(uint64(read)),
		humanize.Bytes(uint64(state.TotalLayerBytes)), timeLeft(p.layersBegan, float64(read)/float64(max(state.TotalLayerBytes, 1))))
}

func (p *Progress) bytes() string { return humanize.Bytes(uint64(p.latest.Load().Bytes)) }

// timeLeft takes releases and repositories for half of the work each.
func (p *Progress) timeLeft() string {
	state := p.latest.Load()
	done := float64(state.Releases) / float64(max(state.TotalReleases, 1))
	if state.TotalRepos > 0 {
		done = (done + float64(state.Repos)/float64(state.TotalRepos)) / 2
	}
	return timeLeft(p.began, done)
}

// timeLeft words how long some work will take, of which a share is done.
func timeLeft(began time.Time, done float64) string {
	if done < 0.01 {
		return "time left unknown"
	}
	return time.Duration(float64(time.Since(began))*(1-done)/done).Round(time.Second).String() + " left"
}

// Close takes the bars away.
func (p *Progress) Close() {
	for _, bar := range []*mpb.Bar{p.releases, p.repos, p.layers} {
		if bar != nil {
			bar.Abort(true)
		}
	}
	if p.bars != nil {
		p.bars.Wait()
	}
}
