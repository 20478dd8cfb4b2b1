// Package vuln judges a vulnerability image by image. Every command and page takes
// its verdicts on vulnerabilities from here. It works in three steps:
//
//  1. Each kind of evidence makes claims about images in releases (vendor.go, system_claims.go,
//     modules.go, binary.go, node.go, commits.go, related.go, copied.go). The rules for one
//     thing at a time are below: package gocode has those for Go, and redhat those for RPMs.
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
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/held"
	"github.com/reldex/reldex/query/internal/parallel"
	"github.com/reldex/reldex/query/internal/vuln/claim"
)

type (
	// Claim is [claim.Claim].
	Claim = claim.Claim
	// Status is [claim.Status].
	Status = claim.Status
	// Basis is [claim.Basis].
	Basis = claim.Basis
)

// The statuses of an image, and the kinds of evidence.
const (
	Affected    = claim.Affected
	Unknown     = claim.Unknown
	Fixed       = claim.Fixed
	NotAffected = claim.NotAffected

	ByVendor  = claim.ByVendor
	ByVersion = claim.ByVersion
	ByBinary  = claim.ByBinary
	ByCommit  = claim.ByCommit
	ByRelated = claim.ByRelated
)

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
	// OnlyStatuses is for a search for the releases that are clear. A claim on a system's RPM then has
	// neither version nor words, so that a hundred kernels which lack a fix share one, and are weighed once.
	OnlyStatuses bool

	ix    *index.Index
	fixes fix.Engine
	// columns numbers the releases that are judged, by position. Others have -1.
	columns  []int32
	releases []int
	pins     []pin
	sources  map[int]sources               // by release
	partial  []int                         // the releases of which not every image is known
	lists    map[string][]*fact.ModuleList // by module, then by pin: see listsOf
	systems  map[string][]system           // by the names of packages: see systemsWith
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
		columns: slices.Repeat([]int32{-1}, len(ix.Releases())), lists: map[string][]*fact.ModuleList{},
		systems: map[string][]system{}, payloads: map[int]*index.Release{}, rpmOrder: map[[2]string]int{},
	}
	for column, position := range releases {
		e.columns[position] = int32(column)
		if ix.Releases()[position].Form > release.FormListing {
			continue
		}
		if r, err := ix.Release(position); err != nil {
			return nil, err
		} else if !held.Commits(r) {
			e.partial = append(e.partial, position)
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
