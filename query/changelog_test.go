package query_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/query/report"
	"github.com/reldex/reldex/testdata/rig"
)

// brief words the entries of a changelog.
func (w *world) brief(from, to string, o query.ChangelogOptions) string {
	w.t.Helper()
	log, err := query.Changelog(w.t.Context(), w.index(), from, to, o)
	rig.Must(w.t, err)
	var lines []string
	for _, s := range log.Sections {
		for _, e := range s.Entries {
			lines = append(lines, fmt.Sprint(e.PR, log.Issues(e), e.Title))
			if e.Reverted != nil {
				lines = append(lines, "reverted by "+e.Reverted.Label())
			}
		}
		if s.Elided > 0 {
			lines = append(lines, fmt.Sprint(s.Elided, " elided"))
		}
		if s.Direction != "" && s.Direction != index.Forwards {
			lines = append(lines, fmt.Sprint(s.Direction, " ", s.Dropped))
		}
	}
	return strings.Join(lines, "; ")
}

func TestAsPublishedFollowsTheDay(t *testing.T) {
	w := newWorld(t)
	base := w.a.Tip("release-4.1")
	w.a.Set("upstream", base)
	upstream := w.a.Merge("upstream", 900, "other/x", "Upstream's own")
	w.a.Set("release-4.1", w.a.Write(rig.Object{Parents: []string{base, upstream}, Message: "Merge pull request #1 from fork/x\n\nABC-1: Rebase"}))
	w.a.Commit("release-4.1", "Straight to the branch")
	w.b.Commit("release-4.1", "OCPBUGS-2: Squashed (#2)")
	wants := map[string]string{
		"2022-04-25": "1 []ABC-1: Rebase; 900 []Upstream's own",
		"2022-04-26": "1 []ABC-1: Rebase; 900 []Upstream's own; 2 [OCPBUGS-2]Squashed (#2)",
		"2023-09-27": "1 [ABC-1]Rebase; 900 []Upstream's own; 2 [OCPBUGS-2]Squashed (#2)",
		"2023-09-28": "1 [ABC-1]Rebase; 2 [OCPBUGS-2]Squashed (#2)",
		"2025-08-28": "1 [ABC-1]Rebase; 1 elided; 2 [OCPBUGS-2]Squashed (#2)",
	}
	version := func(day string) string { return "4.1." + strings.ReplaceAll(day, "-", "") }
	for day := range wants {
		w.release(version(day)).Created, _ = time.Parse(time.DateOnly, day)
	}
	for day, want := range wants {
		if got := w.brief("4.1.0", version(day), query.ChangelogOptions{AsPublished: true}); got != want {
			t.Errorf("on %s: got %q, want %q", day, got, want)
		}
	}
}

func TestCompleteHidesNothing(t *testing.T) {
	w := newWorld(t)
	squash := w.a.Commit("release-4.1", "Do a thing for OCPBUGS-1 (#1329)")
	w.a.Commit("release-4.1", "Revert \"Do a thing (#1329)\" (#1393)\n\nThis reverts commit "+squash+".")
	w.a.Commit("release-4.1", "No pull request")
	w.release("4.1.1")
	w.release("4.1.2").Images[0] = rig.Component{Name: "a", Source: "https://github.com/org/b", Commit: w.b.Tip("main")}
	for pair, want := range map[string]string{
		"4.1.0 4.1.1": `0 []No pull request; 1393 []Revert "Do a thing (#1329)"; 1329 [OCPBUGS-1]Do a thing for OCPBUGS-1; reverted by #1393`,
		"4.1.1 4.1.0": "backwards 3",
		"4.1.1 4.1.2": "0 []Start b; unrelated 0",
	} {
		from, to, _ := strings.Cut(pair, " ")
		if got := w.brief(from, to, query.ChangelogOptions{Complete: true}); got != want {
			t.Errorf("%s: got %q, want %q", pair, got, want)
		}
	}
}

func TestFromDefaultsToThePreviousRelease(t *testing.T) {
	w := newWorld(t)
	w.release("4.2.1")
	w.branch("4.3")
	w.release("4.2.2") // too late for 4.3.0
	w.payloads = append(w.payloads, rig.Payload{Version: "4.3.0-0.nightly-2026-01-01-000000"}, rig.Payload{Version: "4.3.0-okd-scos.1"},
		rig.Payload{Version: "4.2.0-assembly.art1"}, rig.Payload{Version: "4.2.1-assembly.art2"})
	for to, want := range map[string]string{"4.2.2": "4.2.1", "4.3.0": "4.2.1", "4.2.0": "4.1.0", "4.1.0": "", "4.3.0-okd-scos.1": "", "4.2.1-assembly.art2": "4.2.1"} {
		log, err := query.Changelog(t.Context(), w.index(), "", to, query.ChangelogOptions{})
		got := ""
		if !errors.Is(err, query.ErrNotIndexed) {
			rig.Must(t, err)
			got = log.From.Version
		}
		if got != want {
			t.Errorf("before %s: got %q, want %q", to, got, want)
		}
	}
}

func TestAMoveToAnUnrelatedHistoryIsNoted(t *testing.T) {
	w := newWorld(t)
	w.a.Commit("release-4.1", "Straight to the branch")
	w.release("4.1.1")
	w.release("4.1.2").Images[0] = rig.Component{Name: "a", Source: "https://github.com/org/b", Commit: w.b.Tip("main")}
	for to, want := range map[string]bool{"4.1.1": false, "4.1.2": true} {
		log, err := query.Changelog(t.Context(), w.index(), "", to, query.ChangelogOptions{})
		rig.Must(t, err)
		if got := strings.Contains(fmt.Sprint(log.Notes), "a moved to an unrelated history"); got != want {
			t.Errorf("%s has the notes %q", to, log.Notes)
		}
	}
}

func TestCompleteShowsImagesWithNoSource(t *testing.T) {
	w := newWorld(t)
	add := func(p *rig.Payload, unknown string) {
		p.Images = append(p.Images, rig.Component{Name: "known", Commit: w.a.Tip("release-4.1")}, rig.Component{Name: "unknown", Commit: strings.Repeat(unknown, 40)})
	}
	add(w.release("4.1.1"), "1")
	w.a.Commit("release-4.1", "Mend it")
	add(w.release("4.1.2"), "2")
	for complete, want := range map[bool]int{false: 0, true: 2} {
		log, err := query.Changelog(t.Context(), w.index(), "", "4.1.2", query.ChangelogOptions{Complete: complete, Images: []string{"known", "unknown"}})
		rig.Must(t, err)
		var text strings.Builder
		rig.Must(t, render.Markdown(&text, log, render.Links{}))
		if got := strings.Count(text.String(), "* Mend it") + strings.Count(text.String(), "* unknown from 1111"); got != want {
			t.Errorf("with complete %v:\n%s", complete, &text)
		}
	}
}

func TestOnlyOCsOutputKeepsControlCharacters(t *testing.T) {
	w := newWorld(t)
	w.a.Merge("release-4.1", 1, "fork/x", "Clear \x1b[2J \u009b2J the screen")
	w.release("4.1.1")
	for format, write := range map[string]func(io.Writer, *query.Log, render.Links) error{"markdown": render.Markdown, "json": render.JSON, "html": asHTML} {
		for _, complete := range []bool{false, true} {
			log, err := query.Changelog(t.Context(), w.index(), "", "4.1.1", query.ChangelogOptions{Complete: complete})
			rig.Must(t, err)
			var text strings.Builder
			rig.Must(t, write(&text, log, render.Links{}))
			if got, want := strings.ContainsAny(text.String(), "\x1b\u009b"), !complete && format != "html"; got != want {
				t.Errorf("%s, complete %v: %q", format, complete, &text)
			}
		}
	}
}

func asHTML(w io.Writer, log *query.Log, links render.Links) error {
	return report.Changelog(log, links).HTML(w, document.Options{})
}
