package index

import (
	"slices"

	"github.com/reldex/reldex/index/update"
)

// RisksLinkingTo returns the names of the update risks whose address is that of a ticket,
// such as https://issues.redhat.com/browse/CORENET-6114.
func (ix *Index) RisksLinkingTo(ticket string) ([]string, error) {
	byTicket, err := ix.riskTickets()
	return byTicket[ticket], err
}

func (ix *Index) readRiskTickets() (map[string][]string, error) {
	byTicket := map[string][]string{}
	add := func(risk update.Risk) {
		for _, ticket := range FindIssues(risk.URL) {
			if !slices.Contains(byTicket[ticket.ID], risk.Name) {
				byTicket[ticket.ID] = append(byTicket[ticket.ID], risk.Name)
			}
		}
	}
	data, err := ix.GraphData()
	if err != nil {
		return nil, err
	}
	if data != nil {
		for _, declared := range data.Declared {
			add(declared.Risk)
		}
	}
	graphs, err := ix.UpdateGraphs()
	for _, graph := range graphs {
		for _, group := range graph.Conditional {
			for _, risk := range group.Risks {
				add(risk)
			}
		}
	}
	return byTicket, err
}
