package vuln

import (
	"cmp"
	"maps"
	"slices"

	"github.com/reldex/reldex/index"
)

// A Judgement is all the evidence on one vulnerability, for an engine's releases.
// It is a table of images by releases, in which most cells repeat their neighbour,
// so a cell only numbers its claims.
type Judgement struct {
	*Engine
	keep   func(image string) bool
	sets   [][]Claim // by claimSet
	rows   map[string][]cell
	images []string // the names of the rows, in order
	// standings has the statuses that each release's findings have, by column.
	standings []statusSet
	weighed   map[cell]weighed
}

// A claimSet numbers some claims of a judgement.
type claimSet int32

const noClaims claimSet = 0

// bases are the kinds of evidence, in the order of a cell. All that is said of single
// packages stands with ByVersion, though the vendor may have said it.
var bases = [...]Basis{ByVendor, ByVersion, ByCommit}

// A cell is the evidence on one image in one release.
type cell [len(bases)]claimSet

// Judge gathers the evidence on a vulnerability, for the images that keep accepts.
// If keep is nil, that is all.
func (e *Engine) Judge(v *Vulnerability, keep func(image string) bool) (*Judgement, error) {
	j := e.newJudgement(keep)
	if err := j.claimVersions(targetsOf(v)); err != nil {
		return nil, err
	}
	for _, flaw := range v.Flaws {
		if err := cmp.Or(j.claimVendor(flaw), j.claimRPMs(flaw)); err != nil {
			return nil, err
		}
	}
	for _, cve := range v.CVEs() {
		if err := j.claimCommits(cve); err != nil {
			return nil, err
		}
	}
	return j.finish(), nil
}

// Ships judges which images have a module at some version or a later one. Those
// count as fixed, and those with an older one as affected.
func (e *Engine) Ships(module, version string, keep func(image string) bool) (*Judgement, error) {
	j := e.newJudgement(keep)
	older := index.AffectedModule{Path: module, Ranges: []index.AffectedRange{{Fixed: version}}}
	if err := j.claimVersions([]target{{AffectedModule: older}}); err != nil {
		return nil, err
	}
	return j.finish(), nil
}

// Unseen judges a module that no image has. Its findings are the images whose
// modules are not all known, and would be unknown for any advisory.
func (e *Engine) Unseen(keep func(image string) bool) (*Judgement, error) {
	return e.Ships("no such module", "", keep)
}

// Images returns the images that have a finding in some release, in order.
func (j *Judgement) Images() []string { return j.images }

func (e *Engine) newJudgement(keep func(image string) bool) *Judgement {
	return &Judgement{Engine: e, keep: keep, sets: [][]Claim{noClaims: nil}, rows: map[string][]cell{}, weighed: map[cell]weighed{}}
}

// note numbers some claims, so that they can be made of many images and releases.
func (j *Judgement) note(claims ...Claim) claimSet {
	if len(claims) == 0 {
		return noClaims
	}
	if last := len(j.sets) - 1; !slices.Equal(claims, j.sets[last]) {
		j.sets = append(j.sets, claims)
	}
	return claimSet(len(j.sets) - 1)
}

// claim adds claims of one kind to some images of some releases.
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
		before, after := noClaims, claims
		for _, release := range releases {
			held := &row[j.columns[release]][kind]
			if *held != before {
				before, after = *held, j.note(slices.Concat(j.sets[*held], j.sets[claims])...)
			}
			*held = after
		}
	}
}

func (j *Judgement) finish() *Judgement {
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
