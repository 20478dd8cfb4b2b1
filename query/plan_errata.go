package query

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/route"
)

// ReleaseErratum is one of a release's errata. Its title and severity are known from Red Hat's advisories.
type ReleaseErratum struct {
	Release  string `json:"release"`
	URL      string `json:"url"`
	Title    string `json:"title,omitempty"`
	Severity string `json:"severity,omitempty"`
}

func (p *planner) addErrata() error {
	for _, version := range p.routes.Versions[1:] {
		isStop := slices.ContainsFunc(p.Hops, func(hop Hop) bool { return hop.To == version })
		isIncluded := index.StreamOf(version) == index.StreamOf(p.To) && route.IsUpdate(version, p.To)
		if !isStop && !isIncluded {
			continue
		}
		bulletins, err := p.ix.Errata(version)
		if err != nil {
			return err
		}
		stated, err := erratumOrNotes(p.ix, version, p.graph.Errata(version))
		if err != nil {
			return err
		}
		for _, b := range bulletins {
			p.Errata = append(p.Errata, ReleaseErratum{version, index.ErratumURL(b.ID), b.Title, b.Severity})
			if b.ID == index.ErratumID(stated) {
				stated = ""
			}
		}
		if stated != "" {
			p.Errata = append(p.Errata, ReleaseErratum{Release: version, URL: stated})
		}
	}
	if len(p.Errata) == 0 && index.StreamOf(p.To).Product == "ocp" {
		p.Uncollected = append(p.Uncollected, Gap{
			Releases: []string{p.To}, Cause: "no payload, update graph or advisory in the index names its erratum",
			Remedy: "run `reldex backfill --feed redhat`, or ingest a saved update graph",
		})
	}
	return nil
}
