package web

import (
	"fmt"
	"html/template"
	"strconv"
	"strings"
	"time"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

func templateFuncs() template.FuncMap {
	return template.FuncMap{
		"streamURL": streamURL, "releaseURL": releaseURL, "fixURL": fixURL, "changeURL": changeURL,
		"outside": outside, "sourceURL": sourceURL,
		"gaps": gaps, "needsFiles": func() string { return render.NeedsFiles }, "remedies": render.Remedies, "remark": render.Remark,
		"date": date, "age": age, "number": number, "count": count, "short": short, "repo": shortRepo, "sign": sign,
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

// gaps words gaps briefly, for there may be a hundred on a page.
func gaps(all []query.Gap) []string {
	var brief []query.Gap
	for _, g := range all {
		g.Repo, g.From, g.To = shortRepo(g.Repo), short(g.From), short(g.To)
		brief = append(brief, g)
	}
	return render.Gaps(brief)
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
