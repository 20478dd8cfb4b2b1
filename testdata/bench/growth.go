//go:build unix

package main

import (
	"fmt"
	"time"
)

// growth compares one repository of a million commits with one of a tenth of that.
// Work that is linear in the history has a ratio of about ten.
func (b *bench) growth() {
	small := product{name: "hundred-thousand", perStream: 2, arches: 1, repos: 1, commits: 100_000}
	large := product{name: "million", perStream: 2, arches: 1, repos: 1, commits: 1_000_000}
	row := func(work string, small, large time.Duration) {
		b.row(work, short(small), short(large), ratio(large, small))
	}

	b.row("WORK", "100,000 COMMITS", "1,000,000 COMMITS", "RATIO")
	few, many := b.backfillProduct(small), b.backfillProduct(large)
	row("backfill", few.time, many.time)
	row("  its processor time", few.processor, many.processor)
	b.row("  its memory", megabytes(few.memory), megabytes(many.memory), ratio(many.memory, few.memory))

	wholeRange := []string{"missing", fmt.Sprintf("4.%d.1", streams-1), "4.0.0"}
	row("whole-range missing", timeOf(1, b.on(small.name, wholeRange...)...), timeOf(1, b.on(large.name, wholeRange...)...))
}
