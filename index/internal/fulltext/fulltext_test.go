package fulltext_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index/internal/fulltext"
)

var documents = []fulltext.Document{
	{ID: "leak", Title: "Fix leaking connections in the agent"},
	{ID: "apart", Title: "The agent logs connections", Body: "It does not leak them."},
	{ID: "quorum", Title: "Keep quorum when a member is not up"},
	{ID: "up", Title: "Speed up the probe", Body: "It is not fast."},
	{ID: "panic", Title: "Avoid a panic in the scheduler"},
	{ID: "crash", Title: "Avoid a crash in the scheduler"},
	{ID: "initials", Title: "Let the HPA scale to zero"},
	{ID: "short", Title: "Open UDP in an NP"},
	{ID: "spelt", Title: "Tag each load balancer"},
	{ID: "bump", Title: "Bump yamlkit", Routine: true},
	{ID: "parse", Title: "Stop yamlkit from hanging on anchors"},
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A testSource is a source, with its shards.
type testSource struct {
	fulltext.Source
	shards []*fulltext.Shard
}

func (s *testSource) addShard(t testing.TB, documents ...fulltext.Document) {
	t.Helper()
	shard, err := fulltext.InMemory(s.Name, documents)
	must(t, err)
	t.Cleanup(func() { must(t, shard.Close()) })
	s.shards = append(s.shards, shard)
}

func source(t testing.TB, documents ...fulltext.Document) testSource {
	s := testSource{Source: fulltext.Source{Name: documents[0].ID}}
	s.addShard(t, documents...)
	return s
}

func evenly(string) float64 { return 1 }

func rank(t testing.TB, q *fulltext.Query, weigh func(string) float64, all ...testSource) (hits []fulltext.Hit) {
	t.Helper()
	var shards []*fulltext.Shard
	var sources []fulltext.Source
	for _, s := range all {
		s.Weigh = func(id string) (float64, error) { return weigh(id), nil }
		shards, sources = append(shards, s.shards...), append(sources, s.Source)
	}
	for hit, err := range q.Rank(t.Context(), shards, sources) {
		must(t, err)
		hits = append(hits, hit)
	}
	return hits
}

func ids(hits []fulltext.Hit) string {
	var all []string
	for _, hit := range hits {
		all = append(all, hit.ID)
	}
	return strings.Join(all, " ")
}

func TestVagueWordsCountLess(t *testing.T) {
	all := source(t, fulltext.Document{ID: "a", Title: "Rotate tokens"}, fulltext.Document{ID: "b", Title: "Keep logs"})
	if got := ids(rank(t, fulltext.Parse("keeps rotating"), evenly, all)); got != "a b" {
		t.Errorf("got %q", got)
	}
}

func TestRank(t *testing.T) {
	all := source(t, documents...)
	for _, c := range []struct{ name, query, want string }{
		{"stems, and a title before a body", "leaked connection", "leak apart"},
		{"the word before its synonym", "panic", "panic crash"},
		{"the other way round", "crashes", "crash panic"},
		{"initials of a name", "horizontal pod autoscaler", "initials"},
		{"initials of a short one", "network policy", "short"},
		{"no initials of just any words", "huge pages allocated", ""},
		{"an abbreviation", "lb", "spelt"},
		{"routine last", "yamlkit", "parse bump"},
		{"stop words count for nothing", "is the quorum not there", "quorum"},
		{"unless they are all there is", "when", "quorum"},
		{"nonsense", "xqzzy wvvkj", ""},
		{"mostly nonsense", "xqzzy wvvkj jjqqx kkzzv quorum", ""},
		{"no word", "?! \xff", ""},
	} {
		if got := ids(rank(t, fulltext.Parse(c.query), evenly, all)); got != c.want {
			t.Errorf("%s: %q finds %q, want %q", c.name, c.query, got, c.want)
		}
	}
}

func TestSlipsAreCorrectedAndMarked(t *testing.T) {
	all := source(t, documents...)
	for _, slip := range []string{"qorum", "quorrum", "quoram", "qourum", "uorum", "quorumm"} {
		q := fulltext.Parse(slip)
		if got := ids(rank(t, q, evenly, all)); got != "quorum" {
			t.Errorf("%q finds %q", slip, got)
		}
		if got := marked(q, "Keep quorum"); got != "Keep [quorum]" {
			t.Errorf("%q marks %q", slip, got)
		}
	}
	for _, query := range []string{"qoram", `"qorum"`} {
		if got := ids(rank(t, fulltext.Parse(query), evenly, all)); got != "" {
			t.Errorf("%s finds %q, but two slips or a quoted one are not corrected", query, got)
		}
	}
}

func TestIdentifiersFindEachOther(t *testing.T) {
	forms := []string{"EgressIP", "egress-ip", "egress ip", "egressip", "EGRESS_IP", "egressIPs"}
	for _, written := range forms {
		text := "Move the " + written + " away"
		for _, d := range []fulltext.Document{{ID: "title", Title: text}, {ID: "body", Title: "Rework", Body: text}} {
			all := source(t, append(slices.Clone(documents), d)...)
			for _, typed := range forms {
				q := fulltext.Parse(typed)
				if got := ids(rank(t, q, evenly, all)); got != d.ID {
					t.Errorf("%q finds %q, want the %s with %q", typed, got, d.ID, written)
				}
				if got, want := marked(q, text), "Move the ["+strings.ReplaceAll(written, " ", "] [")+"] away"; got != want {
					t.Errorf("%q marks %q, want %q", typed, got, want)
				}
			}
		}
	}
}

func TestNamesHoldForAllDocuments(t *testing.T) {
	dns, other := source(t, fulltext.Document{ID: "dns", Title: "Retry the probe"}), source(t, fulltext.Document{ID: "other", Title: "Retry the probe"})
	dns.Aliases = []string{"cluster-dns-operator"}
	for query, want := range map[string]string{"probe": "other dns", "dns probe": "dns other", "cdo probe": "dns other", "dns": "dns"} {
		if got := ids(rank(t, fulltext.Parse(query), evenly, dns, other)); got != want {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
	dns.Skip = true
	if got := ids(rank(t, fulltext.Parse("dns probe"), evenly, dns, other)); got != "other" {
		t.Errorf("with a source skipped, it finds %q", got)
	}
}

func TestWeightsKeepHitsInOrder(t *testing.T) {
	var many []fulltext.Document
	for i := range 100 {
		many = append(many, fulltext.Document{ID: fmt.Sprint(100 + i), Title: "probe" + strings.Repeat(" and", i)})
	}
	hits := rank(t, fulltext.Parse("probe"), func(id string) float64 { return 1 / float64(1+id[2]%3) }, source(t, many...))
	if len(hits) != len(many) {
		t.Fatalf("%d hits, want %d", len(hits), len(many))
	}
	for i := range hits[1:] {
		if hits[i+1].Score > hits[i].Score {
			t.Fatalf("%v comes before %v", hits[i], hits[i+1])
		}
	}
}

func TestScoresDoNotDependOnShards(t *testing.T) {
	whole, scattered := source(t, documents...), testSource{}
	for _, d := range slices.Backward(documents) {
		scattered.addShard(t, d)
	}
	for _, query := range []string{"agent leak", "shceduler crash", "agentconnections", "lb", "not up"} {
		want := rank(t, fulltext.Parse(query), evenly, whole)
		if got := rank(t, fulltext.Parse(query), evenly, scattered); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%q finds %v in many shards, and %v in one", query, got, want)
		}
	}
}

func TestRankStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var errs []error
	all := source(t, documents...)
	for _, err := range fulltext.Parse("agent").Rank(ctx, all.shards, []fulltext.Source{all.Source}) {
		errs = append(errs, err)
	}
	if len(errs) != 1 || !errors.Is(errs[0], context.Canceled) {
		t.Errorf("it yields %v", errs)
	}
}

func TestWhatAPastedTextFinds(t *testing.T) {
	all := source(t, append(slices.Clone(documents),
		fulltext.Document{ID: "timing", Title: "Wait 10ms, then 250ms"},
		fulltext.Document{ID: "clipped", Title: "Validate kernel args"},
		fulltext.Document{ID: "other", Title: "Validate kernel pages"})...)
	for text, want := range map[string]string{
		"After 10ms and again after 250ms, the kernel pages vanished quietly overnight.": "other",
		"Nobody would validate the arguments of the kernel at first startup.":            "clipped",
	} {
		if got := ids(rank(t, fulltext.Parse(text), evenly, all)); !strings.HasPrefix(got, want) || strings.Contains(got, "timing") {
			t.Errorf("%q finds %q", text, got)
		}
	}
}

func TestAnIdentifierBeatsItsParts(t *testing.T) {
	all := source(t, append(slices.Clone(documents),
		fulltext.Document{ID: "parts", Title: "Print the version of RHEL"},
		fulltext.Document{ID: "whole", Title: "Mend the build", Body: "It ignored RHEL_VERSION."})...)
	for _, text := range []string{"RHEL_VERSION", "At 10:11:12, pod build-5d8f7c9b4-x7k2p was started while RHEL_VERSION was unset."} {
		if got := ids(rank(t, fulltext.Parse(text), evenly, all)); !strings.HasPrefix(got, "whole") {
			t.Errorf("%q finds %q", text, got)
		}
	}
}
