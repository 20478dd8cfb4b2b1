package vuln

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/vuln/gocode"
)

// A Judgement is all the evidence on one vulnerability, for an engine's releases.
// It is a table of images by releases. Most cells repeat their neighbour, so each
// distinct list of claims is kept once, and a cell holds only ids.
type Judgement struct {
	*Engine
	// asked accepts the images that the question is about, and keep also those that they take
	// programs from. Both are nil if it is about all.
	asked, keep func(image string) bool
	// commitsAlone is set if no advisory says which images the vulnerability concerns.
	commitsAlone bool
	// foundNearby has, by release, a package that a neighbour's build of one of its unread images has.
	foundNearby map[int]Claim

	sets   [][]Claim // by id
	rows   map[string][]cell
	images []string // the names of the rows, sorted
	// standings has the statuses that each release's findings have, by column.
	standings []statusSet
	weighed   map[cell]weighed // what the rules have made of each distinct cell
}

// A claimSet is the id of a list of claims, within one judgement.
type claimSet int32

const noClaims claimSet = 0

// bases are the kinds of evidence, in the order of a cell. All that is said of single
// packages stands with ByVersion, though the vendor may have said it.
var bases = [...]Basis{ByVendor, ByVersion, ByCommit, ByRelated}

// A cell is the evidence on one image in one release.
type cell [len(bases)]claimSet

// Judge gathers the evidence on a vulnerability, for the images that keep accepts.
// If keep is nil, every image is judged.
func (e *Engine) Judge(v *Vulnerability, keep func(image string) bool) (*Judgement, error) {
	j := e.newJudgement(keep)
	targets := v.targets()
	if err := cmp.Or(j.claimVersions(targets), j.claimRelated(v)); err != nil {
		return nil, err
	}
	j.claimPrograms(targets, v.Flaws)
	for _, flaw := range v.Flaws {
		j.claimImageRPMs(flaw)
		if err := cmp.Or(j.claimVendor(flaw), j.claimRPMs(flaw)); err != nil {
			return nil, err
		}
	}
	if err := j.claimNodePrograms(targets); err != nil {
		return nil, err
	}
	if e.OnlyOpen && !j.hasOpenClaim() {
		return j.finish(), nil
	}
	for _, cve := range v.CVEs() {
		if err := j.claimCommits(cve); err != nil {
			return nil, err
		}
	}
	j.claimAbsence(targets)
	j.commitsAlone = !v.saysWhomItConcerns()
	return j.finish(), nil
}

// hasOpenClaim reports whether the vendor or some package's version leaves an image in doubt.
func (j *Judgement) hasOpenClaim() bool {
	isOpen := func(c Claim) bool {
		isOfUnknownGo := gocode.IsGoItself(c.Package) && c.Basis == ByVersion
		namesPackage := c.Package != "" && !isOfUnknownGo
		isSpecific := namesPackage || c.IsRedHats()
		return isSpecific && !c.Status.Clear()
	}
	return slices.ContainsFunc(j.sets, func(claims []Claim) bool { return slices.ContainsFunc(claims, isOpen) })
}

// JudgeAll is [Engine.Judge] for many vulnerabilities, on every core.
func (e *Engine) JudgeAll(ctx context.Context, all []*Vulnerability, keep func(image string) bool) ([]*Judgement, error) {
	judged, workers := make([]*Judgement, len(all)), runtime.GOMAXPROCS(0)
	var group errgroup.Group
	for worker := range workers {
		own := *e // it shares what has been read so far, and keeps the rest to itself
		own.lists, own.systems, own.payloads = maps.Clone(e.lists), maps.Clone(e.systems), maps.Clone(e.payloads)
		own.rpmOrder = maps.Clone(e.rpmOrder)
		group.Go(func() (err error) {
			for i := worker; i < len(all) && err == nil; i += workers {
				judged[i], err = own.Judge(all[i], keep)
				err = cmp.Or(err, ctx.Err())
			}
			return err
		})
	}
	return judged, group.Wait()
}

// Ships judges which images have a module at some version or a later one. Those
// count as fixed, and those with an older one as affected.
func (e *Engine) Ships(module, version string, keep func(image string) bool) (*Judgement, error) {
	j := e.newJudgement(keep)
	older := fact.AffectedModule{Path: module, Ranges: []fact.AffectedRange{{Fixed: version}}}
	targets := []gocode.Target{{AffectedModule: older}}
	if err := j.claimVersions(targets); err != nil {
		return nil, err
	}
	j.claimPrograms(targets, nil)
	return j.finish(), nil
}

// BlindSpots finds the images whose modules are not all known, which are unknown for
// any advisory. They are all that is left when the question is a module that nobody has.
func (e *Engine) BlindSpots(keep func(image string) bool) (*Judgement, error) {
	return e.Ships("no such module", "", keep)
}

func (e *Engine) newJudgement(keep func(image string) bool) *Judgement {
	return &Judgement{Engine: e, asked: keep, keep: e.withSources(keep), sets: [][]Claim{noClaims: nil}, rows: map[string][]cell{}, weighed: map[cell]weighed{}, foundNearby: map[int]Claim{}}
}

// note keeps a list of claims, and returns the id by which cells hold it.
func (j *Judgement) note(claims ...Claim) claimSet {
	if len(claims) == 0 {
		return noClaims
	}
	if last := len(j.sets) - 1; !slices.Equal(claims, j.sets[last]) {
		j.sets = append(j.sets, claims)
	}
	return claimSet(len(j.sets) - 1)
}

// claim adds claims of one kind to the cells of some images and releases, which are given by position.
func (j *Judgement) claim(basis Basis, images []string, releases []int, claims claimSet) {
	if claims == noClaims || len(releases) == 0 {
		return
	}
	kind := slices.Index(bases[:], basis)
	for _, image := range images {
		row := j.rows[image]
		if row == nil {
			if j.keep != nil && image != AllImages && !j.keep(image) {
				continue
			}
			row = make([]cell, len(j.releases))
			j.rows[image] = row
		}
		before, after := noClaims, claims // what the last cell held, and what that became
		for _, release := range releases {
			held := &row[j.columns[release]][kind]
			if *held != before {
				before, after = *held, j.note(slices.Concat(j.sets[*held], j.sets[claims])...)
			}
			*held = after
		}
	}
}

// retract takes back some of the claims on the packages of an image.
func (j *Judgement) retract(image string, release int, isMeant func(Claim) bool) {
	if claims := j.versionClaims(image, release); slices.ContainsFunc(claims, isMeant) {
		j.rows[image][j.columns[release]][slices.Index(bases[:], ByVersion)] = j.note(slices.DeleteFunc(slices.Clone(claims), isMeant)...)
	}
}

// claimsAt returns the claims of one kind on an image of a release.
func (j *Judgement) versionClaims(image string, release int) []Claim {
	if j.rows[image] == nil {
		return nil
	}
	return j.claimsIn(j.rows[image][j.columns[release]], ByVersion)
}

func (j *Judgement) claimsIn(c cell, basis Basis) []Claim {
	return j.sets[c[slices.Index(bases[:], basis)]]
}

func (j *Judgement) isAsked(image string) bool {
	return j.asked == nil || image == AllImages || j.asked(image)
}

// finish adds the claims that follow from the others, and gives each release its status.
func (j *Judgement) finish() *Judgement {
	j.claimCopiedPrograms()
	maps.DeleteFunc(j.rows, func(image string, _ []cell) bool { return !j.isAsked(image) })
	j.doubtPartlyRead()
	j.doubtSilence()
	if j.commitsAlone {
		j.doubtOtherImages()
	}
	j.images, j.standings = slices.Sorted(maps.Keys(j.rows)), make([]statusSet, len(j.releases))
	for _, row := range j.rows {
		var last cell
		var statuses statusSet
		for column, c := range row {
			if c != last {
				last, statuses = c, j.weigh(c).statuses
			}
			j.standings[column] |= statuses
		}
	}
	return j
}
