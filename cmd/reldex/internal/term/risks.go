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

// risk prints the answer about a risk.
func (p *Printer) risk(a *query.Answer) {
	item := render.RiskItem(a.Risk.Risk)
	p.line(bold.of(item.Name), plain.of(": ", item.Text))
	p.Lines("  "+item.URL, "  "+render.RiskExposure(a.Risk.Risk))
	for _, code := range item.CodeLines() {
		p.Lines("    " + code)
	}
	if a.In != nil {
		_, reply := render.Reply(a)
		p.line(bold.of("In ", a.In.Release, ": "), styleOf(a.In.Status).of(reply))
	}
	rows := [][]span{header("STREAM", "FIXED IN", "SOME UPDATES TO THESE HAVE THE RISK")}
	for _, s := range a.Risk.Streams {
		rows = append(rows, []span{plain.of(s.Stream), green.of(cmp.Or(s.FixedIn, "not declared")), plain.of(strings.Join(s.Releases, ", "))})
	}
	p.line()
	p.table("", rows)
}
