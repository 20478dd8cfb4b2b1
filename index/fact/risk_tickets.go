package fact

import (
	"slices"

	"github.com/reldex/reldex/index/internal/message"
	"github.com/reldex/reldex/index/update"
)

// RisksLinkingTo returns the names of the update risks whose address is that of a ticket,
// such as https://issues.redhat.com/browse/CORENET-6114.
func (r *Reader) RisksLinkingTo(ticket string) ([]string, error) {
	byTicket, err := r.riskTickets()
	return byTicket[ticket], err
}

func (r *Reader) readRiskTickets() (map[string][]string, error) {
	byTicket := map[string][]string{}
	add := func(risk update.Risk) {
		for _, ticket := range message.Projects(nil).Issues(risk.URL) {
			if !slices.Contains(byTicket[ticket.ID], risk.Name) {
				byTicket[ticket.ID] = append(byTicket[ticket.ID], risk.Name)
			}
		}
	}
	data, err := r.GraphData()
	if err != nil {
		return nil, err
	}
	if data != nil {
		for _, declared := range data.Declared {
			add(declared.Risk)
		}
	}
	graphs, err := r.UpdateGraphs()
	for _, graph := range graphs {
		for _, group := range graph.Conditional {
			for _, risk := range group.Risks {
				add(risk)
			}
		}
	}
	return byTicket, err
}
