package render_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

func ExampleMarkdown() {
	changelog := &query.Log{ // as query.Changelog returns it
		From: query.Endpoint{Version: "4.1.0"}, To: query.Endpoint{Version: "4.1.1"}, Complete: true,
		Sections: []query.Section{{
			Images: []string{"console"}, Source: "https://git.example.com/ui/console", From: "aaaaaaaaaa", To: "bbbbbbbbbb",
			Entries: []query.Entry{{Entry: index.Entry{Issues: []string{"UI-7"}, Title: "Escape <b>, as ACME-12 asks", PR: 3}}},
		}},
	}
	links := render.Links{Jira: "https://jira.example.com/", Trackers: []render.Tracker{{Project: "ACME", URL: "https://acme.example.com/{number}"}}}
	var text strings.Builder
	if err := render.Markdown(&text, changelog, links); err != nil {
		log.Fatal(err)
	}
	_, changes, _ := strings.Cut(text.String(), "## Changes from 4.1.0")
	fmt.Print(changes)
	// Output:
	// ### console
	//
	// * [UI-7](https://jira.example.com/browse/UI-7): Escape &lt;b&gt;, as [ACME-12](https://acme.example.com/12) asks [#3](https://git.example.com/ui/console/pull/3)
	// * https://git.example.com/ui/console from aaaaaaaa to bbbbbbbb
}
