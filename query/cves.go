package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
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
	// Reversed is set if To is older than From.
	Reversed bool `json:"reversed,omitempty"`
	// Closed are those that TO closes in some image. Each has only those images, and
	// its status says whether TO is clear of it everywhere.
	Closed []CVE `json:"closed"`
	// Opened are those that affect an image in TO, and did not in FROM.
	Opened []CVE `json:"opened"`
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
		start, end, err = findPair(ix, from, to, o.Arch)
	}
	if err != nil {
		return nil, err
	}
	keep, err := indexedImages(ix, o.Images)
	if err != nil {
		return nil, err
	}
	least, err := leastSeverity(o.Severity)
	if err != nil {
		return nil, err
	}
	list, err := listCVEs(ctx, ix, start, end, o.Open, keep)
	if err == nil && least != unrated {
		list.keepSevere(least)
	}
	return list, err
}

// A cveLister fills a list.
type cveLister struct {
	*CVEList
	ix       *index.Index
	from, to int
	gaps     uncollected
}

func listCVEs(ctx context.Context, ix *index.Index, from, to int, open bool, keep func(string) bool) (*CVEList, error) {
	l := &cveLister{ix: ix, from: from, to: to, CVEList: &CVEList{To: Describe(ix, to), Closed: []CVE{}, Opened: []CVE{}, Open: []CVE{}, Caveat: byVersions}}
	var named []string
	engine, err := vuln.New(ctx, ix, fix.TracksOf(ix, ""), slices.Compact([]int{from, to}))
	if err == nil && !open {
		l.From = new(Describe(ix, from))
		l.Reversed = Reversal(l.From.Version, l.To.Version) != ""
		named, err = namedCVEs(ix, from, to)
	}
	if err != nil {
		return nil, err
	}
	engine.OnlyOpen = open
	candidates, err := engine.Candidates(named)
	if err == nil && !open {
		candidates, err = engine.Differing(candidates)
	}
	if err != nil {
		return nil, err
	}
	all, err := engine.JudgeAll(ctx, candidates, keep)
	if err != nil {
		return nil, err
	}
	for i, judged := range all {
		cve := CVE{Vulnerability: describeVulnerability(candidates[i]), Status: Standing(cmp.Or(judged.Status(to), fix.Absent))}
		if open {
			l.addIfOpen(cve, judged.In(to))
		} else {
			l.addIfChanged(cve, judged)
		}
	}
	return l.CVEList, l.addWhatIsMissing(engine, keep)
}

// namedCVEs returns the CVEs that the changes which only one release has say they fix.
func namedCVEs(ix *index.Index, from, to int) (ids []string, err error) {
	repos, err := ix.Only(to, from)
	for _, node := range slices.Concat(repos...) {
		change, err := ix.Change(node)
		if err != nil {
			return nil, err
		}
		for _, m := range change.Mentions {
			if m.Fix && isCVE(m.ID) {
				ids = append(ids, m.ID)
			}
		}
	}
	return ids, err
}

// isUnseen reports whether a finding only says that an image's modules are not known.
// It would stand under every vulnerability, so it is told once.
func isUnseen(f vuln.Finding) bool { return f.Basis == vuln.ByVersion && f.Package == "" }

func (cve CVE) addTo(list *[]CVE, findings []vuln.Finding) {
	for _, f := range findings {
		cve.Components = append(cve.Components, componentOf(f))
	}
	if len(findings) > 0 {
		*list = append(*list, cve)
	}
}

func (l *cveLister) addIfOpen(cve CVE, findings []vuln.Finding) {
	findings = slices.DeleteFunc(findings, func(f vuln.Finding) bool { return f.Status.Clear() || isUnseen(f) })
	if len(findings) > 0 && findings[0].Status == vuln.Affected {
		cve.addTo(&l.Open, findings)
	} else {
		cve.addTo(&l.Unknown, findings)
	}
}

func (l *cveLister) addIfChanged(cve CVE, judged *vuln.Judgement) {
	var closed, opened, unknown []vuln.Finding
	var remaining []string
	for _, image := range judged.Images() {
		before, after := judged.Of(image, l.from), judged.Of(image, l.to)
		was, is := worstOf(before), worstOf(after)
		// A fix that a commit or the vendor announces closes what no version had shown.
		announced := is.Status == vuln.Fixed && is.Basis != vuln.ByVersion && !was.Status.Clear()
		mayHaveBeen := is.IsRedHats() && !was.Status.Clear() // affected, for all that Red Hat says
		switch {
		case is.Status == vuln.Affected && was.Status != vuln.Affected && !isUnseen(was) && !mayHaveBeen:
			opened = append(opened, is)
		case was.Status == vuln.Affected && is.Status == vuln.Unknown:
			unknown = append(unknown, is)
		case was.Status == vuln.Affected && is.Status.Clear(), announced:
			closed = append(closed, is)
		case was.Status == vuln.Affected && after == nil && was.Basis == vuln.ByVendor:
			unknown = append(unknown, vuln.Finding{Image: image, Claim: vuln.Claim{Status: vuln.Unknown, Basis: vuln.ByVendor, Why: "Red Hat says nothing of this stream"}})
		case was.Status == vuln.Affected && after == nil && judged.Status(l.to) != fix.Unknown:
			closed = append(closed, gone(was))
		}
		if after != nil && !is.Status.Clear() {
			remaining = append(remaining, image)
		}
	}
	cve.addTo(&l.Opened, opened)
	cve.addTo(&l.Unknown, unknown)
	cve.Remaining = remaining
	cve.addTo(&l.Closed, closed)
}

func worstOf(findings []vuln.Finding) vuln.Finding {
	if len(findings) == 0 {
		return vuln.Finding{}
	}
	return findings[0]
}

// gone is the finding for a package that a release no longer has in an image.
func gone(was vuln.Finding) vuln.Finding {
	return vuln.Finding{Image: was.Image, Claim: vuln.Claim{
		Status: vuln.NotAffected, Basis: was.Basis, Package: was.Package, Advisory: was.Advisory,
		Why: "is no longer in the image, or the image is no longer in the release",
	}}
}

// addWhatIsMissing names the facts that the list could not draw on.
func (l *cveLister) addWhatIsMissing(engine *vuln.Engine, keep func(string) bool) error {
	missing, err := missingOfSystem(l.ix, l.from, l.to)
	if err != nil {
		return err
	}
	l.Caveat += missing
	has, err := hasFeed(l.ix, "go")
	if err != nil || !has {
		l.Gaps = []Gap{{Releases: []string{l.To.Version}, Cause: "the index has no Go advisories", Remedy: advisoriesRemedy}}
		return err
	}
	unseen, err := engine.BlindSpots(keep)
	if err != nil {
		return err
	}
	for _, release := range slices.Compact([]int{l.from, l.to}) {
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
