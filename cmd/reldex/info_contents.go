package main

import (
	"cmp"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/report"
)

// describeContents lists what an image holds in one release, or compares it in two.
func (c *infoCommand) describeContents(ix *index.Index, args []string) error {
	switch {
	case c.contentsOf == "":
		return usagef("--contents-of needs the name of an image, such as cli")
	case !slices.Contains([]string{"", "text", "json", "markdown", "html", "csv"}, c.Output):
		return usagef("--contents-of takes only -o text, json, markdown, html or csv")
	case len(args) > 2:
		return usagef("--contents-of lists one release, or compares two")
	}
	from, to, err := c.pair(ix, args)
	if err != nil {
		return err
	}
	output, all := &format{value: c.Output}, document.Options{Complete: true}
	if len(args) == 2 {
		diff, err := query.CompareContents(ix, from, to, c.contentsOf, c.arch)
		if err != nil {
			return err
		}
		return cmp.Or(printReport(c.app, output, diff, report.ContentsDiff(diff), all), outcome(true, diff.Gaps))
	}
	contents, err := query.ContentsOf(ix, to, c.contentsOf, c.arch)
	if err != nil {
		return err
	}
	return cmp.Or(printReport(c.app, output, contents, report.Contents(contents), all), outcome(true, contents.Gaps))
}
