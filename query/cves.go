package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/naming"
	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/query/internal/vuln"
)

// CVEOptions are the settings of [CVEs].
type CVEOptions struct {
	// Open lists all that TO still has, instead of what changed. FROM is then not used.
	Open   bool
	Images []string // only these, by name or pattern
	// Severity keeps those that are rated so or worse: low, moderate, important or critical.
	Severity string
	Arch     string
}

// CVEList is the answer of [CVEs]. Its lists are by id.
type CVEList struct {
	From *Release `json:"from,omitempty"`
	To   Release  `json:"to"`
	// Images are the names or patterns that the list is narrowed to, if any.
	Images []string `json:"images,omitempty"`
	// Reversed is set if To is older than From.
	Reversed bool `json:"reversed,omitempty"`
	// Closed are those that TO closes in some image. Each has only those images, and
	// its status says whether TO is clear of it everywhere.
	Closed []CVE `json:"closed"`
	// Opened are those that affect TO, and of which FROM was clear.
	Opened []CVE `json:"opened"`
	// Spread are those that affect more images in TO, but were open in FROM already, or could not be ruled out.
	Spread []CVE `json:"spread,omitempty"`
	// Totals count all that are open in each release. A changelog does not count them.
	Totals *CVETotals `json:"totals,omitempty"`
	// Open are those that affect some image of TO. Only CVEOptions.Open lists them.
	Open []CVE `json:"open"`
	// Unknown are those that may: with Open, the others that cannot be ruled out, and
	// else those of which an affected image has become unknown.
	Unknown []CVE `json:"unknown,omitempty"`
	// Unseen are the images whose Go modules cannot be known, whatever is ingested.
	Unseen []Component `json:"unseen,omitempty"`
	Caveat string      `json:"caveat"`
	Gaps   []Gap       `json:"gaps,omitempty"`
}

// CVETotals count the vulnerabilities that affect some image, before an update and after it.
type CVETotals struct {
	Before int `json:"before"`
	After  int `json:"after"`
}

// CVE is a vulnerability in a list.
type CVE struct {
	Vulnerability
	Status     Standing    `json:"status"` // of TO as a whole
	Components []Component `json:"components"`
	// Remaining names the images of TO that are affected or unknown, in the list of closed ones.
	Remaining []string `json:"remaining,omitempty"`
}

// CVEs lists the vulnerabilities that one release closes and opens, image by image,
// as against another. If from is empty, that is the release before, as in [Changelog].
func CVEs(ctx context.Context, ix *index.Index, from, to string, o CVEOptions) (*CVEList, error) {
	if o.Open && from != "" {
		return nil, fmt.Errorf("a release to start from is %w when all that is open is listed", ErrInvalid)
	}
	var start, end int
	var err error
	if o.Open {
		end, err = Find(ix, to, o.Arch)
		start = end
	} else {
		start, end, err = naming.FindPair(ix, from, to, o.Arch)
	}
	if err != nil {
		return nil, err
	}
	keep, err := naming.IndexedImages(ix, o.Images)
	if err != nil {
		return nil, err
	}
	least, err := leastSeverity(o.Severity)
	if err != nil {
		return nil, err
	}
	scope := changedCVEs
	if o.Open {
		scope = openCVEs
	}
	list, err := listCVEs(ctx, ix, cveQuestion{scope, start, end, keep, least})
	if err != nil {
		return nil, err
	}
	if list.Images = o.Images; least != scan.Unrated {
		list.keepSevere(least)
	}
	list.Gaps, err = withAdvisoryGaps(ix, list.Gaps, versionOf(ix, start), versionOf(ix, end))
	return list, err
}

// A cveScope is what a list of vulnerabilities has.
type cveScope int

const (
	openCVEs    cveScope = iota // all that one release has
	changedCVEs                 // those that an update closes or opens, with the totals
	closedCVEs                  // the same with no totals, which is much quicker between neighbours
)

type cveQuestion struct {
	scope    cveScope
	from, to int
	keep     func(image string) bool // nil for all
	least    scan.Severity           // of those that the totals count
}

// A cveLister fills a list.
type cveLister struct {
	*CVEList
	cveQuestion
	ix   *index.Index
	gaps uncollected
}

func listCVEs(ctx context.Context, ix *index.Index, q cveQuestion) (*CVEList, error) {
	l := &cveLister{ix: ix, cveQuestion: q, CVEList: &CVEList{To: Describe(ix, q.to), Closed: []CVE{}, Opened: []CVE{}, Open: []CVE{}, Caveat: byVersions}}
	engine, err := vuln.New(ctx, ix, fix.TracksOf(ix, ""), slices.Compact([]int{q.from, q.to}))
	if err != nil {
		return nil, err
	}
	engine.OnlyOpen = q.scope == openCVEs
	candidates, err := l.candidates(engine)
	if err != nil {
		return nil, err
	}
	all, err := engine.JudgeAll(ctx, candidates, q.keep)
	if err != nil {
		return nil, err
	}
	if q.scope != openCVEs {
		l.From = new(Describe(ix, q.from))
		l.Reversed = Reversal(l.From.Version, l.To.Version) != ""
	}
	l.Caveat = withCoverage(l.Caveat, ix, engine, q.keep, slices.Compact([]int{q.from, q.to})...)
	if !engine.ReadAlike(q.from, q.to, q.keep) {
		l.Caveat += " " + readInOne
	} else if q.scope == changedCVEs {
		l.Totals = &CVETotals{}
	}
	for i, judged := range all {
		l.add(describeVulnerability(candidates[i]), judged)
	}
	return l.CVEList, l.addWhatIsMissing(engine, slices.Compact([]int{q.from, q.to}))
}

// candidates returns the vulnerabilities that may belong in the list.
func (l *cveLister) candidates(engine *vuln.Engine) ([]*vuln.Vulnerability, error) {
	if l.scope == openCVEs {
		return engine.Candidates(nil)
	}
	named, err := vuln.NamedCVEs(l.ix, l.from, l.to)
	if err != nil {
		return nil, err
	}
	all, err := engine.Candidates(named)
	if err != nil || l.scope == changedCVEs {
		return all, err
	}
	return engine.Differing(all)
}

func (l *cveLister) add(v Vulnerability, judged *vuln.Judgement) {
	cve := CVE{Vulnerability: v, Status: Standing(cmp.Or(judged.Status(l.to), fix.Absent))}
	if l.scope == openCVEs {
		l.addIfOpen(cve, judged.In(l.to))
		return
	}
	change := judged.Between(l.from, l.to)
	cve.addTo(&l.Opened, change.Opened)
	cve.addTo(&l.Spread, change.Spread)
	cve.addTo(&l.Unknown, change.Doubted)
	cve.Remaining = change.Remaining
	cve.addTo(&l.Closed, change.Closed)
	if l.Totals == nil || scan.SeverityOf(v.Severity) < l.least {
		return
	}
	if judged.IsOpen(l.from) {
		l.Totals.Before++
	}
	if judged.IsOpen(l.to) {
		l.Totals.After++
	}
}

func (cve CVE) addTo(list *[]CVE, findings []vuln.Finding) {
	for _, f := range findings {
		cve.Components = append(cve.Components, componentOf(f))
	}
	if len(findings) > 0 {
		*list = append(*list, cve)
	}
}

func (l *cveLister) addIfOpen(cve CVE, findings []vuln.Finding) {
	findings = slices.DeleteFunc(findings, func(f vuln.Finding) bool { return f.Status.Clear() || f.IsBlindSpot() })
	if len(findings) > 0 && findings[0].Status == vuln.Affected {
		cve.addTo(&l.Open, findings)
	} else {
		cve.addTo(&l.Unknown, findings)
	}
}

// addWhatIsMissing names the facts of some releases that the list could not draw on.
func (l *cveLister) addWhatIsMissing(engine *vuln.Engine, releases []int) error {
	missing, err := missingOfSystem(l.ix, releases...)
	if err != nil {
		return err
	}
	l.Caveat += missing
	has, err := hasGoAdvisories(l.ix)
	if err != nil || !has {
		l.Gaps = []Gap{{Releases: []string{l.To.Version}, Cause: "the index has no Go advisories", Remedy: advisoriesRemedy}}
		return err
	}
	unseen, err := engine.BlindSpots(l.keep)
	if err != nil {
		return err
	}
	for _, release := range releases {
		l.gaps.add(l.ix, release, unseen.In(release))
	}
	for _, f := range unseen.In(l.to) {
		if f.Uncollected == "" {
			l.Unseen = append(l.Unseen, componentOf(f))
		}
	}
	l.Gaps = l.gaps
	return nil
}

// leastSeverity reads a list of severities, and returns the lowest. It is unrated if the list is empty.
func leastSeverity(list string) (least scan.Severity, err error) {
	for _, word := range wordsOfList(list) {
		severity := scan.SeverityOf(word)
		if severity == scan.Unrated {
			return 0, fmt.Errorf("severity %q is %w: use low, moderate (or medium), important (or high) or critical", word, ErrInvalid)
		}
		least = min(cmp.Or(least, severity), severity)
	}
	return least, nil
}

// keepSevere narrows a list to the vulnerabilities of some severity or a worse one, and says how many have none.
func (l *CVEList) keepSevere(least scan.Severity) {
	withNone := 0
	for _, list := range []*[]CVE{&l.Closed, &l.Opened, &l.Spread, &l.Open, &l.Unknown} {
		*list = slices.DeleteFunc(*list, func(cve CVE) bool {
			if cve.Severity == "" {
				withNone++
			}
			return scan.SeverityOf(cve.Severity) < least
		})
	}
	if withNone > 0 {
		l.Caveat += fmt.Sprintf(" Left out, as the index has no rating of them: %d.", withNone)
	}
}
