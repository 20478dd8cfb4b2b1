package query_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/rig"
)

// TestAnswersAreSound draws its questions with fixed seeds, and asks them of the corpus with every feed.
func TestAnswersAreSound(t *testing.T) {
	t.Parallel()
	j := newJudged(corpusIndex(t, "advisories", "notes", "rpms", "graph-data"))
	t.Run("known cases", j.knownDisputes)
	t.Run("no yes has evidence against it", j.yesIsUncontested)
	t.Run("missing agrees with which", j.missingAgreesWithWhich)
	t.Run("known vulnerabilities", j.knownVulnerabilities)
	t.Run("vulnerabilities", j.vulnerabilitiesAreSound)
	t.Run("advice on bugs", j.bugAdviceCanBeFollowed)
}

func (j judged) knownDisputes(t *testing.T) {
	w := &world{t: t, ix: j.ix}
	for subject, want := range map[string]map[string]string{
		"OCPBUGS-32950": {"4.16.10": "disputed", "4.16.14": "present"},
		"OCPBUGS-19640": {"4.16.0": "disputed"},
		"OCPBUGS-63332": {"4.16.46": "absent", "4.16.51": "present"},
		"OCPBUGS-25104": {"4.18.54": "present"},
		"OCPBUGS-30090": {"4.16.0": "present"},
		"OCPBUGS-59266": {"4.17.40": "present"},
		"OCPBUGS-11115": {"4.17.39": "present", "4.17.40": "partial"},
		"CORENET-6114":  {"4.18.20": "absent", "4.18.22": "present"},
	} {
		w.expectStandings(subject, want)
	}
	l := j.missing(t, "4.16.20", "4.18.54")
	quotesTheCause := func(l query.Loss) bool { return strings.Contains(l.Revert.Reason, "resolved at its root cause") }
	if len(l.Fixes) > 0 || !slices.ContainsFunc(l.Reverted, quotesTheCause) {
		t.Errorf("4.18.54 lacks %+v, and reverts %+v", l.Fixes, l.Reverted)
	}
}

// listedBugs returns the bugs that the errata and the release notes name, each with the version that they name it for.
func (j judged) listedBugs(t *testing.T) (bugs [][2]string) {
	for _, release := range j.ix.Releases() {
		errata, err := j.ix.Errata(release.Version)
		rig.Must(t, err)
		notes, err := query.NotesOfRelease(j.ix, release.Version)
		rig.Must(t, err)
		var ids []string
		for _, erratum := range errata {
			ids = append(ids, erratum.Bugs...)
		}
		for _, note := range notes {
			ids = append(ids, note.Bugs...)
		}
		for _, id := range ids {
			bugs = append(bugs, [2]string{id, release.Version})
		}
	}
	return bugs
}

func (j judged) yesIsUncontested(t *testing.T) {
	random, counts := rand.New(rand.NewPCG(24, 0)), map[query.Standing]int{}
	ask := func(subject, release string) *query.Answer {
		answer := j.which(t, subject, release)
		counts[answer.In.Status]++
		if against := evidenceAgainst(answer); answer.In.Status == query.Present && against != "" {
			t.Errorf("%s is present in %s, but %s", subject, release, against)
		}
		if answer.Disputed && answer.In.Status != query.Unknown {
			t.Errorf("%s is disputed in %s, and %s", subject, release, answer.In.Status)
		}
		return answer
	}
	for _, listed := range j.listedBugs(t) {
		answer := ask(listed[0], listed[1])
		if len(answer.Matches) == 0 || random.IntN(4) > 0 {
			continue
		}
		other, change := j.releaseOf(release.StreamOf(listed[1]).String(), random), answer.Matches[random.IntN(len(answer.Matches))]
		ask(listed[0], other)
		j.leadsBack(t, change.Ref, ask(change.Name(), other))
	}
	t.Log(counts)
	if counts[query.Present] < 2000 || counts[query.Unknown] == 0 || counts[query.Unknown] > 60 {
		t.Errorf("the answers are %v; want most to be present, and a few unknown", counts)
	}
}

// evidenceAgainst names what an answer itself holds against its release, or returns "".
func evidenceAgainst(a *query.Answer) string {
	in := a.In
	isOwnKnownIssue := func(n query.Note) bool { return n.KnownIssue && n.Release == in.Release }
	isRevert := func(c query.Landing) bool { return strings.HasPrefix(c.Evidence, "reverts ") }
	switch {
	case a.Disputed, a.NoEvidence:
		return "it is disputed, or has no evidence"
	case len(in.Awaited)+len(in.Lacks) > 0, in.NeedsFiles:
		return "it lacks a change"
	case slices.ContainsFunc(in.Changes, isRevert):
		return "it has a revert"
	case in.Vendor != nil && in.Vendor.History != "":
		return "history disagrees with the vendor"
	case in.OpenRisk != "", a.Kind == query.Issue && slices.ContainsFunc(a.Notes, isOwnKnownIssue):
		return "it is a known issue or risk there"
	}
	return ""
}

// leadsBack checks that the answer for a change's name is about that change.
func (j judged) leadsBack(t *testing.T, change query.Ref, answer *query.Answer) {
	t.Helper()
	isAskedFor := func(m query.Match) bool { return m.Commit == change.Commit }
	if !slices.ContainsFunc(answer.Matches, isAskedFor) || answer.Title != change.Title {
		t.Errorf("%s names %q, but leads to %q", change.Name(), change.Title, answer.Title)
	}
}

func (j judged) missingAgreesWithWhich(t *testing.T) {
	random, compared := rand.New(rand.NewPCG(24, 1)), 0
	for _, streams := range [][2]string{{"4.14", "4.15"}, {"4.15", "4.16"}, {"4.16", "4.17"}, {"4.16", "4.18"}, {"4.17", "4.18"}} {
		from, to := j.releaseOf(streams[0], random), j.releaseOf(streams[1], random)
		l := j.missing(t, from, to)
		for _, loss := range slices.Concat(l.Fixes, l.Reverted, l.Uncertain, l.Unmatched, l.Housekeeping) {
			compared++
			answer := j.which(t, loss.Name(), to)
			j.leadsBack(t, loss.Ref, answer)
			if in := answer.In; in.Status != loss.Status || in.Take != loss.ArrivesIn {
				t.Errorf("from %s to %s, missing says %+v, and which says %+v", from, to, loss, in)
			}
			if loss.Revert != nil {
				j.leadsBack(t, loss.Revert.Ref, j.which(t, loss.Revert.Name(), to))
			}
		}
		for _, loss := range slices.Concat(l.Fixes, l.Reverted) {
			bugs := slices.DeleteFunc(slices.Clone(loss.Issues), func(id string) bool { return !index.KindOfID(id).IsBug() })
			isDenied := func(bug string) bool {
				in := j.which(t, bug, to).In
				return in.Status != query.Present && !in.Disputed
			}
			if len(bugs) > 0 && !slices.ContainsFunc(bugs, isDenied) {
				t.Errorf("from %s to %s, %s is lost, but which denies none of %s", from, to, loss.Name(), bugs)
			}
		}
	}
	if t.Log(compared, "losses compared"); compared < 100 {
		t.Error("too few losses to compare")
	}
}
