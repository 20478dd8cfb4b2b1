package term

import (
	"cmp"
	"strings"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

// Updates prints a release's channels, and the risks of the updates to it.
func (p *Printer) Updates(u *query.Updates, risks []query.Risk) {
	p.Lines("Channels: " + cmp.Or(strings.Join(u.Channels, ", "), "none"))
	if len(risks) == 0 {
		p.Lines("Known risks: " + render.RiskNames(u))
		return
	}
	p.Lines("Known risks, of some updates to this release:")
	for _, risk := range risks {
		p.line(yellow.of("  ", risk.Name), plain.of(": ", render.RiskFix(risk.FixedIn), " ", risk.URL))
		p.Lines("    " + render.RiskItem(risk).Text)
	}
}
