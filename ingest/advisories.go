package ingest

import (
	"bytes"
	"errors"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/feed"
	"github.com/reldex/reldex/ingest/internal/osv"
)

// maxAdvisory is the limit on an OSV entry, in MiB. The largest of Go's has 0.2.
const maxAdvisory = 16

func goAdvisories() *format {
	return &format{
		kind: "Go advisories", feed: "go", url: "https://vuln.go.dev/vulndb.zip",
		credit:    "The Go vulnerability database, by the Go Authors, and any entries of the GitHub Advisory Database: CC BY 4.0",
		newReader: func(r *run) formatReader { return &advisoryReader{run: r} },
	}
}

type advisoryReader struct {
	*run
	tally
	advisories []index.Advisory
	hasIndex   bool // the source has the database's own index, and so is all of it
}

func isDatabaseIndex(f *feed.File) bool {
	return strings.HasSuffix("/"+f.Path, "/index/db.json") && bytes.Contains(f.Head, []byte(`"modified"`))
}

func (r *advisoryReader) wants(f *feed.File) bool { return isDatabaseIndex(f) || osv.Is(f.Head) }

func (r *advisoryReader) read(f *feed.File) error {
	if isDatabaseIndex(f) {
		r.hasIndex = true
		return nil
	}
	text, err := f.ReadAll(maxAdvisory)
	if err != nil {
		return err
	}
	advisory, err := osv.Parse(text)
	if errors.Is(err, osv.ErrOtherEcosystem) {
		r.passedOver++
		return nil
	} else if err != nil {
		return err
	}
	r.advisories = append(r.advisories, *advisory)
	if advisory.Modified.After(r.date) {
		r.date = advisory.Modified
	}
	return nil
}

func (r *advisoryReader) finish(from origin) (_ tally, err error) {
	r.tally.read = len(r.advisories)
	isWhole := from.isFeed || r.hasIndex
	r.copied = isWhole && from.intact && len(r.advisories) > 0
	if r.copied {
		if err := r.replaceCopy(from); err != nil {
			return r.tally, err
		}
	}
	r.changed, err = r.w.AddAdvisories(r.advisories...)
	return r.tally, err
}

// replaceCopy withdraws the entries that an earlier whole copy had, and this one
// lacks. If a later copy is held, it is this one that has nothing to add.
func (r *advisoryReader) replaceCopy(from origin) error {
	state, err := r.w.Feed("go")
	if err != nil {
		return err
	}
	if r.date.Before(state.Copied) {
		r.warn(from.source + " was passed over: the index has a later copy of the Go advisories.")
		r.advisories = nil
		return nil
	}
	has := map[string]bool{}
	for i, a := range r.advisories {
		// osv.dev's copy has GitHub's entries too. Their absence from Go's own means nothing.
		r.advisories[i].Mirrored, has[a.ID] = strings.HasPrefix(a.ID, "GO-"), true
	}
	held, err := r.base.Advisories("")
	for _, a := range held {
		if a.Mirrored && !has[a.ID] && !r.date.IsZero() {
			r.advisories = append(r.advisories, index.Advisory{ID: a.ID, Modified: r.date, Withdrawn: true})
		}
	}
	return err
}
