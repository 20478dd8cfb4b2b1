// Package fact has every kind of fact that an index holds besides releases and commits:
// advisories, release notes, update risks, modules, RPMs and what images hold.
//
// Each kind is declared in a file of its own, with its record, its merge rule and its lookups.
// Package index stores, checks and bundles them all in one way. Its Index embeds a [Reader],
// and its Writer a [Writer], so callers use these methods through those.
package fact

import (
	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/store"
)

// Reader reads the facts of one generation of an index. It is safe for concurrent use.
type Reader struct {
	sets factset.Readers
	// These are read once.
	bareModules func() (*bareModules, error)
	riskTickets func() (map[string][]string, error) // the names of risks, by ticket
	headings    func() (map[string]heading, error)  // by version
}

// NewReader is for package index.
func NewReader(sets factset.Readers) *Reader {
	r := &Reader{sets: sets}
	r.bareModules = store.Once(r.readBareModules)
	r.riskTickets = store.Once(r.readRiskTickets)
	r.headings = store.Once(r.readHeadings)
	return r
}

// Writer stages facts for the next generation. It is safe for concurrent use.
type Writer struct{ stage factset.Stage }

// NewWriter is for package index.
func NewWriter(stage factset.Stage) *Writer { return &Writer{stage} }
