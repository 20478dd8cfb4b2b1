package derive

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index/internal/message"
	"github.com/reldex/reldex/testdata/rig"
)

var (
	sampleSize = flag.Int("sample", 0, "print this many random links or claims of the corpus, for reading")
	sampleKind = flag.String("kind", "backport", "what to sample: backport, revert or claim")
	sampleSeed = flag.Uint64("seed", 1, "the seed of the sample")
)

var evidenceNames = [...]string{
	"PickBranch", "PickTrailer", "SameCommit", "PickNamed", "SameTitle", "SameIssue", "RevertTrailer", "RevertBranch", "RevertTitle",
	"SameSubjects", "SimilarTitle",
}

// TestCorpusLinkRate measures how many of the pull requests that name a bug,
// and are found only on a release branch, are linked to a change on another.
// Whether the links are right takes a reader: see the -sample flag.
func TestCorpusLinkRate(t *testing.T) {
	_, unpacked := rig.Corpus(t)
	dirs, err := filepath.Glob(filepath.Join(unpacked, "git", "*", "*", "*"))
	rig.Must(t, err)

	var total, linked, whole int
	var byEvidence [len(kinds)]int
	var population []string
	for _, dir := range dirs {
		h := Derive(readClone(t, dir))
		for _, n := range h.order {
			if *sampleSize > 0 {
				population = append(population, readable(h, n, filepath.Base(dir))...)
			}
			if change := h.Changes[n]; change.Default || change.PR == 0 || !titleNamesBug(change) {
				continue
			}
			total++
			links := slices.DeleteFunc(slices.Clone(h.Changes[n].Links), func(l Link) bool {
				return l.Evidence.IsRevert() || h.Lines.Line[l.By] == h.Lines.Line[l.Of]
			})
			if len(links) > 0 {
				linked++
				byEvidence[slices.MinFunc(links, func(a, b Link) int { return compareEvidence(a.Evidence, b.Evidence) }).Evidence]++
			}
			if slices.ContainsFunc(links, func(l Link) bool { return !l.Partial && len(l.Omits) == 0 }) {
				whole++
			}
		}
	}
	if total < 10_000 {
		t.Fatalf("only %d pull requests to measure in %d repositories", total, len(dirs))
	}

	share := func(count int) string { return fmt.Sprintf("%5d  %4.1f%%", count, 100*float64(count)/float64(total)) }
	t.Logf("%d pull requests in %d repositories", total, len(dirs))
	t.Logf("%s linked", share(linked))
	t.Logf("%s by a link that leaves nothing out", share(whole))
	for evidence, count := range byEvidence {
		t.Logf("%s at best by %s", share(count), evidenceNames[evidence])
	}
	if 100*whole < 85*total {
		t.Errorf("%s are linked in whole, want at least 85%%", share(whole))
	}

	for i, at := range rand.New(rand.NewPCG(*sampleSeed, 0)).Perm(len(population))[:min(*sampleSize, len(population))] {
		fmt.Printf("%d/%d %s\n", i+1, len(population), population[at])
	}
}

func titleNamesBug(c *Change) bool {
	return slices.ContainsFunc(message.Projects(nil).Issues(c.Title), func(issue message.Issue) bool {
		return strings.HasPrefix(issue.ID, "OCPBUGS-") || !strings.Contains(issue.ID, "-")
	})
}

// readable describes those of a change's links or claims that -kind asks for.
func readable(h *History, n int32, repo string) (items []string) {
	describe := func(n int32) string {
		c := h.Changes[n]
		return fmt.Sprintf("\n\t%x %s #%d (%d) %s", c.Hash[:4], c.Branch, c.PR, c.Size, c.Title)
	}
	for _, l := range h.Changes[n].Links {
		if l.By == n && *sampleKind == map[bool]string{false: "backport", true: "revert"}[l.Evidence.IsRevert()] {
			items = append(items, repo+" "+evidenceNames[l.Evidence]+flagsOf(l)+describe(l.By)+describe(l.Of))
		}
	}
	for _, m := range h.Changes[n].Mentions {
		if *sampleKind != "claim" || m.Place == InTitle {
			continue
		}
		text := h.Changes[n].Head
		if m.Place == InCommit {
			text = lineNaming(h, h.Commits[m.Commit].Message, m.ID)
		}
		items = append(items, fmt.Sprintf("%s %s fix=%t%s\n\t%s", repo, m.ID, m.Fix, describe(n), text))
	}
	return items
}

func lineNaming(h *History, text, id string) string {
	for line := range strings.Lines(text) {
		if slices.ContainsFunc(h.projects.Issues(line), func(issue message.Issue) bool { return issue.ID == id }) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}
