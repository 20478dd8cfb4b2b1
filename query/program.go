package query

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/query/internal/triage"
	"github.com/reldex/reldex/query/internal/vuln"
)

// ProgramOptions are the settings of [TriageProgram].
type ProgramOptions struct {
	// Severity keeps the vulnerabilities that are rated so or worse, and those that are not rated.
	Severity string
	// Arch chooses the releases to look in. If it is empty, that is the program's own.
	Arch string
}

// TriagedProgram is the answer of [TriageProgram].
type TriagedProgram struct {
	Program Program `json:"program"`
	// Origin is nil if no indexed release has the program's build or its commit.
	Origin *ProgramOrigin `json:"origin,omitempty"`
	// Findings has each vulnerability that concerns one of its modules or its Go, worst first.
	Findings []ProgramFinding `json:"findings"`
	// Take is the lowest release whose copy is known to be clear of all that affects the program.
	Take string `json:"take,omitempty"`
	// Best is the lowest release whose copy is clear of the most. It is Take, if there is one.
	Best *BestCopy `json:"best,omitempty"`
	// UnreadCopies counts the later releases whose copy was not read, and so has an unknown Go.
	UnreadCopies int   `json:"unreadCopies,omitempty"`
	Gaps         []Gap `json:"gaps,omitempty"`
}

// ProgramOrigin is where a program came from.
type ProgramOrigin struct {
	Image    string   `json:"image"`
	Releases []string `json:"releases"`
	// Basis is "binary" if their image has the same build, and "commit" if it is only built from the same commit.
	Basis string `json:"basis"`
}

// ProgramFinding is how a program stands to one vulnerability.
type ProgramFinding struct {
	Vulnerability
	Claim
	Others []Claim `json:"others,omitempty"` // on its other modules
	// Take is the lowest release whose copy is known to be clear of this one.
	Take string `json:"take,omitempty"`
}

// BestCopy is where to get a better build of a program.
type BestCopy struct {
	Release string `json:"release"`
	Image   string `json:"image"`
	Path    string `json:"path,omitempty"` // if the image was read
	Closes  int    `json:"closes"`         // of the findings that are affected
}

// Count returns how many findings have a status.
func (t *TriagedProgram) Count(status ImageStatus) (n int) {
	for _, f := range t.Findings {
		if f.Status == status {
			n++
		}
	}
	return n
}

// TriageProgram says where a Go program came from, what affects it, and which release has a clear copy.
// Package ingest reads a program from a file.
func TriageProgram(ctx context.Context, ix *index.Index, p *fact.Program, o ProgramOptions) (*TriagedProgram, error) {
	least, err := leastSeverity(o.Severity)
	if err != nil {
		return nil, err
	}
	all, err := tracksForProgram(ix, p, o.Arch)
	if err != nil {
		return nil, err
	}
	engine, err := vuln.New(ctx, ix, all, tracks(all).positions())
	if err != nil {
		return nil, err
	}
	found, err := engine.JudgeProgram(p)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(found, func(a, b vuln.ProgramFinding) int { return a.Status.Compare(b.Status) })

	t := &TriagedProgram{Program: programOf(p), Findings: []ProgramFinding{}}
	copies := engine.CopiesOf(p)
	t.Origin = originOf(ix, copies)
	later, err := engine.LaterCopies(p, copies)
	if err != nil {
		return nil, err
	}
	closes := make([]int, len(later))
	for _, f := range found {
		if !triage.Counts(scan.SeverityOf(f.Severity()), least) {
			continue
		}
		finding := ProgramFinding{Vulnerability: describeVulnerability(f.Vulnerability), Claim: claimOf(f.Claim), Others: componentOf(f.Finding).Others}
		if !f.Status.Clear() {
			isClear, err := engine.ClearCopies(f.Vulnerability, later)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			for i := range later {
				if isClear[i] && finding.Take == "" {
					finding.Take = versionOf(ix, later[i].Release)
				}
				if isClear[i] && f.Status == vuln.Affected {
					closes[i]++
				}
			}
		}
		t.Findings = append(t.Findings, finding)
	}
	t.chooseCopy(ix, later, closes)
	if p.IsOpaque() {
		t.Gaps = []Gap{{Cause: "the program lists neither its modules nor its packages, so only its Go is judged", Remedy: "ask what is open in the release that it came from (run `reldex cves --open`)"}}
	}
	if len(p.Embeds) > 0 {
		t.Gaps = append(t.Gaps, Gap{
			Cause:  "the program embeds others, which are not judged: " + strings.Join(p.Embeds, ", "),
			Remedy: "read the release that it came from with --contents, and ask with `reldex cves --open`",
		})
	}
	has, err := hasGoAdvisories(ix)
	if !has {
		t.Gaps = append(t.Gaps, Gap{Cause: "the index has no Go advisories", Remedy: advisoriesRemedy})
	}
	if err == nil {
		t.Gaps, err = withFeedGaps(ix, t.Gaps, fact.FeedGo, fact.FeedRedHat)
	}
	return t, err
}

// tracksForProgram goes by the program's own architecture, unless the index has no release of it.
func tracksForProgram(ix *index.Index, p *fact.Program, wanted string) (fix.Tracks, error) {
	if arch, ok := release.ParseArch(wanted); ok {
		return fix.TracksOf(ix, arch), nil
	} else if wanted != "" {
		return nil, fmt.Errorf("the architecture %q is %w", wanted, ErrInvalid)
	}
	if own := fix.TracksOf(ix, path.Base(p.Platform)); len(own) > 0 && p.Platform != "" {
		return own, nil
	}
	return fix.TracksOf(ix, ""), nil
}

func originOf(ix *index.Index, copies []vuln.Copy) (origin *ProgramOrigin) {
	for _, basis := range []vuln.Basis{vuln.ByBinary, vuln.ByCommit} {
		for _, c := range copies {
			wasRead := c.Program != nil
			if !c.IsSame || wasRead != (basis == vuln.ByBinary) {
				continue
			}
			origin = cmp.Or(origin, &ProgramOrigin{Image: c.Image, Basis: string(basis)})
			origin.Releases = slices.Compact(append(origin.Releases, versionOf(ix, c.Release)))
		}
		if origin != nil {
			break
		}
	}
	return origin
}

// chooseCopy is given, for each copy, how many of the affected findings it closes.
func (t *TriagedProgram) chooseCopy(ix *index.Index, copies []vuln.Copy, closes []int) {
	for i, c := range copies {
		if c.Program == nil {
			t.UnreadCopies++
		}
		if closes[i] > cmp.Or(t.Best, new(BestCopy)).Closes {
			t.Best = &BestCopy{Release: versionOf(ix, c.Release), Image: c.Image, Path: cmp.Or(c.Program, new(fact.Program)).Path, Closes: closes[i]}
		}
	}
	if t.Best != nil && t.Best.Closes == t.Count(ImageAffected) {
		t.Take = t.Best.Release
	}
}
