package query

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/naming"
	"github.com/reldex/reldex/query/internal/route"
)

// UpdateRisk is the kind of a question that names a risk of the update graph.
const UpdateRisk Kind = "risk"

// RiskSpread is a risk, in its latest wording, with the releases that it concerns.
type RiskSpread struct {
	Risk
	Streams []RiskStream `json:"streams"`
}

// RiskStream lists the releases of a stream to which some update has a risk. They need not be in the index.
type RiskStream struct {
	Stream   string   `json:"stream"`
	Releases []string `json:"releases"`
	FixedIn  string   `json:"fixedIn,omitempty"` // the release that ends it, if one is declared
}

// whichRisk answers for the risk with a name, in any letter case. If there is none, it
// returns the error that says why the name is no other subject.
func whichRisk(ix *index.Index, name string, o WhichOptions, noSubject error) (*Answer, error) {
	name = strings.TrimSpace(name)
	if strings.ContainsAny(name, " /#") || o.Image != "" {
		return nil, noSubject
	}
	in, err := naming.FindOptional(ix, o.In, o.Arch)
	if err != nil {
		return nil, err
	}
	g, err := graphFor(ix, in, o.Arch)
	if err != nil {
		return nil, err
	}
	spread := spreadOf(g, name)
	if spread == nil && g.Date().IsZero() && isCamelCase(name) {
		return nil, fmt.Errorf("%w. If it names a risk, first %s", noSubject, risksRemedy)
	}
	if spread == nil {
		return nil, noSubject
	}
	answer := &Answer{Query: spread.Name, Kind: UpdateRisk, Title: spread.Message, Streams: []Verdict{}, Matches: []Match{}, Risk: spread}
	if in >= 0 {
		answer.In = spread.in(versionOf(ix, in))
	}
	return answer, nil
}

// graphFor loads the update graph of a release's architecture or, for -1, of a named one.
func graphFor(ix *index.Index, release int, arch string) (*route.Graph, error) {
	arch, err := naming.ParseArch(arch)
	if err != nil {
		return nil, err
	}
	if release >= 0 {
		arch = ix.Releases()[release].Arch
	}
	return route.Load(ix, arch)
}

// addLinkedRisks adds the risks that link to the ticket asked about. If nothing else
// tells of the ticket, they are the answer. Otherwise a release that still has one
// is disputed, whatever else speaks for it.
func (w *which) addLinkedRisks(f *fix.Fix) error {
	if w.Kind != Issue || isCVE(w.Query) {
		return nil
	}
	names, err := w.ix.RisksLinkingTo(w.Query)
	if len(names) == 0 {
		return err
	}
	g, err := graphFor(w.ix, w.in, w.options.Arch)
	if err != nil {
		return err
	}
	for _, name := range names {
		if spread := spreadOf(g, name); spread != nil {
			w.LinkedRisks = append(w.LinkedRisks, *spread)
		}
	}
	if len(w.LinkedRisks) == 0 {
		return nil
	}
	deciding, byRisk := worstRisk(w.LinkedRisks, versionOf(w.ix, w.in))
	switch {
	case len(f.Parts)+len(f.Listings) == 0:
		w.Kind, w.Risk, w.Title, w.Matches = UpdateRisk, deciding, deciding.Message, []Match{}
		if w.In != nil {
			w.In = byRisk
		}
	case w.In == nil || byRisk.Status != Absent:
	case w.In.Status == Present:
		w.In.Status, w.In.Disputed, w.In.Take, w.In.OpenRisk = Unknown, true, byRisk.Take, deciding.Name
	default:
		w.In.NoEvidence, w.In.OpenRisk = false, deciding.Name
	}
	return nil
}

// worstRisk returns a risk that a version still has, or else one that it has the fix of, or else the first.
func worstRisk(risks []RiskSpread, version string) (*RiskSpread, *In) {
	for _, status := range []Standing{Absent, Present} {
		for i := range risks {
			if in := risks[i].in(version); in.Status == status {
				return &risks[i], in
			}
		}
	}
	return &risks[0], risks[0].in(version)
}

// isCamelCase reports whether a word has a capital letter after a small one, as a risk's name has.
func isCamelCase(word string) bool {
	firstSmall := strings.IndexFunc(word, unicode.IsLower)
	return firstSmall > 0 && strings.ContainsFunc(word[firstSmall:], unicode.IsUpper)
}

func spreadOf(g *route.Graph, name string) (spread *RiskSpread) {
	var streams []RiskStream
	for _, version := range g.Risky() {
		risks := g.RisksOf(version)
		i := slices.IndexFunc(risks, func(r update.Risk) bool { return strings.EqualFold(r.Name, name) })
		if i < 0 {
			continue
		}
		if stream := release.StreamOf(version).String(); len(streams) == 0 || streams[len(streams)-1].Stream != stream {
			streams = append(streams, RiskStream{Stream: stream})
		}
		risk, last := riskOf(g, risks[i], version), &streams[len(streams)-1]
		last.Releases, last.FixedIn = append(last.Releases, version), risk.FixedIn
		spread = &RiskSpread{risk, streams}
	}
	return spread
}

// in says that a release has the fix only from the declared fix of its own stream on.
func (s *RiskSpread) in(version string) *In {
	in := &In{Release: version, Status: Unknown, Grounds: &Grounds{}}
	for _, stream := range s.Streams {
		switch {
		case stream.Stream != release.StreamOf(version).String():
		case slices.Contains(stream.Releases, version):
			in.Status, in.Take = Absent, stream.FixedIn
		case stream.FixedIn != "" && release.CompareVersions(version, stream.FixedIn) >= 0:
			in.Status = Present
		}
	}
	in.NoEvidence = in.Status == Unknown
	return in
}
