package fulltext

import (
	"strings"
	"sync"
)

// vagueWorth is what a vague word is worth, against another that is as rare.
const vagueWorth = 0.5

// vagueWords fit the report of any problem. Commits seldom have them, so their
// rarity alone would make them count as much as the words that tell which problem.
const vagueWords = `also although always another anymore anything apparently constantly despite else enough even ever every
everything instead just many much never nothing often several something sometimes still though unless whenever whether
without yet already briefly randomly repeatedly suddenly actually wrongly forever unexpectedly properly correctly incorrectly
appear become begin bring come end find get give go goes happen keep land leave let look lose make mean need pick put
reach say see seem show stay stop take tell try turn use want work
bad big broken break error fail failure issue problem bug unable unavailable wrong incorrect early late long new old good right`

// isVague has the stems of vagueWords.
var isVague = sync.OnceValue(func() map[string]bool { return stemsOf(vagueWords) })

func stemsOf(words string) map[string]bool {
	stems, set := stemmer{}, map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[stems.stem(word)] = true
	}
	return set
}
