package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/query/internal/route"
)

// PlanOptions are the settings of [Plan].
type PlanOptions struct {
	// Channel is a family of channels, such as fast, or one of them, such as
	// fast-4.17, which stands for its family. If it is empty, that is stable.
	Channel string
	// Versions are those that the route may stop at or end in.
	Versions index.Versions
	Arch     string
	// Offer is what the cluster says of its updates, as ingest.Cluster has it. It may be nil.
	Offer *update.Offer
}

// Upgrade is the answer of [Plan].
type Upgrade struct {
	From string `json:"from"`
	// To is empty if a stream was asked for, and none of its releases can be reached.
	To      string `json:"to"`
	Arch    string `json:"arch"`
	Channel string `json:"channel"` // the family, such as stable
	// Why says how To was chosen, if a stream was asked for.
	Why string `json:"why,omitempty"`

	// Hops are the route. There are none if From is To, or NoRoute is set.
	Hops []Hop `json:"hops"`
	// Safer is a longer route with fewer risks, if there is one.
	Safer   []Hop    `json:"safer,omitempty"`
	NoRoute *NoRoute `json:"noRoute,omitempty"`
	// RisksDate is that of the newest graph data or saved graph, if the index has any.
	RisksDate time.Time `json:"risksDate,omitzero"`
	// ControlPlaneOnly are the stretches of the route over which workers can be
	// paused, so that they reboot only at its end. That is an EUS-to-EUS update.
	ControlPlaneOnly []Stretch `json:"controlPlaneOnly,omitempty"`

	Contents

	Notes []string `json:"notes,omitempty"`
	// Gaps may make the route, its risks or the lists of fixes wrong.
	Gaps []Gap `json:"gaps,omitempty"`
}

// NoRoute says why a release or a stream cannot be reached.
type NoRoute struct {
	Target string `json:"target"` // a version or a stream
	Why    string `json:"why"`
	// Nearest is the route to the nearest release that can be reached, if any can.
	Nearest []Hop `json:"nearest,omitempty"`
}

// Stretch is a part of a route.
type Stretch struct {
	From string `json:"from"`
	To   string `json:"to"`
}

const risksRemedy = "run `reldex backfill --feed risks`, or ingest the graph data or a saved update graph"

// Plan finds the way from one release to another, with its risks, and says what
// the upgrade brings. to may name a stream, and if it is empty that is from's own:
// the plan then leads to its newest release that can be reached with the fewest
// risks. Releases that only an update graph names have a route, but no contents.
// To find no route is no error.
func Plan(ctx context.Context, ix *index.Index, from, to string, o PlanOptions) (*Upgrade, error) {
	p := &planner{ix: ix, options: o}
	if err := p.open(from, to); err != nil {
		return nil, err
	}
	if err := p.findRoute(); err != nil {
		return nil, err
	}
	if err := p.compare(ctx); err != nil {
		return nil, err
	}
	return &p.Upgrade, p.addFeedGaps(ix)
}

type planner struct {
	Upgrade
	ix      *index.Index
	options PlanOptions
	graph   *route.Graph
	search  route.Search // its Named is empty if a stream was asked for
	routes  *route.Routes
	// The positions of FROM and TO in the index. One that it lacks has -1.
	start, end int
}

// open reads the question.
func (p *planner) open(from, to string) (err error) {
	if strings.TrimSpace(from) == "" {
		return fmt.Errorf("an empty name for FROM is %w", ErrInvalid)
	}
	arch, err := parseArch(cmp.Or(p.options.Arch, parseName(from).arch, parseName(to).arch))
	if err != nil {
		return err
	}
	if found, err := Resolve(p.ix, from, arch); err == nil {
		arch = cmp.Or(found.Arch, arch)
	}
	p.Arch, p.Hops, p.Contents = cmp.Or(arch, "amd64"), []Hop{}, noContents()
	if p.graph, err = route.Load(p.ix, p.Arch, p.options.Offer); err != nil {
		return err
	}
	if p.From, p.start, err = p.name(from, arch); err != nil {
		return err
	}
	if p.Channel, err = p.family(); err != nil {
		return err
	}
	p.RisksDate = p.graph.Date()
	p.search = route.Search{From: p.From, Through: index.StreamOf(p.From), Family: p.Channel, Stops: p.options.Versions}
	return p.aimAt(to)
}

// name finds a release in the index or, failing that, among the update graph's.
func (p *planner) name(name, arch string) (version string, position int, err error) {
	found, err := Resolve(p.ix, name, arch)
	if err == nil {
		p.note(found.Note)
		return found.Version, found.Position, nil
	}
	version = parseName(name).version
	if errors.Is(err, ErrNotIndexed) && slices.Contains(p.graph.Versions(), version) {
		return version, -1, nil
	}
	return "", -1, err
}

func (p *planner) note(text string) {
	if text != "" {
		p.Notes = append(p.Notes, text)
	}
}

// family returns the family of channels to follow.
func (p *planner) family() (string, error) {
	family := cmp.Or(update.Family(strings.ToLower(strings.TrimSpace(p.options.Channel))), "stable")
	known := slices.Concat(p.graph.Families(), []string{"candidate", "eus", "fast", "stable"})
	isOKD := index.StreamOf(p.From).Product == "okd" // whose channels have other names
	if !slices.Contains(known, family) && !isOKD {
		known = slices.Compact(slices.Sorted(slices.Values(known)))
		return "", fmt.Errorf("the channel %q is %w: use one of %s", p.options.Channel, ErrInvalid, strings.Join(known, ", "))
	}
	return family, nil
}

// aimAt points the search at a release or a stream.
func (p *planner) aimAt(to string) (err error) {
	switch stream := parseName(to).newest; {
	case strings.TrimSpace(to) == "":
	case stream == anyStream:
		p.search.Through = p.latestStream()
	case stream != "":
		number, isOKD := strings.CutPrefix(stream, "okd-")
		named := index.StreamOf(number + ".0")
		p.search.Through.Major, p.search.Through.Minor = named.Major, named.Minor
		if isOKD {
			p.search.Through.Product = "okd"
		}
	default:
		p.To, p.end, err = p.name(to, p.Arch)
		p.search.Named, p.search.Through = p.To, index.StreamOf(p.To)
		return err
	}
	if p.search.Through.Build == "hotfix" { // a hotfix is left for its stream's releases
		p.search.Through.Build = ""
	}
	return nil
}

// latestStream returns the last stream of FROM's product that has a stable release.
func (p *planner) latestStream() index.Stream {
	latest := p.search.Through
	for _, version := range p.graph.Versions() {
		stream := index.StreamOf(version)
		if stream.Product == latest.Product && route.CompareStreams(stream, latest) > 0 && (index.Summary{Version: version}).Stable() {
			latest = stream
		}
	}
	return latest
}
