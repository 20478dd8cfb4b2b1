package triage

import (
	"cmp"
	"context"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/query/internal/vuln"
)

// A group is the findings of one vulnerability, under whichever ids the rows have it.
type group struct {
	id       string // see commonID
	findings []*Finding
}

// findingKey is what the rows of one finding have in common.
type findingKey struct {
	id                 string
	release            int
	tieDoubt, rowDoubt string
	vuln.Reported
}

// fold gives each row that can be judged its finding. The groups are in the report's order.
func (r *Result) fold(ctx context.Context, ix *index.Index) (groups []*group, err error) {
	commonIDs, groupOf, findings := map[[2]string]string{}, map[string]*group{}, map[findingKey]*Finding{}
	for i := range r.Rows {
		row := &r.Rows[i]
		if row.Tie == nil || row.isOutside() {
			continue
		}
		ids := [2]string{row.ID, row.CVE}
		if commonIDs[ids] == "" {
			if commonIDs[ids], err = commonID(ix, row.Row); cmp.Or(err, ctx.Err()) != nil {
				return nil, cmp.Or(err, ctx.Err())
			}
		}
		id := commonIDs[ids]
		reported := vuln.Reported{Image: row.Tie.Image, Kind: row.Kind, Package: row.Package, Version: row.Version}
		key := findingKey{id, row.Tie.Release, row.Tie.doubt, row.Doubt, reported}
		key.Version = strings.TrimPrefix(key.Version, "v") // which only some scanners write

		f := findings[key]
		if f == nil {
			f = &Finding{ID: row.ID, Release: row.Tie.Release, Reported: reported}
			if groupOf[id] == nil {
				groupOf[id] = &group{id: id}
				groups = append(groups, groupOf[id])
			}
			findings[key], groupOf[id].findings = f, append(groupOf[id].findings, f)
		}
		if row.ID == id {
			f.ID = id
		}
		row.Finding, f.Rows, f.Severity = f, append(f.Rows, row), max(f.Severity, scan.SeverityOf(row.Severity))
	}
	return groups, nil
}

// commonID returns the id that a row's has in common with its aliases: the CVE, or with none, Go's.
// An advisory that covers several CVEs is none of them, and keeps its own id.
func commonID(ix *index.Index, row *scan.Row) (string, error) {
	if strings.HasPrefix(row.ID, "CVE-") || fact.ErratumID(row.ID) == row.ID {
		return row.ID, nil
	}
	v, err := vuln.Find(ix, row.ID)
	if err != nil {
		return "", err
	}
	cves := v.CVEs()
	switch {
	case len(cves) == 1:
		return cves[0], nil
	case !v.IsPublished():
		return cmp.Or(row.CVE, row.ID), nil
	}
	for _, alias := range v.Aliases {
		if len(cves) == 0 && strings.HasPrefix(alias, "GO-") && !strings.HasPrefix(row.ID, "GO-") {
			return alias, nil
		}
	}
	return row.ID, nil
}
