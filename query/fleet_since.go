package query

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
)

// FleetNews is what differs between two reports of a fleet.
type FleetNews struct {
	Since time.Time `json:"since"` // the date of the earlier report
	Date  time.Time `json:"date"`
	Data  DataDates `json:"data"`
	// Clusters are those of which something is new.
	Clusters []ClusterNews `json:"clusters"`
	// Vulnerabilities describes those that the news names.
	Vulnerabilities []Vulnerability `json:"vulnerabilities,omitempty"`
	// Total counts the clusters of the later report, and Unjudged those of them with a problem.
	Total    int `json:"total"`
	Unjudged int `json:"unjudged,omitempty"`
	// Gaps are those that the earlier report did not have. OldGaps counts the rest.
	Gaps    []Gap `json:"gaps,omitempty"`
	OldGaps int   `json:"oldGaps,omitempty"`
}

// ClusterNews is what is new for one cluster.
type ClusterNews struct {
	Name    string `json:"name"`
	Release string `json:"release"`
	News    []News `json:"news"`
}

// News is one fact that differs. Was is empty for one that is new, and Now for one that no longer holds.
type News struct {
	Kind NewsKind `json:"kind"`
	ID   string   `json:"id,omitempty"` // of a vulnerability, a risk or a fix
	Was  string   `json:"was,omitempty"`
	Now  string   `json:"now,omitempty"`
}

// NewsKind says what a piece of news is about, and what its values are.
type NewsKind string

// The kinds of news, in the order in which they are told.
const (
	NewsOfCluster       NewsKind = "cluster"       // its release, for one that has joined the fleet or left it
	NewsOfProblem       NewsKind = "problem"       // why it cannot be judged
	NewsOfRelease       NewsKind = "release"       // a version
	NewsOfTake          NewsKind = "take"          // a version
	NewsOfSupport       NewsKind = "support"       // a SupportStatus
	NewsOfFix           NewsKind = "fix"           // a Standing, "disputed" or "noEvidence"
	NewsOfRisk          NewsKind = "risk"          // the versions that have it: its release, and the stops of its route
	NewsOfVulnerability NewsKind = "vulnerability" // the severity of an open one, or "unrated"
	NewsOfUnjudged      NewsKind = "unjudged"      // its release, of which the kinds in ID are not known
)

// maxFleetReport is the limit on an earlier report, in bytes.
const maxFleetReport = 256 << 20

// ReadFleetReport reads the JSON of an earlier [Fleet].
func ReadFleetReport(r io.Reader) (*FleetReport, error) {
	var earlier struct {
		FleetReport
		Since *time.Time
	}
	limited := &io.LimitedReader{R: r, N: maxFleetReport}
	err := json.NewDecoder(limited).Decode(&earlier)
	switch {
	case limited.N == 0:
		err = fmt.Errorf("it is larger than the limit of %d MiB", maxFleetReport>>20)
	case errors.Is(err, io.EOF):
		err = errors.New("it is empty")
	case err != nil:
		err = fmt.Errorf("it is not the whole JSON of a fleet (%w)", err)
	case earlier.Since != nil:
		err = errors.New("it has only the news of a fleet, and not its whole report")
	case len(earlier.Clusters) == 0 || earlier.Clusters[0].Name == "":
		err = errors.New("it names no clusters")
	default:
		return &earlier.FleetReport, nil
	}
	return nil, fmt.Errorf("the earlier report is %w: %w", ErrInvalid, err)
}

// Since returns what is new in a report. Clusters are matched by their ids, or else by their names.
func (r *FleetReport) Since(earlier *FleetReport) *FleetNews {
	n := &FleetNews{Since: earlier.Date, Date: r.Date, Data: r.Data, Clusters: []ClusterNews{}, Total: len(r.Clusters)}
	tell := func(c Cluster, news ...News) {
		if len(news) > 0 {
			n.Clusters = append(n.Clusters, ClusterNews{c.Name, c.Release, news})
		}
	}
	gone := slices.Clone(earlier.Clusters)
	for _, c := range r.Clusters {
		if c.Problem != "" {
			n.Unjudged++
		}
		var was Cluster
		var news []News
		if i := c.placeIn(gone); i >= 0 {
			was = gone[i]
			gone = slices.Delete(gone, i, i+1)
		} else if c.Release != "" {
			was.Release, was.Support, news = c.Release, c.Support, []News{{Kind: NewsOfCluster, Now: c.Release}}
		}
		tell(c, append(news, differences(earlier.factsOf(was), r.factsOf(c), c.Release)...)...)
	}
	for _, c := range gone {
		mayHideIt := func(now Cluster) bool { return now.Source == c.Source && now.Problem != "" && now.Release == "" }
		if c.Release != "" && !slices.ContainsFunc(r.Clusters, mayHideIt) {
			tell(c, News{Kind: NewsOfCluster, Was: c.Release})
		}
	}
	n.describe(slices.Concat(r.Vulnerabilities, earlier.Vulnerabilities))
	n.addGaps(append(earlier.GapsOfFixes(), earlier.Gaps...), append(r.GapsOfFixes(), r.Gaps...))
	return n
}

func (c Cluster) placeIn(all []Cluster) int {
	if i := slices.IndexFunc(all, func(other Cluster) bool { return c.ID != "" && other.ID == c.ID }); i >= 0 {
		return i
	}
	return slices.IndexFunc(all, func(other Cluster) bool { return other.Name == c.Name && (c.ID == "" || other.ID == "") })
}

// facts are the values of one kind, by id. They are nil if they are not known.
type facts struct {
	kind   NewsKind
	values map[string]string
}

// factsOf lists all that news can be of.
func (r *FleetReport) factsOf(c Cluster) []facts {
	one := func(kind NewsKind, value string) facts { return facts{kind, map[string]string{"": value}} }
	var fixes, risks, open map[string]string
	fixes = map[string]string{}
	for _, fix := range c.Fixes {
		fixes[fix.ID] = fix.Standing()
	}
	if c.Risks != nil {
		risks = map[string]string{}
		for _, hop := range append([]Hop{{To: c.Release, Risks: c.Risks}}, c.Route...) {
			for _, risk := range hop.Risks {
				if risk.Applies != RuledOut {
					risks[risk.Name] = strings.TrimPrefix(risks[risk.Name]+", "+hop.To, ", ")
				}
			}
		}
	}
	if c.Vulnerabilities != nil {
		open = map[string]string{}
		for _, id := range c.Vulnerabilities.Open {
			open[id] = "unrated"
			if i, found := slices.BinarySearchFunc(r.Vulnerabilities, id, func(v Vulnerability, id string) int { return strings.Compare(v.ID, id) }); found {
				open[id] = cmp.Or(r.Vulnerabilities[i].Severity, open[id])
			}
		}
	}
	return []facts{
		one(NewsOfProblem, c.Problem), one(NewsOfRelease, c.Release), one(NewsOfTake, c.Take), one(NewsOfSupport, string(cmp.Or(c.Support, &Support{}).Status)),
		{NewsOfFix, fixes}, {NewsOfRisk, risks}, {NewsOfVulnerability, open},
	}
}

// differences never takes what is no longer known for what no longer holds.
func differences(before, after []facts, release string) (news []News) {
	for i, now := range after {
		was := before[i]
		switch {
		case release == "" && now.kind != NewsOfProblem: // its file could not be read
		case now.values == nil && was.values != nil:
			news = append(news, News{Kind: NewsOfUnjudged, ID: string(now.kind), Now: release})
		default:
			ids := slices.AppendSeq(slices.Collect(maps.Keys(was.values)), maps.Keys(now.values))
			for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
				isUnasked := now.kind == NewsOfFix && now.values[id] == ""
				if was.values[id] != now.values[id] && !isUnasked {
					news = append(news, News{now.kind, id, was.values[id], now.values[id]})
				}
			}
		}
	}
	return news
}

// describe keeps the first description of each vulnerability that the news names.
func (n *FleetNews) describe(all []Vulnerability) {
	isNamed := map[string]bool{}
	for _, c := range n.Clusters {
		for _, news := range c.News {
			isNamed[news.ID] = true
		}
	}
	for _, v := range all {
		if isNamed[v.ID] {
			n.Vulnerabilities, isNamed[v.ID] = append(n.Vulnerabilities, v), false
		}
	}
}

func (n *FleetNews) addGaps(before, after []Gap) {
	for _, gap := range after {
		if slices.ContainsFunc(before, func(g Gap) bool { return g.isLike(gap) && slices.Equal(g.Releases, gap.Releases) }) {
			n.OldGaps++
		} else {
			n.Gaps = withGap(n.Gaps, gap)
		}
	}
}
