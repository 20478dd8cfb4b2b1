package web

import (
	"fmt"
	"html/template"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

func templateFuncs() template.FuncMap {
	return template.FuncMap{
		"streamURL": streamURL, "releaseURL": releaseURL, "fixURL": fixURL, "changeURL": changeURL,
		"outside": outside, "sourceURL": sourceURL,
		"gapGroups": gapGroups, "needsFiles": func() string { return render.NeedsFiles }, "remedies": render.Remedies, "remark": render.Remark,
		"date": date, "age": age, "number": number, "count": count, "short": short, "repo": shortRepo, "sign": sign,
		"humps": humps, "standingOf": standingOf, "maxWords": func() int { return maxWords },
		"vendorWord": render.VendorWord,
		"noteSource": render.NoteSource,
		"about":      render.About, "statusWords": render.StatusWords, "groupImages": render.GroupImages, "some": render.Some,
		"contentChange": render.ContentChange,
		"packageChange": render.PackageChange, "riskItem": render.RiskItem, "riskExposure": render.RiskExposure, "riskNames": render.RiskNames, "channels": render.FirstChannels,
		"cveSections": render.CVESections, "cveHeadline": render.CVEHeadline, "unseen": render.Unseen,
		"join": func(names []string) string { return strings.Join(names, ", ") },
	}
}

func date(t time.Time) string {
	if t.IsZero() {
		return "unknown"
	}
	return t.UTC().Format(time.DateOnly)
}

// age says how long ago something was. It changes only at midnight UTC, as the
// validators of pages do.
func age(now, then time.Time) string {
	const day = 24 * time.Hour
	switch days := int(now.Truncate(day).Sub(then.Truncate(day)) / day); {
	case then.IsZero():
		return ""
	case days < 0:
		return "in the future"
	case days == 0:
		return "today"
	case days < 61:
		return count(days, "day", "days") + " ago"
	case days < 731:
		return count(days*12/365, "month", "months") + " ago"
	default:
		return count(days/365, "year", "years") + " ago"
	}
}

// number writes a count with its digits in threes.
func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return number(n) + " " + many
}

func short(commit string) string { return commit[:min(len(commit), 8)] }

// shortRepo drops what nearly every repository's address starts with.
func shortRepo(address string) string {
	return strings.TrimPrefix(strings.TrimPrefix(address, "https://"), "github.com/")
}

// countOfChanges words a count that gaps may have kept too low.
func countOfChanges(n int, hidden bool) string {
	switch {
	case hidden && n == 0:
		return "an unknown number of changes"
	case hidden:
		return "at least " + count(n, "change", "changes")
	}
	return count(n, "change", "changes")
}

// humps cuts a name such as TechPreviewNoUpgrade where a line may break.
func humps(name string) (pieces []string) {
	start := 0
	for i := 1; i < len(name); i++ {
		if unicode.IsLower(rune(name[i-1])) && unicode.IsUpper(rune(name[i])) && name[i] < utf8.RuneSelf {
			pieces, start = append(pieces, name[start:i]), i
		}
	}
	return append(pieces, name[start:])
}

// A gapGroup is the gaps that have one cause.
type gapGroup struct {
	Cause string
	Where []string
}

func gapGroups(gaps []query.Gap) (groups []gapGroup) {
	for _, g := range gaps {
		i := slices.IndexFunc(groups, func(group gapGroup) bool { return group.Cause == g.Cause })
		if i < 0 {
			i, groups = len(groups), append(groups, gapGroup{Cause: g.Cause})
		}
		g.Repo, g.From, g.To, g.Cause = shortRepo(g.Repo), short(g.From), short(g.To), ""
		groups[i].Where = append(groups[i].Where, strings.TrimSuffix(render.Gap(g), ": "))
	}
	return groups
}

// standingOf gives an image's status the sign and the colour of the standing that it is most like.
func standingOf(status query.ImageStatus) query.Standing {
	switch status {
	case query.ImageFixed, query.ImageNotAffected:
		return query.Present
	case query.ImageAffected:
		return query.Reverted
	}
	return query.Unknown
}

// sign tells standings apart without colour. Only a fix that is there gets a tick.
func sign(status query.Standing) string {
	switch status {
	case query.Present:
		return "✓"
	case query.Partial:
		return "◐"
	case query.Reverted:
		return "✕"
	case query.Unreleased:
		return "○"
	case query.Absent:
		return "–"
	}
	return "?"
}
