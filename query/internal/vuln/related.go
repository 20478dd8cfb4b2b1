package vuln

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index/fact"
)

// A related advisory is of another flaw, so it can clear nothing. But it may be the only one for
// an attack, as GO-2023-2102 is Go's answer to CVE-2023-44487. So where it finds an image
// affected, that image is not called clear.

// isOf reports whether an id is an advisory's own, or one of its aliases.
func isOf(a fact.Advisory, id string) bool { return a.ID == id || slices.Contains(a.Aliases, id) }

// addRelated finds the advisories that call the vulnerability related, and those that its own call so.
// One that merely links to it counts only if it has no advisory of its own.
func (v *Vulnerability) addRelated(naming func(id string) ([]fact.Advisory, error)) error {
	own := append([]string{v.ID}, v.Aliases...)
	var named []string
	for _, a := range v.Advisories {
		named = append(named, a.Related...)
	}
	for _, id := range slices.Concat(own, named) {
		found, err := naming(id)
		if err != nil {
			return err
		}
		for _, a := range found {
			bears := isOf(a, id)
			if slices.Contains(own, id) {
				isOnlyLead := len(v.Advisories) == 0 && slices.Contains(a.Referred, id)
				bears = isOnlyLead || slices.Contains(a.Related, id)
			}
			isSame := func(other fact.Advisory) bool { return other.ID == a.ID }
			if bears && !slices.ContainsFunc(slices.Concat(v.Advisories, v.Related), isSame) {
				v.Related = append(v.Related, a)
			}
		}
	}
	slices.SortFunc(v.Related, func(a, b fact.Advisory) int { return strings.Compare(a.ID, b.ID) })
	return nil
}

// advisoriesByID looks up advisories that are in memory, as [index.Index.Advisories] does.
func advisoriesByID(all []fact.Advisory) func(id string) ([]fact.Advisory, error) {
	naming := map[string][]fact.Advisory{}
	for _, a := range all {
		for _, id := range slices.Concat([]string{a.ID}, a.Aliases, a.Related, a.Referred) {
			naming[id] = append(naming[id], a)
		}
	}
	return func(id string) ([]fact.Advisory, error) { return naming[id], nil }
}

// claimRelated notes the images that the related advisories find affected, by all their evidence.
func (j *Judgement) claimRelated(v *Vulnerability) error {
	for _, a := range v.Related {
		related, err := Find(j.ix, a.ID)
		if err != nil {
			return err
		}
		related.Related = nil // what is related to a related flaw is too far off
		judged, err := j.Judge(related, j.keep)
		if err != nil {
			return err
		}
		for _, image := range judged.images {
			for _, release := range j.releases {
				if findings := judged.weighedAt(image, release).findings; len(findings) > 0 && findings[0].Status == Affected {
					j.claim(ByRelated, []string{image}, []int{release}, j.note(relatedClaim(a.ID, findings[0].Claim)))
				}
			}
		}
	}
	return nil
}

func relatedClaim(advisory string, affected Claim) Claim {
	return Claim{
		Status: Unknown, Basis: ByRelated, Advisory: advisory, Package: affected.Package, Version: affected.Version,
		Why: "the related advisory " + advisory + " finds it affected",
	}
}

// withRelated adds a finding for the related advisories that are open in an image, unless it is affected anyway.
func withRelated(findings []Finding, related []Claim) []Finding {
	if len(related) == 0 || slices.ContainsFunc(findings, func(f Finding) bool { return f.Status == Affected }) {
		return findings
	}
	doubt := Finding{Claim: related[0], Others: slices.Clone(related[1:])}
	var open []Finding
	for _, f := range findings {
		if f.Status.Clear() {
			doubt.Disputed, doubt.Others = true, append(doubt.Others, f.Claim)
		} else {
			open = append(open, f)
		}
	}
	return append(open, doubt)
}
