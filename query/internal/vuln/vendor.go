package vuln

import (
	"cmp"
	"maps"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/held"
)

// claimVendor takes in what Red Hat says of the images of each track.
func (j *Judgement) claimVendor(flaw *index.Flaw) error {
	for _, t := range j.judgedTracks() {
		byErratum := map[string][]*index.FlawStatement{}
		for i := range flaw.Statements {
			switch s := &flaw.Statements[i]; {
			case s.Image == "" || !isOfStream(s.Product, t.Stream):
			case s.Claim == index.ClaimFixed:
				byErratum[s.Erratum] = append(byErratum[s.Erratum], s)
			default:
				if err := j.claimEveryBuild(s, t); err != nil {
					return err
				}
			}
		}
		for _, erratum := range slices.Sorted(maps.Keys(byErratum)) {
			if err := j.claimErratum(byErratum[erratum], t); err != nil {
				return err
			}
		}
	}
	return nil
}

func isOfStream(p index.Product, stream index.Stream) bool {
	sameMinor := p.Minor == index.AnyMinor || p.Minor == stream.Minor
	return stream.Product == "ocp" && stream.Build == "" && p.Major == stream.Major && sameMinor
}

// follows reports whether a version is another, or a later one of its stream.
func follows(version, first string) bool {
	return first != "" && index.StreamOf(version) == index.StreamOf(first) && index.CompareVersions(version, first) >= 0
}

// claimEveryBuild takes in a statement that names no build, and so can be joined only by name.
func (j *Judgement) claimEveryBuild(s *index.FlawStatement, t *fix.Track) error {
	latest, err := j.release(t.Latest())
	if err != nil {
		return err
	}
	j.claim(ByVendor, imagesNamed(latest, s.Image), j.judgedOn(t), j.note(statementClaim(s, s.Image)))
	return nil
}

// claimErratum takes in the images that one erratum fixed. They have the fix from its
// release on, and the releases before lack it.
func (j *Judgement) claimErratum(fixes []*index.FlawStatement, t *fix.Track) error {
	version, err := j.versionOf(fixes, t)
	if version == "" || index.StreamOf(version) != t.Stream {
		return err
	}
	all := j.ix.Releases()
	lacksFix := func(release int) bool { return !follows(all[release].Version, version) }
	nearest := t.Latest()
	if i := slices.IndexFunc(t.Releases, func(release int) bool { return !lacksFix(release) }); i >= 0 {
		nearest = t.Releases[i]
	}
	payload, err := j.release(nearest)
	if err != nil {
		return err
	}
	joined, anyJoined := make([][]string, len(fixes)), false
	for i, s := range fixes {
		if joined[i], err = j.join(s, nearest, payload.Version == version); err != nil {
			return err
		}
		anyJoined = anyJoined || len(joined[i]) > 0
	}
	with := slices.DeleteFunc(j.judgedOn(t), lacksFix)
	without := slices.DeleteFunc(j.judgedOn(t), func(release int) bool { return !lacksFix(release) })
	for i, s := range fixes {
		fixed := fixedClaim(s, "it", version)
		awaited := Claim{Status: Affected, Basis: ByVendor, Advisory: s.Erratum, Why: "Red Hat's fix comes only with " + version + " (" + s.Erratum + ")"}
		// An erratum that mends nothing of the payload is told under Red Hat's own names.
		if !anyJoined {
			const outside = "; no image of the payload is known to be this one"
			joined[i], fixed.Why, awaited.Why = []string{s.Image}, fixed.Why+outside, awaited.Why+outside
		}
		j.claim(ByVendor, joined[i], with, j.note(fixed))
		j.claim(ByVendor, joined[i], without, j.note(awaited))
	}
	return nil
}

func fixedClaim(s *index.FlawStatement, subject, version string) Claim {
	return Claim{Status: Fixed, Basis: ByVendor, Advisory: s.Erratum, Why: "Red Hat fixed " + subject + " in " + version + " (" + s.Erratum + ")"}
}

// versionOf returns the release of the erratum that made some fixes, or "". If nothing names
// it, that is the track's first with a fixed digest, or else the first with the commit that was
// made after the erratum: an image is often mended by building the same commit again.
func (j *Judgement) versionOf(fixes []*index.FlawStatement, t *fix.Track) (version string, err error) {
	if j.errata == nil && fixes[0].Release == "" {
		j.errata, err = held.ErrataReleases(j.ix)
	}
	if version := cmp.Or(fixes[0].Release, j.errata[fixes[0].Erratum]); version != "" || err != nil {
		return version, err
	}
	for _, release := range t.Releases {
		payload, err := j.release(release)
		if err != nil {
			return "", err
		}
		hasFix := func(s *index.FlawStatement) bool {
			isLater := !s.Issued.IsZero() && !payload.Created.Before(s.Issued)
			hasCommit := isLater && len(imagesWithCommit(payload, s)) > 0
			return hasCommit || len(imagesWithDigest(payload, s)) > 0
		}
		if slices.ContainsFunc(fixes, hasFix) {
			return payload.Version, nil
		}
	}
	return "", nil
}

// release reads a release once.
func (e *Engine) release(position int) (r *index.Release, err error) {
	if e.payloads[position] == nil {
		e.payloads[position], err = e.ix.Release(position)
	}
	return e.payloads[position], err
}

func (e *Engine) judges(release int) bool { return e.columns[release] >= 0 }

// judgedTracks returns the tracks with a release that is judged.
func (e *Engine) judgedTracks() fix.Tracks {
	if e.tracks == nil {
		e.tracks = slices.DeleteFunc(slices.Clone(e.fixes.Tracks), func(t *fix.Track) bool { return !slices.ContainsFunc(t.Releases, e.judges) })
	}
	return e.tracks
}

func (e *Engine) judgedOn(t *fix.Track) []int {
	return slices.DeleteFunc(slices.Clone(t.Releases), func(release int) bool { return !e.judges(release) })
}

// OfErratum returns the packages of an erratum as one vulnerability, which is fixed where they all are.
func OfErratum(b *index.Bulletin) *Vulnerability {
	flaw := &index.Flaw{ID: b.ID}
	for _, s := range b.Statements {
		flaw.Statements = append(flaw.Statements, index.FlawStatement{Statement: s})
	}
	return &Vulnerability{ID: b.ID, Flaws: []*index.Flaw{flaw}}
}
