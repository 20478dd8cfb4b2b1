package query

import (
	"cmp"
	"context"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/held"
	"github.com/reldex/reldex/query/internal/naming"
	"github.com/reldex/reldex/query/internal/parallel"
	"github.com/reldex/reldex/query/internal/vuln"
)

// ErratumReport is what the index knows of one of Red Hat's errata. If only a payload
// or an update graph names it, that is its release.
type ErratumReport struct {
	ID       string    `json:"id"`
	URL      string    `json:"url"`
	Title    string    `json:"title,omitempty"`
	Severity string    `json:"severity,omitempty"`
	Issued   time.Time `json:"issued,omitzero"`
	// Release is empty for an erratum of RHEL's. It need not be indexed.
	Release string          `json:"release,omitempty"`
	CVEs    []Vulnerability `json:"cves"`
	Bugs    []string        `json:"bugs"`
	// DisputedBugs are those of Bugs that other evidence denies, for the release that was
	// asked about if it has the erratum, or else for the erratum's own.
	DisputedBugs []string `json:"disputedBugs,omitempty"`
}

// findErratum returns nil if the index knows nothing of an erratum, and no bulletin if it knows only its release.
func findErratum(ix *index.Index, id string) (*ErratumReport, *fact.Bulletin, error) {
	b, err := ix.Bulletin(id)
	version, releaseErr := held.ErratumRelease(ix, id)
	if err = cmp.Or(err, releaseErr); err != nil {
		return nil, nil, err
	}
	report := &ErratumReport{ID: id, URL: fact.ErratumURL(id), Release: version, CVEs: []Vulnerability{}, Bugs: []string{}}
	switch {
	case b == nil && version == "":
		return nil, nil, nil
	case b == nil:
		return report, nil, nil
	}
	report.Title, report.Severity, report.Issued, report.Bugs = b.Title, b.Severity, b.Issued, append(report.Bugs, b.Bugs...)
	for _, cve := range b.CVEs {
		report.CVEs = append(report.CVEs, Vulnerability{ID: cve.ID, Summary: cve.Title, Severity: cve.Severity})
	}
	return report, b, nil
}

// erratumNotHeld says why an erratum has no CVEs and bugs.
const erratumNotHeld = "The index does not have the erratum itself, with its CVEs and bugs: " + held.RedHatRemedy +
	". Red Hat publishes only its security errata (RHSA) in that form."

// answerErratum says which releases have an erratum: its own and the later ones of that
// stream or, for one of RHEL's, those whose operating system has its packages.
func (w *which) answerErratum(ctx context.Context, id string) (err error) {
	var b *fact.Bulletin
	if w.Erratum, b, err = findErratum(w.ix, id); err != nil {
		return err
	}
	w.Streams, w.Matches = []Verdict{}, []Match{}
	f := w.nothing()
	switch {
	case w.Erratum == nil:
		w.NotSearched = "No indexed release or update graph names this erratum. " + erratumNotHeld
	case w.Erratum.Release == "":
		w.Title, w.Caveat = b.Title, onlySystemRPMs
		return w.answerByImage(ctx, func(e *vuln.Engine) (*vuln.Judgement, error) { return e.Judge(vuln.OfErratum(b), w.images) },
			"No indexed operating system is known to have its packages.")
	case b == nil:
		w.Caveat = erratumNotHeld
		fallthrough
	default:
		w.Title, f = w.Erratum.Title, w.engine.Listed(fix.NewListing(w.Erratum.Release, id, w.Erratum.URL))
	}
	if w.Streams, _, err = verdictsOn(w.ix, f); err == nil && w.in >= 0 {
		w.In, err = w.standingOf(f)
	}
	if err != nil || b == nil {
		return err
	}
	return w.addDisputedBugs(ctx)
}

func (w *which) addDisputedBugs(ctx context.Context) error {
	release := w.in
	if w.In == nil || w.In.Status != Present {
		own := naming.WithVersion(w.ix, w.Erratum.Release)
		if len(own) == 0 {
			return nil
		}
		release = own[0]
	}
	engine := fix.New(w.ix, fix.TracksOf(w.ix, ""))
	disputed, err := parallel.Map(ctx, w.Erratum.Bugs, func(bug string) (bool, error) {
		f, err := engine.Issue(bug)
		return err == nil && f.In(release).Disputed, err
	})
	for i, isDisputed := range disputed {
		if isDisputed {
			w.Erratum.DisputedBugs = append(w.Erratum.DisputedBugs, w.Erratum.Bugs[i])
		}
	}
	return err
}
