package fulltext_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index/internal/fulltext"
)

func TestSentences(t *testing.T) {
	t.Parallel()
	message := `The agent opened a socket for each sync, e.g. on every probe, and
never closed it. Within a week the node ran
out of memory.

Short line
Another line
* Close each socket, which the old code of the agent forgot to
  do after an error
2. Log it
Signed-off-by: A. Dev`
	want := []string{
		"The agent opened a socket for each sync, e.g. on every probe, and never closed it.", "Within a week the node ran out of memory.",
		"Short line", "Another line", "Close each socket, which the old code of the agent forgot to do after an error", "Log it", "Signed-off-by: A. Dev",
	}
	if got := fulltext.Sentences(message); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAHitFitsWellWithHalfOfTheWords(t *testing.T) {
	t.Parallel()
	all := source(t, documents...)
	for query, want := range map[string]bool{"agent leaks connections": true, "agent leaks water": true, "coffee agent spills": false, "yamlkit paper": false} {
		if hits := rank(t, fulltext.Parse(query), evenly, all); len(hits) == 0 || hits[0].FitsWell != want {
			t.Errorf("%q finds %v", query, hits)
		}
	}
}

func TestALongLogFitsByOneLine(t *testing.T) {
	t.Parallel()
	var noise strings.Builder
	for i := range 300 {
		fmt.Fprintf(&noise, "I0102 synced %c%cword and %c%cthing\n", 'a'+i/26, 'a'+i%26, 'a'+i%26, 'a'+i/26)
	}
	const title = "Stop yamlkit from hanging on anchors"
	for log, want := range map[string]bool{
		noise.String() + "E0102 yamlkit stops, hanging on anchors\n":       true,
		noise.String() + "yamlkit\nstops\nhanging gardens\nanchors away\n": false,
	} {
		q := fulltext.Parse(log)
		hits := rank(t, q, evenly, source(t, documents...))
		if len(hits) == 0 || hits[0].FitsWell || q.FitsASentence(title) != want {
			t.Errorf("the log that ends in %q finds %v, and fits by a line: %t", log[len(log)-40:], hits, !want)
		}
	}
}

func TestShares(t *testing.T) {
	t.Parallel()
	names := []string{"nfs-utils", "cri-o", "cri-tools", "bind-utils", "iscsi-utils", "container-selinux"}
	shares := fulltext.Parse("crio container fails to mount nfs").Shares(names)
	if shares[0] < 0.6 || shares[1] != 1 || slices.Max(shares[2:]) != 0 {
		t.Errorf("%q have the shares %v", names, shares)
	}
}
