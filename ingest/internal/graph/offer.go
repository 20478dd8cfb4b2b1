package graph

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index/update"
)

// Status is the part of a ClusterVersion's status that tells of updates.
type Status struct {
	AvailableUpdates   []struct{ Version string }
	ConditionalUpdates []conditionalUpdate
	Conditions         []condition
	// ConditionalUpdateRisks is written by clusters that evaluate each risk apart.
	ConditionalUpdateRisks []struct {
		Name       string
		Conditions []condition
	}
}

type conditionalUpdate struct {
	Release    struct{ Version string }
	Risks      []Risk
	Conditions []condition
}

type condition struct{ Type, Status, Reason, Message string }

func find(conditions []condition, kind string) condition {
	if i := slices.IndexFunc(conditions, func(c condition) bool { return c.Type == kind }); i >= 0 {
		return conditions[i]
	}
	return condition{}
}

// Offer returns what the status says of the updates from a version, or nil if nothing.
func (s *Status) Offer(from string) *update.Offer {
	offer := &update.Offer{From: from, Applies: map[string]bool{}}
	note := func(risk string, applies bool) { offer.Applies[risk] = offer.Applies[risk] || applies }
	for _, u := range s.ConditionalUpdates {
		offer.Updates = append(offer.Updates, update.Offered{To: u.Release.Version, Risks: storedRisks(u.Risks)})
		for _, risk := range u.Risks {
			if applies, known := u.evaluated(risk.Stored()); known {
				note(risk.Name, applies)
			}
		}
	}
	for _, risk := range s.ConditionalUpdateRisks {
		if status := find(risk.Conditions, "Applies").Status; status == "True" || status == "False" {
			note(risk.Name, status == "True")
		}
	}
	for _, u := range s.AvailableUpdates { // which has the recommended conditional ones too
		if !slices.ContainsFunc(offer.Updates, func(o update.Offered) bool { return o.To == u.Version }) {
			offer.Updates = append(offer.Updates, update.Offered{To: u.Version})
		}
	}
	if upgradeable := find(s.Conditions, "Upgradeable"); upgradeable.Status == "False" {
		offer.Refusal = &update.Refusal{Reason: upgradeable.Reason, Message: strings.TrimSpace(upgradeable.Message)}
	}
	if len(offer.Updates) == 0 && offer.Refusal == nil {
		return nil
	}
	return offer
}

// evaluated reads one risk's result out of the verdict on the whole update. Where
// several risks stand against it, the message quotes each that applies, and names
// each that could not be evaluated.
func (u conditionalUpdate) evaluated(risk update.Risk) (applies, known bool) {
	switch verdict := find(u.Conditions, "Recommended"); {
	case verdict.Status == "True":
		return false, verdict.Reason != "AllExposedRisksAccepted"
	case verdict.Status != "False", strings.Contains(verdict.Message, "update risk "+risk.Name+" "):
		return false, false
	case verdict.Reason == risk.Name, len(u.Risks) == 1, risk.Message != "" && strings.Contains(verdict.Message, risk.Message):
		return true, true
	}
	return false, false // it may have been accepted, and so be left out of the message
}
