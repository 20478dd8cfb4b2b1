package fulltext

import (
	"iter"
	"slices"
)

// heads are the words that the names of components and of kinds of object end in.
var heads = []string{
	"autoscaler", "budget", "claim", "class", "config", "constraints", "controller", "daemon", "definition", "group", "manager",
	"operator", "policy", "pool", "server",
}

// A shortName is the initials of the pieces from first to last.
type shortName struct {
	text        string
	first, last int
}

// initialsOfNames yields the initials of each name of two to four words, for that is
// how developers write it. A name ends in one of the heads, or is an identifier
// of three words or more: the initials of any words would spell too much by chance.
func initialsOfNames(all []piece) iter.Seq[shortName] {
	return func(yield func(shortName) bool) {
		for first := range all {
			for last := first + 1; last < min(first+4, len(all)); last++ {
				run := all[first : last+1]
				endsInHead := slices.Contains(heads, all[last].text)
				longIdentifier := len(run) > 2 && !slices.ContainsFunc(run[1:], func(p piece) bool { return !p.glued })
				isName := endsInHead || longIdentifier
				if !isName || stopWords[initials(run)] || slices.ContainsFunc(run, piece.isStop) {
					continue
				}
				if !yield(shortName{initials(run), first, last}) {
					return
				}
			}
		}
	}
}

func initials(run []piece) string {
	letters := make([]byte, len(run))
	for i, p := range run {
		letters[i] = p.text[0]
	}
	return string(letters)
}

// matchNames returns the words that some names have, in full or as initials, and
// the greatest share of any one name that the query has.
func (q *Query) matchNames(names []string) (words uint64, fit float64) {
	for _, name := range names {
		all := pieces(nil, name)
		marked, matched := q.mark(all)
		words |= matched
		if len(all) >= 3 {
			if _, matched := q.mark([]piece{{text: initials(all)}}); matched != 0 {
				words, fit = words|matched, 1
			}
		}
		count := len(slices.DeleteFunc(marked, func(is bool) bool { return !is }))
		fit = max(fit, float64(count)/float64(max(len(all), 1)))
	}
	return words, fit
}
