package vuln

import (
	"cmp"
	"slices"

	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/vuln/claim"
)

// A statusSet has a bit for each status.
type statusSet uint8

func setOf(s Status) statusSet { return 1 << slices.Index(claim.WorstFirst[:], s) }

func (set statusSet) has(s Status) bool { return set&setOf(s) != 0 }

// standing is the status of a release whose findings have some statuses.
func (set statusSet) standing() fix.Status {
	switch {
	case set == 0:
		return fix.Unconcerned
	case set.has(Affected) && set.has(Fixed):
		return fix.Partial
	case set.has(Affected):
		return fix.Absent
	case set.has(Unknown):
		return fix.Unknown
	}
	return fix.Present
}

// Status returns how a release stands. It is Unconcerned if there is no evidence.
func (j *Judgement) Status(release int) fix.Status {
	if j.columns[release] < 0 {
		return fix.Unconcerned
	}
	return j.standings[j.columns[release]].standing()
}

// In returns the findings of a release, worst first and then by image.
func (j *Judgement) In(release int) (findings []Finding) {
	for _, image := range j.images {
		findings = append(findings, j.Of(image, release)...)
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return claim.WorseFirst(a.Claim, b.Claim) })
	return findings
}

// Of returns the findings of one image of a release, worst first.
func (j *Judgement) Of(image string, release int) []Finding {
	findings := slices.Clone(j.weighedAt(image, release).findings)
	for i := range findings {
		findings[i].Image = image
	}
	return findings
}

func (j *Judgement) weighedAt(image string, release int) weighed {
	row := j.rows[image]
	if row == nil || j.columns[release] < 0 {
		return weighed{}
	}
	return j.weigh(row[j.columns[release]])
}

// AsJudge returns the judge of whether every image of a release is clear.
func (j *Judgement) AsJudge() fix.Judge {
	return func(_ *fix.Track, release int) fix.Status { return j.Status(release) }
}

// IsDisputed reports whether a release is unknown, and the evidence on some image disagrees.
func (j *Judgement) IsDisputed(release int) bool {
	return j.Status(release) == fix.Unknown && slices.ContainsFunc(j.In(release), func(f Finding) bool { return f.Disputed })
}

// JudgeOf returns the judge of one image in the releases after one. An image is also clear
// once it has dropped a Go module. That the vendor is silent clears nothing.
func (j *Judgement) JudgeOf(image string, from int) fix.Judge {
	statusOf := j.follow(image)
	needsWord := slices.ContainsFunc(j.weighedAt(image, from).findings, Finding.IsRedHats)
	return j.needingContents(j.Of(image, from), func(_ *fix.Track, release int) fix.Status {
		if !j.judges(release) || slices.Contains(j.partial, release) {
			return fix.Unknown
		}
		switch set := statusOf(release); {
		case set == 0 && needsWord:
			return fix.Unknown
		case set.has(Affected) || set.has(Unknown):
			return fix.Absent
		}
		return fix.Present
	})
}

// follow returns the statuses of an image by release. It is quick along a track.
func (j *Judgement) follow(image string) func(release int) statusSet {
	var last cell
	var statuses statusSet
	row := j.rows[image]
	return func(release int) statusSet {
		if row == nil {
			return 0
		}
		if c := row[j.columns[release]]; c != last {
			last, statuses = c, j.weigh(c).statuses
		}
		return statuses
	}
}

// A Verdict is how a track stands, as of its latest release.
type Verdict struct {
	Track  *fix.Track
	Status fix.Status
	Steps  []fix.Step // the releases at which the status changed, from the first that has any fix
	Images []ImageVerdict
	// GapBefore is set if the release before the last step is unknown.
	GapBefore bool
}

// An ImageVerdict is how an image stands in the latest release of a track.
type ImageVerdict struct {
	Finding // its worst
	// ClearFrom is the release from which on it has been clear, or -1 if it is not.
	ClearFrom int
}

// lacksFacts reports whether something that was never collected bears on a release.
func (j *Judgement) lacksFacts(release int) bool {
	return slices.ContainsFunc(j.In(release), func(f Finding) bool { return f.Uncollected != "" })
}

// On judges a track, all of whose releases the engine must judge.
func (j *Judgement) On(t *fix.Track, withImages bool) Verdict {
	v := Verdict{Track: t}
	for i, status := range t.Statuses(j.AsJudge()) {
		hasStarted := v.Steps != nil || status.HasAny()
		if status != v.Status && hasStarted {
			v.Steps = append(v.Steps, fix.Step{Release: t.Releases[i], Status: cmp.Or(status, fix.Unknown)})
			v.GapBefore = v.Status == fix.Unknown && j.lacksFacts(t.Releases[i-1])
		}
		v.Status = status
	}
	if !withImages {
		return v
	}
	for _, image := range j.images {
		findings := j.weighedAt(image, t.Latest()).findings
		if len(findings) == 0 {
			continue
		}
		judged, statusOf := ImageVerdict{findings[0], -1}, j.follow(image)
		judged.Image = image
		for _, release := range slices.Backward(t.Releases) {
			if statusOf(release).standing() != fix.Present {
				break
			}
			judged.ClearFrom = release
		}
		v.Images = append(v.Images, judged)
	}
	return v
}
