package vuln

import (
	"cmp"
	"slices"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/held"
	"github.com/reldex/reldex/query/internal/vuln/claim"
)

// claimErratum takes in the images that one erratum fixed. They have the fix from its
// release on, and the releases before lack it.
func (j *Judgement) claimErratum(fixes []*fact.FlawStatement, t *fix.Track) error {
	version, err := j.versionOf(fixes, t)
	isOfOtherStream := version != "" && release.StreamOf(version) != t.Stream
	if err != nil || isOfOtherStream {
		return err
	}
	shipped, all := arrival{fixes[0], version}, j.ix.Releases()
	nearest := t.Latest()
	if i := slices.IndexFunc(t.Releases, func(release int) bool { return shipped.statusIn(all[release]) == Fixed }); i >= 0 {
		nearest = t.Releases[i]
	}
	joined, anyJoined := make([][]string, len(fixes)), false
	for i, s := range fixes {
		if joined[i], err = j.join(s, nearest, all[nearest].Version == version); err != nil {
			return err
		}
		anyJoined = anyJoined || len(joined[i]) > 0
	}
	images, remark := slices.Concat(joined...), ""
	// An erratum that mends nothing of the payload is told under Red Hat's own names.
	if !anyJoined {
		for _, s := range fixes {
			images, remark = append(images, s.Image), outsidePayload
		}
	}
	slices.Sort(images)
	images = slices.Compact(images)

	byStatus := map[Status][]int{}
	for _, release := range j.judgedOn(t) {
		status := shipped.statusIn(all[release])
		byStatus[status] = append(byStatus[status], release)
	}
	for _, status := range claim.WorstFirst {
		if releases := byStatus[status]; releases != nil {
			j.claim(ByVendor, images, releases, j.note(Claim{Status: status, Basis: ByVendor, Advisory: fixes[0].Erratum, Why: shipped.why(status) + remark}))
		}
	}
	return nil
}

// An arrival is when an erratum's fixes came into a stream.
type arrival struct {
	*fact.FlawStatement
	version string // of the erratum's release. If that is not known, dates decide.
}

// longestWait is how long a release may wait for its erratum after it was made.
const longestWait = 21 * 24 * time.Hour

func (a arrival) statusIn(release index.Summary) Status {
	switch {
	case follows(release.Version, a.version):
		return Fixed
	case a.version != "":
		return Affected
	case a.Issued.IsZero() || release.Created.IsZero():
		return Unknown
	case release.Created.After(a.Issued):
		return Fixed
	case a.Issued.Sub(release.Created) > longestWait:
		return Affected
	}
	return Unknown
}

func (a arrival) why(status Status) string {
	erratum := cmp.Or(a.Erratum, "an erratum")
	switch {
	case a.version != "" && status == Fixed:
		return "Red Hat fixed it in " + a.version + " (" + erratum + ")"
	case a.version != "":
		return "Red Hat's fix comes only with " + a.version + " (" + erratum + ")"
	case status == Fixed:
		return "Red Hat fixed it on " + a.Issued.Format(time.DateOnly) + " (" + erratum + "), before this release was made"
	case status == Affected:
		return "Red Hat's fix came only on " + a.Issued.Format(time.DateOnly) + " (" + erratum + "), after this release"
	}
	return "Red Hat fixed it with " + erratum + ", and the index does not say which release that is"
}

// follows reports whether a version is another, or a later one of its stream.
func follows(version, first string) bool {
	return first != "" && release.StreamOf(version) == release.StreamOf(first) && release.CompareVersions(version, first) >= 0
}

// versionOf returns the release of the erratum that made some fixes, or "". If nothing names it, that is
// the track's first with a fixed digest. A commit cannot tell: an image is often mended by building it again.
func (j *Judgement) versionOf(fixes []*fact.FlawStatement, t *fix.Track) (version string, err error) {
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
		if slices.ContainsFunc(fixes, func(s *fact.FlawStatement) bool { return len(imagesWithDigest(payload, s)) > 0 }) {
			return payload.Version, nil
		}
	}
	return "", nil
}

// OfErratum returns the packages of an erratum as one vulnerability, which is fixed where they all are.
func OfErratum(b *fact.Bulletin) *Vulnerability {
	flaw := &fact.Flaw{ID: b.ID}
	for _, s := range b.Statements {
		// Whoever asks for an erratum means its packages, so any of them may be a node's.
		flaw.Statements = append(flaw.Statements, fact.FlawStatement{Statement: s, OnNodes: s.Package != ""})
	}
	return &Vulnerability{ID: b.ID, Flaws: []*fact.Flaw{flaw}}
}
