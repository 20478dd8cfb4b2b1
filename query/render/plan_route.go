package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/query"
)

func (r *PlanReport) addRoute() {
	r.Route = stopsOf(r.Hops)
	channels, hasData := "in the "+r.Channel+" channels", !slices.ContainsFunc(r.Hops, func(hop query.Hop) bool { return hop.Channel == "" })
	if !hasData {
		channels = "channels not known"
	}
	r.line("Route", fmt.Sprintf("%s (%s, %s, %s)", withArrows(r.Hops), counted(len(r.Hops), "hop"), r.Arch, channels), false)
	r.line("Target", r.Why, false)
	words, alarm := risksOf(r.Hops...)
	if names := riskNames(r.Hops); len(names) > 0 {
		words += ": " + strings.Join(names, ", ")
	}
	if hasData && !r.RisksDate.IsZero() {
		words += " (data of " + day(r.RisksDate) + ")"
	}
	r.line("Risks", words, alarm)
	if len(r.Safer) > 0 {
		words, _ := risksOf(r.Safer...)
		r.line("Safer", fmt.Sprintf("%s (%s, %s)", withArrows(r.Safer), counted(len(r.Safer), "hop"), words), false)
	}
	for _, s := range r.ControlPlaneOnly {
		r.line("Reboots", fmt.Sprintf("%s to %s is an EUS-to-EUS (Control Plane Only) update: pause the worker pools at %[1]s "+
			"and resume them at %[2]s, and workers skip the reboot in between.", s.From, s.To), false)
	}
	r.addHops("Hop", r.Hops)
	r.addHops("Safer route, hop", r.Safer)
}

func (r *PlanReport) addNoRoute() {
	r.Headline = fmt.Sprintf("No route from %s to %s", r.From, r.NoRoute.Target)
	r.line("Why", r.NoRoute.Why, true)
	if nearest := r.NoRoute.Nearest; len(nearest) > 0 {
		words, _ := risksOf(nearest...)
		r.line("Nearest", fmt.Sprintf("%s (%s, %s)", withArrows(nearest), counted(len(nearest), "hop"), words), false)
		r.addHops("Nearest route, hop", nearest)
	}
}

func stopsOf(hops []query.Hop) []PlanStop {
	stops := []PlanStop{{Version: hops[0].From}}
	for _, hop := range hops {
		words, alarm := risksOf(hop)
		stops = append(stops, PlanStop{hop.To, words, alarm})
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

// risksOf sums up the risks of some hops, and reports whether they call for attention.
func risksOf(hops ...query.Hop) (words string, alarm bool) {
	standing := len(riskNames(hops))
	unknown := slices.ContainsFunc(hops, func(hop query.Hop) bool { return !hop.RisksKnown })
	switch {
	case unknown && standing > 0:
		return "risks not known in full; at least " + counted(standing, "risk"), true
	case unknown:
		return "risks not known", true
	case standing > 0:
		return counted(standing, "known risk"), true
	case slices.ContainsFunc(hops, func(hop query.Hop) bool { return len(hop.Risks) > 0 }):
		return "no known risk applies to this cluster", false
	}
	return "no known risks", false
}

func (r *PlanReport) addHops(label string, hops []query.Hop) {
	for i, hop := range hops {
		s := PlanSection{Heading: fmt.Sprintf("%s %d: %s to %s", label, i+1, hop.From, hop.To)}
		words, _ := risksOf(hop)
		if hop.Channel != "" {
			words = "In the channel " + hop.Channel + ": " + words
		} else {
			words = "Channel not known; " + words
		}
		s.Paragraphs = []string{words + "."}
		for _, risk := range hop.Risks {
			s.Items = append(s.Items, RiskItem(risk))
		}
		r.section(s)
	}
}
