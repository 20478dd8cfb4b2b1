package query_test

import (
	"io"
	"os"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/testdata/rig"
)

// BenchmarkFirstAnswer opens the index anew for each answer, as a command does.
// It is for profiles; `make bench` times whole processes.
func BenchmarkFirstAnswer(b *testing.B) {
	dir := os.Getenv("RELDEX_INDEX")
	if dir == "" {
		b.Skip("needs $RELDEX_INDEX to name an index of the corpus's series")
	}
	ctx := b.Context()
	changelog := func(from, to string) func(*index.Index) error {
		return func(ix *index.Index) error {
			log, err := query.Changelog(ctx, ix, from, to, query.ChangelogOptions{Arch: "amd64"})
			if err != nil {
				return err
			}
			return render.Markdown(io.Discard, log, render.Links{})
		}
	}
	for name, ask := range map[string]func(*index.Index) error{
		"neighbours":     changelog("4.17.2", "4.17.3"),
		"across streams": changelog("4.16.20", "4.17.3"),
		"missing": func(ix *index.Index) error {
			_, err := query.Missing(ctx, ix, "4.16.49", "4.17.39", query.MissingOptions{})
			return err
		},
		"plan": func(ix *index.Index) error {
			_, err := query.Plan(ctx, ix, "4.16.20", "4.18", query.PlanOptions{Arch: "amd64"})
			return err
		},
		"which": func(ix *index.Index) error {
			_, err := query.Which(ctx, ix, "OCPBUGS-56568", query.WhichOptions{})
			return err
		},
		"which CVE": func(ix *index.Index) error {
			_, err := query.Which(ctx, ix, "CVE-2024-45338", query.WhichOptions{In: "4.17.20", Onward: true})
			return err
		},
		"open": func(ix *index.Index) error {
			_, err := query.CVEs(ctx, ix, "", "4.17.20", query.CVEOptions{Open: true})
			return err
		},
		"search": func(ix *index.Index) error {
			_, err := query.Search(ctx, ix, "ksm deny list typo", query.SearchOptions{})
			return err
		},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				ix, err := index.Open(dir)
				rig.Must(b, err)
				rig.Must(b, ask(ix))
				rig.Must(b, ix.Close())
			}
		})
	}
}
