//go:build unix

package main

import "time"

// againstLarge compares an index of 13,000 releases and 3 million commits with
// the corpus's, and with one of its own make at a tenth of the size.
func (b *bench) againstLarge() {
	host, stop := b.serveCorpus()
	corpus := b.backfill(3, "index", host)
	stop()
	tenth := b.backfillProduct(product{name: "tenth", perStream: 10, arches: 5, repos: 150, commits: 300_000})
	large := b.backfillProduct(product{name: "large", perStream: 100, arches: 5, repos: 150, commits: 3_000_000})

	b.row("WORK", "CORPUS", "TENTH", "LARGE", "TO CORPUS", "TO TENTH")
	compare(b, "backfill", short, corpus.time, tenth.time, large.time)
	compare(b, "  its memory", megabytes, corpus.memory, tenth.memory, large.memory)
	compare(b, "size of the index", megabytes, sizeOf(b.work+"/index"), sizeOf(b.work+"/tenth"), sizeOf(b.work+"/large"))
	for _, work := range [][2][]string{
		{{"changelog", "4.17.2", "4.17.3"}, {"changelog", "4.17.2-x86_64", "4.17.3-x86_64"}},
		{{"which", "OCPBUGS-56568"}, {"which", markedBug}},
		{{"search", "ksm", "deny", "list", "typo"}, {"search", word(40), word(400), word(900), word(4000)}},
	} {
		compare(b, work[0][0], short, timeOf(101, b.on("index", work[0]...)...), timeOf(101, b.on("tenth", work[1]...)...), timeOf(101, b.on("large", work[1]...)...))
	}
}

func compare[T time.Duration | int64](b *bench, work string, text func(T) string, corpus, tenth, large T) {
	b.row(work, text(corpus), text(tenth), text(large), ratio(large, corpus), ratio(large, tenth))
}
