package vuln

import (
	"maps"
	"slices"
	"sync"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/vuln/redhat"
)

// outsidePayload ends the reason of a claim that stands under Red Hat's own name for an image.
const outsidePayload = "; no image of the payload is known to be this one"

// claimVendor takes in what Red Hat says of the images of each track.
func (j *Judgement) claimVendor(flaw *fact.Flaw) error {
	hasVersions := sync.OnceValues(func() (bool, error) {
		advisories, err := j.ix.Advisories(flaw.ID)
		return slices.ContainsFunc(advisories, func(a fact.Advisory) bool { return slices.Contains(a.Aliases, flaw.ID) }), err
	})
	for _, t := range j.judgedTracks() {
		byImage := j.statementsOnImages(flaw, t.Stream)
		byErratum := map[string][]*fact.FlawStatement{}
		for _, image := range slices.Sorted(maps.Keys(byImage)) {
			hasFix := false
			for _, s := range byImage[image] {
				if s.Status == fact.VendorFixed {
					byErratum[s.Erratum], hasFix = append(byErratum[s.Erratum], s), true
				}
			}
			// A file goes on calling an image affected after its fix has shipped.
			if hasFix {
				continue
			}
			if err := j.claimEveryBuild(flaw, byImage[image], t, hasVersions); err != nil {
				return err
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

// statementsOnImages returns what is said of a stream's images, by the payload's names.
// Where Red Hat speaks of the twin that the stream ships, its word on the other is left out.
func (e *Engine) statementsOnImages(flaw *fact.Flaw, stream release.Stream) map[string][]*fact.FlawStatement {
	byImage := map[string][]*fact.FlawStatement{}
	for i := range flaw.Statements {
		if s := &flaw.Statements[i]; s.Image != "" && isOfStream(s.Product, stream) {
			name := payloadName(s.Image)
			byImage[name] = append(byImage[name], s)
		}
	}
	isOfOtherTwin := func(s *fact.FlawStatement) bool { return e.twinIn(stream, s.Image) == otherTwin }
	for name, statements := range byImage {
		if own := slices.DeleteFunc(slices.Clone(statements), isOfOtherTwin); len(own) > 0 {
			byImage[name] = own
		}
	}
	return byImage
}

func isOfStream(p fact.Product, stream release.Stream) bool {
	sameMinor := p.Minor == fact.AnyMinor || p.Minor == stream.Minor
	return p.OpenShift && stream.Product == "ocp" && stream.Build == "" && p.Major == stream.Major && sameMinor
}

func productOf(stream release.Stream) fact.Product {
	return fact.Product{OpenShift: true, Major: stream.Major, Minor: stream.Minor}
}

// claimEveryBuild takes in the statements on one image that has no fix. They can be joined only by name.
func (j *Judgement) claimEveryBuild(flaw *fact.Flaw, statements []*fact.FlawStatement, t *fix.Track, hasVersions func() (bool, error)) error {
	groups, err := j.joinOnTrack(t, redhat.Deciding(statements).Image)
	for _, group := range groups {
		if err := j.claimBuilds(flaw, statements, t, group, hasVersions); err != nil {
			return err
		}
	}
	return err
}

// claimBuilds applies the deciding statement to some releases, as far as it can be trusted for their stream.
func (j *Judgement) claimBuilds(flaw *fact.Flaw, statements []*fact.FlawStatement, t *fix.Track, builds joinedBuilds, hasVersions func() (bool, error)) error {
	s := redhat.Deciding(statements)
	claim, images, twin := redhat.StatementClaim(s, s.Image), builds.images, j.twinIn(t.Stream, s.Image)
	isOfThisStream := s.Product.Minor != fact.AnyMinor

	var doubt string
	switch {
	case redhat.Predates(flaw, s, productOf(t.Stream)):
		doubt = "that is from before " + redhat.ProductName(productOf(t.Stream))
	case len(images) == 0, twin == shippedTwin:
	case isOfThisStream && !claim.Status.Clear():
	case twin == otherTwin:
		doubt = "this stream ships its twin for another RHEL"
	case claim.Status.Clear() && !isOfThisStream && !namesBothTwins(statements):
		doubt = "this stream may ship its twin for another RHEL"
	}
	switch {
	case claim.Status.Clear():
		if doubt != "" {
			return nil
		}
	case doubt != "":
		// Versions tell more than such a statement can. It is shown only where there are none.
		if has, err := hasVersions(); has || err != nil {
			return err
		}
		claim.Status, claim.Why = Unknown, claim.Why+", but "+doubt
	}
	if len(images) == 0 && !claim.Status.Clear() {
		images, claim.Why = []string{s.Image}, claim.Why+outsidePayload
	}
	j.claim(ByVendor, images, builds.releases, j.note(claim))
	return nil
}

func namesBothTwins(statements []*fact.FlawStatement) bool {
	return slices.ContainsFunc(statements, func(s *fact.FlawStatement) bool { return isOnRHEL8(s.Image) != isOnRHEL8(statements[0].Image) })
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
