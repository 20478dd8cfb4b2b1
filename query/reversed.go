package query

import (
	"fmt"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/route"
)

// Reversal returns a sentence that says so if the second of two versions is older
// than the first, and else "". Such a pair is no upgrade, and is often a slip.
func Reversal(from, to string) string {
	a, b := index.StreamOf(from), index.StreamOf(to)
	sameProduct := a.Product == b.Product && a.Product != ""
	if !sameProduct || from == to || route.IsUpdate(from, to) {
		return ""
	}
	return fmt.Sprintf("The pair is reversed: %s is older than %s.", to, from)
}
