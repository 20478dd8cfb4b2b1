package query

import (
	"context"
	"slices"
)

// addClosed lists the vulnerabilities that a complete log's images are cleared of.
// A changelog does not need advisories, so what is missing is a note and no gap.
func (c *changelog) addClosed(ctx context.Context, log *Log, start int, images []string) error {
	feeds, err := c.ix.Feeds()
	if err != nil || len(feeds) == 0 {
		log.Notes = append(log.Notes, "The vulnerabilities that it closes are not listed: "+advisoriesRemedy+".")
		return err
	}
	var names []string
	for _, image := range slices.Concat(c.from.Images, c.to.Images) {
		names = append(names, image.Name)
	}
	keep, err := matchImages(images, names)
	if err != nil {
		return err
	}
	list, err := listCVEs(ctx, c.ix, cveQuestion{scope: closedCVEs, from: start, to: c.end, keep: keep})
	if err != nil {
		return err
	}
	if len(list.Gaps) > 0 {
		log.Notes = append(log.Notes, "It may close more vulnerabilities than are listed: `reldex cves` names what is missing.")
	}
	log.Closed, log.CVEs = list.Closed, list
	return nil
}
