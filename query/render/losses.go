package render

import (
	"strings"
	"sync"

	"github.com/reldex/reldex/query"
)

// Name is [query.Ref.Name].
func Name(ref query.Ref) string { return ref.Name() }

// asText keeps a title from being read as Markdown or HTML.
var asText = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "&", "&amp;", "<", "&lt;", ">", "&gt;")
})
