package web

import (
	"strings"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/report"
)

// maxWords is how many bytes of a pasted text are searched for.
const maxWords = 16_000

// goPage sends what was typed into the box to the page that answers it.
func goPage(r *request) (reply, error) {
	text, _ := cutLog(r.text("q"))
	if text == "" {
		return redirect("/"), nil
	}
	m, err := query.MeaningOf(r.Context(), r.ix, text)
	switch {
	case err != nil:
		return reply{}, err
	case len(m.Subjects) > 1:
		return r.show(report.Meanings(text, m), reportView{frame: frame{Box: text}, Kicker: "Find"})
	case len(m.Subjects) == 1:
		return redirect(r.pageOf(document.Topic{Fix: m.Subjects[0].Subject, Release: m.Release})), nil
	case m.Stream != "" || m.Release != "":
		return redirect(r.pageOf(document.Topic{Stream: m.Stream, From: m.From, Release: m.Release})), nil
	}
	return redirect(address("/search", r.only(searchFilters()...), "q", text)), nil
}

// cutLog returns as much of a text as is searched for, and reports whether there may have been more.
func cutLog(text string) (start string, isCut bool) {
	if len(text) < maxWords {
		return text, false
	}
	return strings.ToValidUTF8(text[:maxWords], ""), true
}

// brief returns as much of a text as suits a heading.
func brief(text string) string {
	const most = 120
	if letters := []rune(text); len(letters) > most {
		return string(letters[:most]) + "…"
	}
	return text
}
