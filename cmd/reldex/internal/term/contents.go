package term

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/reldex/reldex/ingest"
)

// Download prints what reading some releases' images would take.
func (p *Printer) Download(d *ingest.Download) {
	if len(d.Releases) == 0 {
		p.Lines("No release there has images to read.")
		return
	}
	p.Lines(fmt.Sprintf("Reading %s of %s would download %s, in %s.",
		count(d.Images, "image"), some(d.Releases, "release"), humanize.Bytes(uint64(d.Bytes)), count(d.Layers, "layer")))
	if d.KnownImages > 0 {
		p.Lines("The index already has " + count(d.KnownImages, "other image") + ".")
	}
}

// imageGaps tells a cause once, for a refused login is the same for all of a release's images.
func (p *Printer) imageGaps(gaps []ingest.ImageGap) {
	var causes []string
	images := map[string][]string{}
	for _, gap := range gaps {
		cause := "of " + some(gap.Releases, "release") + ": " + strings.ReplaceAll(gap.Cause, gap.Digest, "its digest")
		if images[cause] == nil {
			causes = append(causes, cause)
		}
		images[cause] = append(images[cause], gap.Image)
	}
	for _, cause := range causes {
		p.line(yellow.of("gap: "), plain.of("could not read ", strings.Join(images[cause], ", "), " ", cause))
	}
	if len(gaps) > 0 {
		p.Lines("To fill these gaps, run this again where the images can be reached (see --registry-config and --idms-file).")
	}
}

func (p *Printer) imageCount(r *ingest.Report) {
	if c := r.Images; c != nil {
		p.Lines(fmt.Sprintf("Images: %s read (%s), %s already known, %s.",
			humanize.Comma(int64(c.Read)), count(c.Layers, "new layer"), humanize.Comma(int64(c.Known)), count(len(r.ImageGaps), "gap")))
	}
}
