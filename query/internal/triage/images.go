package triage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/query/internal/held"
	"github.com/reldex/reldex/query/internal/scan"
)

// A Tie is what an image of a report turns out to be.
type Tie struct {
	Scanned string // the report's name for it
	Release int
	Image   string // its name in that release; empty for the whole release

	// Outside says why it counts as in no payload. Its rows are then not judged.
	Outside string
	// Unidentified is set if it may be a payload's all the same.
	Unidentified bool

	pullSpec string
	doubt    string // why it cannot be judged as part of the release
}

// tieRows ties each row to an image. The given image stands in where a row names none.
func (r *Result) tieRows(p *payloads, given scan.Image) error {
	clusters := map[string]*cluster{}
	for _, c := range r.clusters {
		clusters[c.name] = c
	}
	type place struct{ cluster, image string }
	ties := map[place]*Tie{}
	tieAll := func(imageOf func(Row) scan.Image) (err error) {
		for i, row := range r.Rows {
			if row.Problem != "" {
				continue
			}
			image := imageOf(row)
			at := place{row.Cluster, image.Key()}
			if ties[at] == nil {
				if ties[at], err = clusters[row.Cluster].tie(p, image); err != nil {
					return err
				}
			}
			r.Rows[i].Tie = ties[at]
		}
		return nil
	}
	if err := tieAll(func(row Row) scan.Image { return row.Image }); err != nil || given.Name == "" {
		return err
	}

	// A scanner that has read an archive knows the image only by that file's name.
	isOfOneUnknownImage := len(ties) == 1 && r.hasTie(func(row Row) bool { return row.Tie.Unidentified && !row.Image.HasDigest() })
	takesGiven := func(row Row) bool { return row.Image.Name == "" || isOfOneUnknownImage }
	err := tieAll(func(row Row) scan.Image {
		if takesGiven(row) {
			return given
		}
		return row.Image
	})
	switch {
	case err != nil, len(r.clusters) == 0:
		return err
	case !r.hasTie(takesGiven):
		return r.checkAllAreOf(p, given)
	case !given.HasDigest() && r.hasTie(func(row Row) bool { return takesGiven(row) && row.Tie.Outside != "" }):
		return ErrNoSuchImage
	}
	return nil
}

// hasTie reports whether some row that was understood passes a test.
func (r *Result) hasTie(test func(Row) bool) bool {
	return slices.ContainsFunc(r.Rows, func(row Row) bool { return row.Tie != nil && test(row) })
}

// checkAllAreOf refuses a given image that no row takes, unless the rows name that same image.
func (r *Result) checkAllAreOf(p *payloads, given scan.Image) error {
	tie, err := r.clusters[0].tie(p, given)
	if err != nil {
		return err
	}
	for _, row := range r.Rows {
		if row.Tie == nil {
			continue
		}
		isSame := tie.Image != "" && row.Tie.Image == tie.Image && row.Tie.doubt == tie.doubt
		if !isSame && row.Image.Name != given.Name {
			return UnusedImageError(fmt.Sprintf("every finding names its own image, such as %.200s", row.Image.Name))
		}
	}
	return nil
}

// tie finds an image in the cluster's releases.
func (c *cluster) tie(p *payloads, scanned scan.Image) (*Tie, error) {
	if len(c.releases) == 0 {
		return &Tie{Scanned: scanned.Name, Outside: "no indexed release has any image of its cluster", Unidentified: true}, nil
	}
	tie := &Tie{Scanned: scanned.Name, Release: c.releases[0]}
	for _, position := range c.releases {
		release, err := p.read(position)
		if err != nil {
			return nil, err
		}
		if image, found := imageByDigest(release, scanned); found {
			tie.Release, tie.Image, tie.pullSpec = position, image.Name, scanned.Name
			if scanned.OnlyID { // its name has no digest
				tie.pullSpec = image.PullSpec
			}
			return tie, nil
		}
		if image, found := imageByName(release, scanned); found && tie.Image == "" {
			tie.Release, tie.Image, tie.pullSpec = position, image.Name, image.PullSpec
		}
	}
	if scanned.Name != "" && tie.Image == "" {
		return tie, tie.findElsewhere(p, scanned)
	}
	if !c.isCertain() {
		tie.doubt = "it has no digest, and its cluster may run any of " + p.describe(slices.Sorted(slices.Values(slices.Concat(c.releases, c.alike))))
	}
	return tie, nil
}

// findElsewhere says what an image is that the tie's release does not have.
func (t *Tie) findElsewhere(p *payloads, scanned scan.Image) error {
	if err := p.lookUp(scanned); err != nil {
		return err
	}
	release, others := p.releases[t.Release], p.releasesWith(scanned)
	switch {
	case slices.Contains(others, t.Release):
		t.Outside, t.Unidentified = "it is the payload itself, whose version operator is not known", true
	case len(others) > 0:
		other, err := p.read(others[0])
		if err != nil {
			return err
		}
		image, _ := imageByDigest(other, scanned)
		t.Image, t.pullSpec, t.doubt = image.Name, scanned.Name, "the image is not in "+release.Version+", but in "+p.describe(others)
	case scanned.OnlyID:
		t.Outside, t.Unidentified = "the report gives its id, but no digest", true
	case !scanned.HasDigest():
		t.Outside, t.Unidentified = "the report gives no digest", true
	case !held.Digests(release):
		t.Image, t.pullSpec, t.doubt = scanned.Name, scanned.Name, "the digests of the release's images are not known"
	case isInPayloadRepository(scanned.Name):
		t.Outside, t.Unidentified = "it is a payload's by its repository, but no indexed release has its digest", true
	default:
		t.Outside = "no indexed release has its digest"
	}
	return nil
}

// isInPayloadRepository reports whether a pull spec is in a repository that holds nothing
// but payloads' images: Red Hat's, OKD's, or oc-mirror's copy.
func isInPayloadRepository(pullSpec string) bool {
	repositories := []string{"openshift-release-dev/", "/openshift/release@", "/openshift/release-images@", "/okd-content@", "/scos-content@"}
	return slices.ContainsFunc(repositories, func(repository string) bool { return strings.Contains(pullSpec, repository) })
}
