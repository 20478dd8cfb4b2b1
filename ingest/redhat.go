package ingest

import (
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/csaf"
	"github.com/reldex/reldex/ingest/internal/feed"
)

func redHatAdvisories() *format {
	return &format{
		kind: "Red Hat advisories", feed: "redhat", url: "https://security.access.redhat.com/data/csaf/v2/",
		credit:    "Security data © Red Hat, Inc., CC BY 4.0, in part; the originals are at https://security.access.redhat.com/data/csaf/v2/",
		newReader: func(r *run) formatReader { return &bulletinReader{run: r} },
		update:    updateRedHat,
	}
}

// A bulletinReader stages each file as it is read, so that an archive of any size
// costs only the memory of what is kept.
type bulletinReader struct {
	*run
	tally
}

func (r *bulletinReader) wants(f *feed.File) bool {
	// A file that is cut off before its first key is told by its name.
	isStub := len(f.Head) < 100 && csaf.IDOfFile(f.Path) != ""
	return csaf.Recognises(f.Head) || isStub
}

func (r *bulletinReader) read(f *feed.File) error {
	_, err := r.take(f)
	return err
}

func (r *bulletinReader) take(f *feed.File) (index.Bulletin, error) {
	b, err := csaf.Parse(f)
	if err != nil {
		return b, err
	}
	r.date = later(r.date, b.Updated)
	if b.Withdrawn {
		r.passedOver++
	} else {
		r.tally.read++
	}
	r.stage(b)
	return b, nil
}

func (r *bulletinReader) stage(b index.Bulletin) {
	changed, err := r.w.AddBulletins(b)
	if err != nil {
		r.abort(err)
	}
	r.changed += changed
}

func (r *bulletinReader) finish(origin) (tally, error) { return r.tally, nil }

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
