package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
)

// A planWording gathers a plan's summary, which is for a change board, beside its sections.
type planWording struct {
	*query.Upgrade
	links    render.Links
	summary  doc.Facts
	sections []doc.Block
}

// Plan words an upgrade's plan.
func Plan(u *query.Upgrade, links render.Links) *doc.Document {
	p, d := planWording{Upgrade: u, links: links}, doc.New()
	switch {
	case u.NoRoute != nil:
		d.Title = doc.Line{doc.Strong("No route from ", u.From, " to ", u.NoRoute.Target)}
		p.addNoRoute()
	case len(u.Hops) == 0:
		d.Title = doc.Line{doc.Strong("Nothing to do: the cluster is at ", u.From)}
		p.fact("Why", doc.Text(u.Why))
	default:
		d.Title = doc.Line{doc.Strong("Upgrade plan: ", u.From, " to ", u.To)}
		d.Add(routePicture(u.Hops))
		p.addRoute()
		p.addKnownIssues()
		p.addContents()
	}
	if s := u.Support; s != nil && s.Status != query.SupportUnknown {
		p.fact("Support", doc.Text("That of ", s.Stream, " "), supportInBrief(*s))
	}
	for _, note := range u.Notes {
		p.fact("Note", doc.Text(note))
	}
	p.addGaps()
	d.Add(p.summary)
	d.Add(p.sections...)
	return d
}

func (p *planWording) fact(label string, value ...doc.Span) {
	p.summary = append(p.summary, doc.Fact{Label: label, Value: value})
}

func (p *planWording) section(heading string, blocks ...doc.Block) {
	p.sections = append(p.sections, doc.Titled(heading, blocks...))
}

func (p *planWording) addGaps() {
	if len(p.Gaps) > 0 {
		p.fact("Gaps", doc.Bad.Of("This plan is incomplete: see its gaps, below."))
		p.sections = append(p.sections, Gaps(p.Gaps))
	}
	if len(p.Uncollected) > 0 {
		p.fact("Not collected", doc.Text("The index lacks some facts that a plan can tell: see the end."))
		p.section("Not collected", gapBlocks(p.Uncollected)...)
	}
}

func (p *planWording) addRoute() {
	channels, hasData := "in the "+p.Channel+" channels", !slices.ContainsFunc(p.Hops, func(hop query.Hop) bool { return hop.Channel == "" })
	if !hasData {
		channels = "channels not known"
	}
	p.fact("Route", doc.Textf("%s (%s, %s, %s)", withArrows(p.Hops), counted(len(p.Hops), "hop"), p.Arch, channels))
	p.fact("Target", doc.Text(p.Why))
	risks := risksInBrief(p.Hops...)
	risks.Text += prefixed(": ", strings.Join(riskNames(p.Hops), ", "))
	if hasData && !p.RisksDate.IsZero() {
		risks.Text += " (data of " + day(p.RisksDate) + ")"
	}
	p.fact("Risks", risks)
	p.fact("Platform", doc.Text(p.Platform))
	p.fact("Before", prerequisitesInBrief(p.Hops))
	p.addOtherRoute("Safer", p.Safer)
	for _, s := range p.ControlPlaneOnly {
		p.fact("Reboots", doc.Textf("%s to %s is an EUS-to-EUS (Control Plane Only) update: pause the worker pools at %[1]s "+
			"and resume them at %[2]s, and workers skip the reboot in between.", s.From, s.To))
	}
	p.addHops("Hop", p.Hops)
	p.addHops("Safer route, hop", p.Safer)
}

func (p *planWording) addNoRoute() {
	p.fact("Why", doc.Bad.Of(p.NoRoute.Why))
	p.addOtherRoute("Nearest", p.NoRoute.Nearest)
	p.addHops("Nearest route, hop", p.NoRoute.Nearest)
}

func (p *planWording) addOtherRoute(label string, hops []query.Hop) {
	if len(hops) > 0 {
		p.fact(label, doc.Textf("%s (%s, %s)", withArrows(hops), counted(len(hops), "hop"), risksInBrief(hops...).Text))
	}
}

func (p *planWording) addHops(label string, hops []query.Hop) {
	for i, hop := range hops {
		channel := "Channel not known; "
		if hop.Channel != "" {
			channel = "In the channel " + hop.Channel + ": "
		}
		blocks := []doc.Block{doc.P(doc.Text(channel, risksInBrief(hop).Text, ".")), prerequisites(hop)}
		p.section(fmt.Sprintf("%s %d: %s to %s", label, i+1, hop.From, hop.To), append(blocks, risksByPlatform(hop.Risks)...)...)
	}
}

func routePicture(hops []query.Hop) doc.Route {
	stops := doc.Route{{Name: hops[0].From}}
	for _, hop := range hops {
		stops = append(stops, doc.Stop{Name: hop.To, Hop: risksInBrief(hop)})
	}
	return stops
}

func withArrows(hops []query.Hop) string {
	text := hops[0].From
	for _, hop := range hops {
		text += " → " + hop.To
	}
	return text
}

// riskNames names the risks of some hops that the cluster has not ruled out.
func riskNames(hops []query.Hop) (names []string) {
	for _, hop := range hops {
		for _, risk := range hop.Risks {
			if risk.Applies != query.RuledOut && !slices.Contains(names, risk.Name) {
				names = append(names, risk.Name)
			}
		}
	}
	return names
}

// risksInBrief sums up the risks of some hops.
func risksInBrief(hops ...query.Hop) doc.Span {
	standing := len(riskNames(hops))
	someUnknown := slices.ContainsFunc(hops, func(hop query.Hop) bool { return !hop.RisksKnown })
	switch {
	case someUnknown && standing > 0:
		return doc.Bad.Of("risks not known in full; at least ", counted(standing, "risk"))
	case someUnknown:
		return doc.Bad.Of("risks not known")
	case standing > 0:
		return doc.Bad.Of(counted(standing, "known risk"))
	case slices.ContainsFunc(hops, func(hop query.Hop) bool { return len(hop.Risks) > 0 }):
		return doc.Text("no known risk applies to this cluster")
	}
	return doc.Text("no known risks")
}
