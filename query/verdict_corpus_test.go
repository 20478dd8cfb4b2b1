package query_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/rig"
)

func TestVerdictsOnTheCorpus(t *testing.T) { newJudged(corpusIndex(t)).run(t) }

// judged compares an index of the corpus with the cases that were judged by their diffs.
type judged struct {
	ix     *index.Index
	askers map[string]*query.Asker // by release, so that its routes are found once
}

func newJudged(ix *index.Index) judged { return judged{ix, map[string]*query.Asker{}} }

func (j judged) run(t *testing.T) {
	t.Run("answers", j.answers)
	t.Run("links", j.links)
	t.Run("losses", j.losses)
	t.Run("denials", j.denials)
	t.Run("agreement", j.agreement)
}

// casesOf returns the rows of a table of cases, which lie beside the corpus.
func casesOf(t *testing.T, name string) (rows [][]string) {
	source, _ := rig.Corpus(t)
	content, err := os.ReadFile(filepath.Join(source, "..", "cases", name+".tsv"))
	if err != nil {
		rig.Skip(t, "needs the judged cases beside the corpus: "+err.Error())
	}
	for _, line := range strings.Split(strings.TrimSpace(string(content)), "\n")[1:] {
		rows = append(rows, strings.Split(line, "\t"))
	}
	return rows
}

func (j judged) which(t *testing.T, subject, in string) *query.Answer {
	t.Helper()
	if j.askers[in] == nil {
		asker, err := query.NewAsker(j.ix, query.WhichOptions{In: in})
		rig.Must(t, err)
		j.askers[in] = asker
	}
	answer, err := j.askers[in].Ask(t.Context(), subject)
	rig.Must(t, err)
	return answer
}

func (j judged) missing(t *testing.T, from, to string) *query.Losses {
	t.Helper()
	losses, err := query.Missing(t.Context(), j.ix, from, to, query.MissingOptions{})
	rig.Must(t, err)
	return losses
}

func atLeast(t *testing.T, what string, count, total, percent int) {
	t.Helper()
	t.Logf("%s: %d of %d", what, count, total)
	if total == 0 || 100*count < percent*total {
		t.Errorf("%s: want at least %d%%", what, percent)
	}
}

func (j judged) answers(t *testing.T) {
	for _, row := range casesOf(t, "answers") {
		answer, want := j.which(t, row[0], row[1]), row[2]
		first, _, _ := strings.Cut(want, " ")
		isFirst := func(ref query.Ref) bool {
			return strings.HasSuffix(ref.Repo, "/"+first) || strings.HasSuffix(ref.Repo+ref.Label(), "/"+first)
		}
		var right bool
		switch {
		case first == "not":
			right = want != "not "+string(answer.In.Status)
		case strings.HasPrefix(want, "no advice to take "):
			right = want != "no advice to take "+answer.In.Take
		case strings.HasSuffix(want, "is no part of the fix"):
			right = !slices.ContainsFunc(answer.Matches, func(m query.Match) bool { return isFirst(m.Ref) })
		case strings.HasSuffix(want, "does not lack it"):
			right = !slices.ContainsFunc(answer.In.Lacks, isFirst)
		default:
			right = want == string(answer.In.Status)
		}
		if !right {
			t.Errorf("%s in %s is %s, with %+v; want %q", row[0], row[1], answer.In.Status, *answer.In.Grounds, want)
		}
	}
}

// originalsOf returns the pull requests that one is linked to as their backport.
func (j judged) originalsOf(t *testing.T, repo, pr string) (originals []string, isRevert bool) {
	number, _ := strconv.Atoi(pr)
	changes, err := j.ix.PullRequest("github.com/"+repo, number)
	rig.Must(t, err)
	for _, change := range changes {
		isRevert = isRevert || change.Revert
		for _, link := range change.Links {
			if link.By == change.Node && !link.Revert {
				original, err := j.ix.Change(link.Of)
				rig.Must(t, err)
				originals = append(originals, strconv.Itoa(original.PR))
			}
		}
	}
	return originals, isRevert
}

func (j judged) links(t *testing.T) {
	total, linked := map[string]int{}, map[string]int{}
	for _, row := range casesOf(t, "links") {
		originals, isRevert := j.originalsOf(t, row[0], row[1])
		total[row[3]]++
		if slices.ContainsFunc(strings.Split(row[2], ","), func(pr string) bool { return slices.Contains(originals, pr) }) {
			linked[row[3]]++
			if row[3] == "wrong" && isRevert {
				t.Errorf("%s#%s is a revert, and taken for a backport of #%s", row[0], row[1], row[2])
			}
		} else if row[3] == "right" {
			t.Log("not linked:", row)
		}
	}
	t.Logf("wrong links still made: %d of %d", linked["wrong"], total["wrong"])
	atLeast(t, "right links still made", linked["right"], total["right"], 100)
	atLeast(t, "missed links found", linked["missed"], total["missed"], 25)
}

func (j judged) losses(t *testing.T) {
	var listed, lost, both int
	pairs := map[string]*query.Losses{}
	for _, row := range casesOf(t, "lost") {
		pair := row[2] + " " + row[3]
		if pairs[pair] == nil {
			pairs[pair] = j.missing(t, row[2], row[3])
		}
		isListed := slices.ContainsFunc(slices.Concat(pairs[pair].Fixes, pairs[pair].Reverted), func(l query.Loss) bool {
			return l.URL() == "https://github.com/"+row[0]+"/pull/"+row[1]
		})
		switch isLost := row[4] == "lost"; {
		case isListed && isLost:
			listed, lost, both = listed+1, lost+1, both+1
		case isListed:
			listed++
			t.Log("listed, but not lost:", row)
		case isLost:
			lost++
			t.Log("lost, but not listed:", row)
		}
	}
	atLeast(t, "really lost, of those listed", both, listed, 80)
	atLeast(t, "listed, of those really lost", both, lost, 85)
}

func (j judged) denials(t *testing.T) {
	rows, mended := casesOf(t, "carried"), 0
	for _, row := range rows {
		if j.which(t, row[0]+"#"+row[1], row[2]).In.Status == query.Present {
			mended++
		}
	}
	atLeast(t, "false denials mended", mended, len(rows), 25)
}

// agreement asks every command about the same fixes, which are drawn with a fixed seed.
func (j judged) agreement(t *testing.T) {
	random, streams := rand.New(rand.NewPCG(13, 0)), j.ix.Streams()
	questions := searchQuestions(t, "symptoms")
	hits := 0
	for _, i := range random.Perm(len(questions))[:40] {
		stream := streams[random.IntN(len(streams))].String()
		kept := searchFor(t, j.ix, questions[i].text, query.SearchOptions{Stream: stream, Limit: 5}).Hits
		for _, hit := range kept {
			if !hasFix(hit.Streams, stream) {
				t.Errorf("--stream %s keeps %s, which has %+v", stream, hit.Subject, hit.Streams)
			}
		}
		for _, hit := range searchFor(t, j.ix, questions[i].text, query.SearchOptions{Limit: 5}).Hits {
			hits++
			if hasFix(hit.Streams, stream) && !slices.ContainsFunc(kept, func(k query.Hit) bool { return k.Subject == hit.Subject }) {
				t.Errorf("--stream %s drops %s, which it has", stream, hit.Subject)
			}
			j.agreesWithWhich(t, hit, random)
		}
	}
	losses := 0
	for range 6 {
		at := random.IntN(len(streams) - 1)
		from, to := j.releaseOf(streams[at].String(), random), j.releaseOf(streams[at+1].String(), random)
		l := j.missing(t, from, to)
		for _, loss := range slices.Concat(l.Fixes, l.Reverted, l.Uncertain, l.Unmatched, l.Housekeeping) {
			losses++
			if in := j.which(t, loss.Commit, to).In; in.Status != loss.Status || in.Take != loss.ArrivesIn || in.Status == query.Present {
				t.Errorf("from %s to %s, missing says %+v, and which says %+v", from, to, loss, in)
			}
		}
	}
	t.Logf("compared %d hits and %d losses", hits, losses)
}

func hasFix(verdicts []query.Verdict, stream string) bool {
	return slices.ContainsFunc(verdicts, func(v query.Verdict) bool { return v.Stream == stream && v.Status == query.Present })
}

func (j judged) releaseOf(stream string, random *rand.Rand) string {
	releases := slices.DeleteFunc(slices.Clone(j.ix.Releases()), func(s index.Summary) bool { return release.StreamOf(s.Version).String() != stream })
	return releases[random.IntN(len(releases))].Version
}

// agreesWithWhich compares a hit with the page that it opens, and a release of each
// stream with what the stream's history says of it.
func (j judged) agreesWithWhich(t *testing.T, hit query.Hit, random *rand.Rand) {
	if page := j.which(t, hit.Subject, ""); !reflect.DeepEqual(page.Streams, hit.Streams) {
		t.Errorf("the hit for %s has\n%+v, and its page\n%+v", hit.Subject, hit.Streams, page.Streams)
	}
	for _, stream := range j.ix.Streams() {
		rel, want := j.releaseOf(stream.String(), random), query.Absent
		for _, v := range hit.Streams {
			for _, step := range v.History {
				if v.Stream == stream.String() && release.CompareVersions(step.Release, rel) <= 0 {
					want = step.Status
				}
			}
		}
		// A stream's history passes over a release that has no image which the fix is for.
		in := j.which(t, hit.Subject, rel).In
		hasNoImage := in.Status == query.Absent && len(in.Awaited) == 0 && !j.uses(t, rel, hit.Repo)
		if in.Status != want && !hasNoImage {
			t.Errorf("%s is %s in %s, but its stream's history says %s", hit.Subject, in.Status, rel, want)
		}
	}
}

func (j judged) uses(t *testing.T, version, repo string) bool {
	position, err := query.Find(j.ix, version, "")
	rig.Must(t, err)
	release, err := j.ix.Release(position)
	rig.Must(t, err)
	return slices.ContainsFunc(release.Images, func(im index.Image) bool { return fmt.Sprint("https://", im.Repo()) == repo })
}
