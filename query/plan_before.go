package query

import (
	"cmp"
	"slices"
	"time"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/query/internal/plan"
)

// Prerequisite is something that must be done before a hop.
type Prerequisite struct {
	Kind PrerequisiteKind `json:"kind"`
	Name string           `json:"name"` // the gate's key, or the cluster's reason
	Text string           `json:"text"`
	// Command gives an acknowledgement.
	Command string `json:"command,omitempty"`
}

// PrerequisiteKind says where a prerequisite comes from.
type PrerequisiteKind string

// The kinds of prerequisites.
const (
	Acknowledgement PrerequisiteKind = "acknowledgement" // an admin gate of the release that the hop starts from
	NotUpgradeable  PrerequisiteKind = "notUpgradeable"  // the saved cluster's condition Upgradeable=False
)

// KnownIssue is a known issue of a plan's target.
type KnownIssue struct {
	Note
	// OtherPlatform is set if its words are plainly about another platform than the cluster's.
	OtherPlatform bool `json:"otherPlatform,omitempty"`
}

// addPrerequisites says what must be done before each hop of a route.
func (p *planner) addPrerequisites(hops []Hop) error {
	refusal := p.graph.Refusal()
	for i := range hops {
		hop := &hops[i]
		leavesStream := plan.LeavesStream(update.Edge{From: hop.From, To: hop.To})
		if refusal.Blocks(leavesStream) {
			hop.Before = append(hop.Before, Prerequisite{Kind: NotUpgradeable, Name: refusal.Reason, Text: refusal.Message})
			refusal = nil // it is resolved once
		}
		if !leavesStream {
			continue
		}
		if err := p.addAcknowledgements(hop); err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) addAcknowledgements(hop *Hop) error {
	position := p.start
	if hop.From != p.From {
		position = -1
		if builds, _ := FindAll(p.ix, hop.From, p.Arch); len(builds) > 0 { // a stop need not be in the index
			position = builds[0]
		}
	}
	hop.GatesUnknown = true
	if position < 0 {
		return nil
	}
	gates, areKnown, err := p.ix.AdminGates(position)
	hop.GatesUnknown = !areKnown
	for _, gate := range plan.GatesToLeave(hop.From, gates) {
		hop.Before = append(hop.Before, Prerequisite{Kind: Acknowledgement, Name: gate.Key, Text: gate.Text, Command: plan.Acknowledgement(gate)})
	}
	return err
}

// addReadiness adds what a change board asks beside the route: the prerequisites, the known issues and the support.
func (p *planner) addReadiness() error {
	if p.NoRoute != nil {
		return p.addPrerequisites(p.NoRoute.Nearest)
	}
	if err := cmp.Or(p.addPrerequisites(p.Hops), p.addPrerequisites(p.Safer), p.addKnownIssues(), p.addSupport()); err != nil {
		return err
	}
	gap := Gap{
		Cause:  "its admin gates are not known, so an acknowledgement may be needed to leave it",
		Remedy: "read the release again (run `reldex backfill`, or ingest its image)",
	}
	for _, hop := range slices.Concat(p.Hops, p.Safer) {
		if hop.GatesUnknown && !slices.Contains(gap.Releases, hop.From) {
			gap.Releases = append(gap.Releases, hop.From)
		}
	}
	if len(gap.Releases) > 0 {
		p.Uncollected = append(p.Uncollected, gap)
	}
	return nil
}

func (p *planner) addKnownIssues() error {
	if len(p.Hops) == 0 {
		return nil
	}
	notes, hasNotes, err := plan.KnownIssues(p.ix, p.To, p.end)
	for _, note := range notes {
		p.KnownIssues = append(p.KnownIssues, KnownIssue{noteOf(note), p.graph.Platform().IsAnothers(note.Summary(), note.Text)})
	}
	if !hasNotes {
		p.lacksOfTarget("its known issues are not known, as the index has no release notes of it", "add the release notes (run `reldex backfill --feed notes`, or ingest a copy)")
	}
	return err
}

func (p *planner) addSupport() error {
	cycles, err := p.ix.LifeCycles()
	p.Support = new(supportOf(cycles, release.StreamOf(p.To), time.Now()))
	if p.Support.Status == SupportUnknown {
		p.lacksOfTarget(supportNotKnown, lifeCycleRemedy)
	}
	return err
}

// lacksOfTarget names a fact that Red Hat publishes, which it does of OpenShift alone.
func (p *planner) lacksOfTarget(cause, remedy string) {
	if release.StreamOf(p.To).Product == "ocp" {
		p.Uncollected = append(p.Uncollected, Gap{Releases: []string{p.To}, Cause: cause, Remedy: remedy})
	}
}
