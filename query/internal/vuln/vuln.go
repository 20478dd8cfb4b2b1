// Package vuln judges a vulnerability image by image. Every command and page takes
// its verdicts on vulnerabilities from here. It works in three steps:
//
//  1. Each kind of evidence makes claims about images in releases (vendor.go, system_claims.go,
//     modules.go, binary.go, node.go, commits.go, related.go, copied.go).
//  2. Rules weigh the claims about one image into findings (weigh.go).
//  3. The findings of its images give a release its status (verdict.go).
//
// Evidence about one image says nothing of another, unless that takes programs from it.
package vuln

import (
	"context"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/held"
	"github.com/reldex/reldex/query/internal/parallel"
)

// Status is how an image stands to a vulnerability.
type Status string

// The statuses of an image.
const (
	Affected    Status = "affected"
	Unknown     Status = "unknown"
	Fixed       Status = "fixed"
	NotAffected Status = "not_affected"
)

// worstFirst orders the statuses as a reader should meet them.
var worstFirst = [...]Status{Affected, Unknown, Fixed, NotAffected}

// Compare puts the worse status first.
func (s Status) Compare(t Status) int {
	return slices.Index(worstFirst[:], s) - slices.Index(worstFirst[:], t)
}

// Clear reports whether an image needs nothing done.
func (s Status) Clear() bool { return s == Fixed || s == NotAffected }

// Basis is a kind of evidence.
type Basis string

// The kinds of evidence.
const (
	ByVendor  Basis = "vendor"
	ByVersion Basis = "version"
	ByBinary  Basis = "binary" // what an image that was read holds
	ByCommit  Basis = "commit"
	ByRelated Basis = "related" // the advisory of a related flaw
)

// A Claim is what one piece of evidence says of an image.
type Claim struct {
	Status Status
	Basis  Basis
	// Package is empty if the claim is about all of the image, as a commit's is.
	Package, Version, FixedVersion string
	Directory                      string // of the Go module that has the package, unless that is the root
	Program                        string // the path of the program that has the package, in an image that was read
	Advisory                       string
	RPM                            bool   // it is about RPMs
	Justification                  string // CSAF's label for why the vendor says "not affected"
	// Why completes a sentence about the package, or stands alone if there is none.
	Why string
	// Uncollected is set if a later ingest may settle what is unknown. It is the name
	// of the repository whose facts are missing, [WholeRelease], [NoRPMs] or [NoContents].
	Uncollected string

	// Disputed is set if the status is unknown because the evidence disagrees.
	Disputed bool
	// TakenFrom is set if the claim is about the programs that the image takes from another, which it names.
	TakenFrom string
	// OwnProgramsOnly is set on a clearance if it is not known whether the image takes programs from others.
	OwnProgramsOnly bool
	// WholeModule is set if the advisory names no package, so that the flawed code may not be there at all.
	WholeModule bool

	// deniesFix is set on a commit's claim if history shows that the fix is missing, and does not merely lack a sign of it.
	deniesFix bool
	// foreign is set if the claim is about an RPM or a program that the image's own commits do not build.
	foreign bool
	// vendorMayPatch is set if Red Hat builds the package, and so may have fixed it without raising its version.
	vendorMayPatch bool
}

// IsRedHats reports whether a claim rests on Red Hat's data, which says nothing of the streams that it leaves out.
func (c Claim) IsRedHats() bool { return c.Basis == ByVendor || c.RPM }

// WholeRelease stands for a release of which not every image is known.
const WholeRelease = "release"

// AllImages is the name of the one finding that concerns the release as a whole, as Go's own
// vulnerabilities do.
const AllImages = ""

// A Finding is the claim that decides for an image and a package.
type Finding struct {
	Image string
	Claim
	// Others are the claims that it outweighed, or that keep it unknown.
	Others []Claim
}

// Engine judges some releases of an index. It keeps what it has read, so one engine
// should judge many vulnerabilities. It is not safe for concurrent use.
type Engine struct {
	// OnlyOpen is for a list of what is open. Commits are then not read for a vulnerability
	// of which every package is clear, as most are. They could only speak of other images.
	OnlyOpen bool

	ix    *index.Index
	fixes fix.Engine
	// columns numbers the releases that are judged, by position. Others have -1.
	columns  []int32
	releases []int
	pins     []pin
	sources  map[int]sources                // by release
	partial  []int                          // the releases of which not every image is known
	lists    map[string][]*index.ModuleList // by module, then by pin: see listsOf
	systems  map[string][]system            // by the names of packages: see systemsWith
	payloads map[int]*index.Release
	rpmOrder map[[2]string]int // see compareRPMs
	tracks   fix.Tracks        // see judgedTracks
	errata   map[string]string // versions, by the errata that payloads and graphs name

	// These are what is known of the images that were read. See builds.go.
	read          map[int]*readRelease
	builds        []*build
	labels        map[labelKey][]*build
	installations map[string][]installation // by the name of an RPM, or of its source
}

// A pin is a commit that some images of the judged releases were built from.
type pin struct {
	*index.Pin
	repo string
	// ownProgramsOnly is set if its Dockerfiles were not read.
	ownProgramsOnly bool
}

func (p pin) hasSourceOf(q pin) bool { return p.Commit == q.Commit && p.repo == q.repo }

// New returns an engine for some releases, which are given by position.
func New(ctx context.Context, ix *index.Index, tracks fix.Tracks, releases []int) (*Engine, error) {
	e := &Engine{
		ix: ix, fixes: fix.New(ix, tracks), releases: releases,
		columns: slices.Repeat([]int32{-1}, len(ix.Releases())), lists: map[string][]*index.ModuleList{},
		systems: map[string][]system{}, payloads: map[int]*index.Release{}, rpmOrder: map[[2]string]int{},
	}
	for column, release := range releases {
		e.columns[release] = int32(column)
		if ix.Releases()[release].Form > index.FormListing {
			continue
		}
		if r, err := ix.Release(release); err != nil {
			return nil, err
		} else if !held.Commits(r) {
			e.partial = append(e.partial, release)
		}
	}
	if err := e.readPins(ctx); err != nil {
		return nil, err
	}
	if err := e.readDockerfiles(); err != nil {
		return nil, err
	}
	return e, e.readBuilds()
}

func (e *Engine) readPins(ctx context.Context) error {
	// To read a few releases is quicker than to read every repository's pins.
	if e.judgesFew() && len(e.partial) == 0 {
		return e.readPinsOfReleases()
	}
	repos, err := e.ix.Repos()
	if err != nil {
		return err
	}
	byRepo, err := parallel.Map(ctx, append(repos, index.Repo{}), e.judgedPins)
	e.pins = slices.Concat(byRepo...)
	return err
}

// judgedPins returns a repository's pins, with only the releases that are judged.
func (e *Engine) judgedPins(repo index.Repo) (judged []pin, err error) {
	pins, err := e.ix.Pins(repo.Name)
	for i := range pins {
		p := &pins[i]
		p.Releases = slices.DeleteFunc(p.Releases, func(release int) bool { return !e.judges(release) })
		if len(p.Releases) > 0 {
			judged = append(judged, pin{Pin: p, repo: repo.Name})
		}
	}
	return judged, err
}

func (e *Engine) readPinsOfReleases() error {
	for _, release := range e.releases {
		r, err := e.release(release)
		if err != nil {
			return err
		}
		first := len(e.pins)
		for _, image := range r.Images {
			repo := image.Repo()
			i := slices.IndexFunc(e.pins[first:], func(p pin) bool { return p.Commit == image.Commit && p.repo == repo })
			switch {
			case image.Commit == "":
			case i < 0:
				e.pins = append(e.pins, pin{Pin: &index.Pin{Commit: image.Commit, Releases: []int{release}, Images: []string{image.Name}}, repo: repo})
			default:
				e.pins[first+i].Images = append(e.pins[first+i].Images, image.Name)
			}
		}
	}
	// A pin is judged sooner beside one that is much like it.
	slices.SortStableFunc(e.pins, func(p, q pin) int { return strings.Compare(p.repo, q.repo) })
	return nil
}

func (e *Engine) judgesFew() bool { return len(e.releases) <= 2 }
