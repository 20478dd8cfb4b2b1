package render

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
)

// FirstChannels names a release's earliest channel of each family, or says "none".
func FirstChannels(u *query.Updates) string {
	var first []string
	for _, channel := range u.Channels {
		if !slices.Contains(mapped(first, update.Family), update.Family(channel)) {
			first = append(first, channel)
		}
	}
	return orNone(first)
}

// RiskNames names the risks of the updates to a release, or says "none" or "not known".
func RiskNames(u *query.Updates) string {
	if u.Risks == nil {
		return "not known"
	}
	return orNone(u.Risks)
}

func orNone(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

// RiskFix says which release of a stream ends a risk.
func RiskFix(fixedIn string) string {
	if fixedIn == "" {
		return "No fix is declared."
	}
	return "Fixed in " + fixedIn + "."
}

// replyOfRisk is [Reply] for a risk.
func replyOfRisk(in *query.In) (short, long string) {
	switch in.Status {
	case query.Present:
		return "yes", "yes, it has the fix: no update to it has this risk"
	case query.Absent:
		return "no", "no, some updates to it have this risk"
	}
	return "unknown", "unknown: neither this risk nor its fix is declared for it"
}

// RiskItem words a risk.
func RiskItem(risk query.Risk) PlanItem {
	item := PlanItem{Name: risk.Name, URL: risk.URL, ShowURL: true, Text: strings.Join(strings.Fields(risk.Message), " ")}
	item.Remark = RiskFix(risk.FixedIn) + " " + RiskExposure(risk)
	if risk.Applies == query.Unevaluated {
		item.Code = oneLine(risk.PromQL)
	}
	return item
}

// RiskExposure says which clusters a risk applies to. If it ends in a colon, the PromQL follows.
func RiskExposure(risk query.Risk) string {
	switch {
	case risk.Applies == query.EveryCluster:
		return "It applies to every cluster."
	case risk.Applies == query.Exposed:
		return "It applies to this cluster, by the cluster's own evaluation."
	case risk.Applies == query.RuledOut:
		return "It does not apply to this cluster, by the cluster's own evaluation."
	case risk.PromQL == "":
		return "Only the cluster can tell whether it applies."
	}
	return "It applies if this PromQL gives 1 on the cluster:"
}

// oneLine joins the lines of a query, unless a comment would then swallow the rest.
func oneLine(query string) string {
	if strings.Contains(query, "#") {
		return query
	}
	lines := strings.Split(query, "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return strings.Join(lines, " ")
}

// A PlanItem is an entry of a list. Any of its parts may be empty.
type PlanItem struct {
	Name, URL string
	Text      string
	Remark    string
	Code      string // a query to run
	// ShowURL is set if a form without links, such as paper, must spell the URL out.
	ShowURL bool
}

// joinParts joins those of some texts that are not empty.
func joinParts(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func mapped(texts []string, change func(string) string) []string {
	changed := make([]string, len(texts))
	for i, text := range texts {
		changed[i] = change(text)
	}
	return changed
}

// CodeLines returns the lines of the item's code, each [document.Printable].
func (item PlanItem) CodeLines() []string {
	if item.Code == "" {
		return nil
	}
	return mapped(strings.Split(item.Code, "\n"), document.Printable)
}

// Link returns the item's URL if that is a web page's, and else "". A feed may state anything.
func (item PlanItem) Link() string {
	u, err := url.Parse(item.URL)
	if err != nil || !slices.Contains([]string{"http", "https"}, u.Scheme) {
		return ""
	}
	return u.String()
}

// counted is a number with its noun, such as "1,200 bugs".
func counted(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }
