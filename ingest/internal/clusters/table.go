package clusters

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/ingest/internal/payload"
)

// wholeVersion matches 4.17.3 and 4.17.3-x86_64, but not 4.17, which would stand for the stream's
// newest release. Nor does it match the date 4.17.2003 that a spreadsheet makes of a version.
var wholeVersion = regexp.MustCompile(`(?i)^(?:openshift[- ]|ocp )?v?([1-9]\.\d+\.\d{1,3}(?:[-_]\S+)?)$`)

// listed returns an entry of a list of clusters.
func listed(name, version string) update.Cluster {
	c := update.Cluster{Label: name, IsListed: name != ""}
	switch match := wholeVersion.FindStringSubmatch(version); {
	case match != nil:
		c.Version = match[1]
	case version == "":
		c.Problem = "it states no version"
	default:
		c.Problem = fmt.Sprintf("%.40q is not a whole version, such as 4.17.3", version)
	}
	return c
}

// A layout says how a table's rows are cut, and where their cells stand. A column that it lacks has -1.
type layout struct {
	separator                            rune // a space if the columns are aligned
	columns                              int
	name, version, id, channel, platform int
}

const (
	separators = "\t;,| "
	// maxTitleLines is how many lines may stand above a header.
	maxTitleLines = 20
)

// parseTable reads rows under a header that names a column of names and one of versions.
// With no such header, each row is a name and a version.
func parseTable(text []byte) (all []update.Cluster, err error) {
	lines := strings.SplitN(string(text), "\n", 3*Max)
	l, first := findLayout(lines)
	if l == nil {
		return nil, payload.ErrNotRelease
	}
	for i := first; i < len(lines); i++ {
		row, number := lines[i], i+1
		for l.endsInsideCell(row) && i+1 < len(lines) && i-number < maxTitleLines {
			i++
			row += " " + lines[i]
		}
		if isRuleOrComment(row) || headerOf(row, l.separator) != nil {
			continue
		}
		c := l.cluster(row)
		if c.Problem != "" {
			c.Problem = fmt.Sprintf("line %d: %s", number, c.Problem)
		}
		if isTotal := c.Problem != "" && totalsLabel.MatchString(c.Label); !isTotal {
			all = append(all, c)
		}
	}
	switch {
	case len(lines) == 3*Max:
		return nil, errTooMany
	case len(all) == 0:
		return nil, fmt.Errorf("the table has no rows under its header, in line %d", first)
	}
	return all, nil
}

var totalsLabel = regexp.MustCompile(`(?i)^(grand )?totals?:?$`)

// findLayout also returns the place of the first row.
func findLayout(lines []string) (_ *layout, first int) {
	for i, line := range lines[:min(len(lines), maxTitleLines)] {
		for _, separator := range separators {
			if l := headerOf(line, separator); l != nil {
				return l, i + 1
			}
		}
	}
	first = slices.IndexFunc(lines, func(line string) bool { return !isRuleOrComment(line) })
	for _, separator := range separators {
		l := &layout{separator: separator, columns: 2, name: 0, version: 1, id: -1, channel: -1, platform: -1}
		if first >= 0 && l.cluster(lines[first]).Problem == "" {
			return l, first
		}
	}
	return nil, 0
}

// headerOf returns nil for a line that is no header. The names of each column go from the surest on.
func headerOf(line string, separator rune) *layout {
	l := &layout{separator: separator}
	headings := l.cells(strings.ToLower(line))
	for i, heading := range headings {
		headings[i] = strings.Join(strings.FieldsFunc(heading, func(r rune) bool { return !unicode.IsLetter(r) }), "")
	}
	column := func(names ...string) int {
		for _, name := range names {
			if i := slices.Index(headings, name); i >= 0 {
				return i
			}
		}
		return -1
	}
	l.columns, l.name = len(headings), column("clustername", "cluster", "name", "displayname", "clusterid", "id")
	l.version = column("currentversion", "openshiftversion", "ocpversion", "clusterversion", "distributionversion", "version", "release", "openshift", "ocp")
	l.id, l.channel, l.platform = column("clusterid"), column("channel", "updatechannel"), column("platform")
	if l.name < 0 || l.version < 0 {
		return nil
	}
	return l
}

func isRuleOrComment(line string) bool {
	return strings.Trim(line, separators+"-=+:\"`\u00a0") == "" || strings.HasPrefix(strings.TrimSpace(line), "#")
}

// endsInsideCell reports whether a spreadsheet's row goes on in the next line.
func (l *layout) endsInsideCell(row string) bool {
	opensCell := strings.Contains(string(l.separator)+row, string(l.separator)+`"`)
	return opensCell && strings.Count(row, `"`)%2 == 1
}

var gapBetweenColumns = regexp.MustCompile(`\s{2,}`)

func (l *layout) cells(row string) (cells []string) {
	if l.separator == ' ' {
		if cells = gapBetweenColumns.Split(strings.TrimSpace(row), -1); len(cells) < max(l.columns, 2) {
			return strings.Fields(row)
		}
		return cells
	}
	reader := csv.NewReader(strings.NewReader(row))
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = l.separator, true, l.separator != '\t'
	cells, _ = reader.Read() // a row that it cannot cut has no version, and says so
	return cells
}

func (l *layout) cluster(row string) update.Cluster {
	cells := l.cells(row)
	cell := func(column int) string {
		if column < 0 || column >= len(cells) {
			return ""
		}
		return strings.TrimSpace(cells[column])
	}
	c := listed(cell(l.name), cell(l.version))
	c.Channel, c.Platform = cell(l.channel), cell(l.platform)
	if id := cell(l.id); strings.Count(id, "-") == 4 { // a UUID, and not a word such as "unknown"
		c.ID = id
	}
	// A cell too many or too few may have moved another column's version into this one.
	hasMore := len(cells) > l.columns && strings.TrimSpace(strings.Join(cells[l.columns:], "")) != ""
	hasFewer := len(cells) < l.columns && l.separator == ' '
	if hasMore || hasFewer {
		c.Version, c.Problem = "", cmp.Or(c.Problem, fmt.Sprintf("it has %d cells, where the table has %d columns", len(cells), l.columns))
	}
	return c
}
