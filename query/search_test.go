package query_test

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

func TestSearchFinds(t *testing.T) {
	ix := searchIndex(t)
	for _, c := range []struct{ name, text, want string }{
		{"stems, with the fix of a bug first", "leaking memories", "#2 #4"},
		{"a phrase", `"memory leak"`, "#2"},
		{"a phrase in a commit, with stop words", `"out of memory"`, "#2"},
		{"a phrase of stop words", `"is not up"`, "#9"},
		{"a phrase that nothing has", `"leak memory"`, ""},
		{"stop words alone", "do not up", "#10 #9 #51 #5"},
		{"a short message that quotes a name", `secret "my-own-token" not found`, "#51"},
		{"a branch", "after each sync", "#2"},
		{"an id in a title, then a mention", "OCPBUGS-56568", "#2 #5"},
		{"a backport's id", "ocpbugs-61207", "#3"},
		{"an id in a branch, and not its like", "cve-2025-1111", "#6"},
		{"an id at the end of a long commit", "OCPBUGS-70001", "#8"},
		{"an id in a rebase", "OCPBUGS-90001", "#53"},
		{"a Bugzilla number", "2001001", "#9"},
		{"a Jira bug's number", "70001", "#8"},
		{"a pull request's number", "#50", "#50"},
		{"another project's key", "net-40", "#11"},
		{"an id before any words", "memory leak OCPBUGS-70001", "#8 #2 #4"},
		{"an unknown id", "CVE-2025-3333", ""},
		{"an upstream pull request", "fs group", "#53"},
		{"a rebase once", "polish widget", "#53"},
		{"nonsense", "xqzzy wvvkj", ""},
		{"punctuation", `*:* ("") \ /`, ""},
	} {
		if got := searchLabels(searchFor(t, ix, c.text, query.SearchOptions{})); got != c.want {
			t.Errorf("%s: %s finds %q, want %q", c.name, c.text, got, c.want)
		}
	}
}

func TestSearchRanksFirst(t *testing.T) {
	ix := searchIndex(t)
	message := `E0412 10:11:12.123456 1 sync.go:138] "Failed" err="secret \"tls-a1\" not found" {retry:[*]} +x -y ~2 ^3 (recreate`
	var log strings.Builder
	filler := ""
	for i := range 200 {
		filler += fmt.Sprintf("%c%cword ", 'a'+i/26, 'a'+i%26)
	}
	for i := 0; log.Len() < 2<<20; i++ {
		fmt.Fprintln(&log, message, i)
	}
	for _, c := range []struct{ name, text, want string }{
		{"an image's name", "snapshotter retry", "#50"},
		{"another image's", "tunnel agent retry", "#11"},
		{"a fix before thirty bumps", "yamlkit", "#52"},
		{"a bump that is asked for", "bump yamlkit 1.17", "#117"},
		{"a message", message, "#51"},
		{"a message in quotes", `"could not recreate the pod: secret tls-a1 not found"`, "#51"},
		{"2 MiB of log", log.String(), "#51"},
		{"the words that matter, after 200 others", filler + "the detach was throttled", "#50"},
		{"invalid UTF-8", "memory\xff\xfe leak\x00", "#2"},
		{"Jira's URL", "https://issues.redhat.com/browse/OCPBUGS-70001?focusedId=1#top", "#8"},
		{"Bugzilla's URL", "https://bugzilla.redhat.com/show_bug.cgi?id=2001001", "#9"},
	} {
		if got := searchLabels(searchFor(t, ix, c.text, query.SearchOptions{Limit: 1})); got != c.want {
			t.Errorf("%s: the first hit is %q, want %q", c.name, got, c.want)
		}
	}
}

func TestSearchHighlights(t *testing.T) {
	ix := searchIndex(t)
	for _, c := range []struct{ text, title, excerpt string }{
		{"memroy leaks", "OCPBUGS-56568: Fix a {memory} {leak}", ""},
		{"leak week", "OCPBUGS-56568: Fix a memory {leak}", "The node ran out of memory within a {week}."},
		{"OCPBUGS-61207", "[release-4.1] {OCPBUGS-61207}: Fix a memory leak", ""},
		{"fsgroup", "Rebase on 1.30", "Honour {fsGroup} on block volumes"},
	} {
		hits := searchFor(t, ix, c.text, query.SearchOptions{}).Hits
		if len(hits) == 0 {
			t.Errorf("%q finds nothing", c.text)
		} else if title, excerpt := searchMarks(hits[0].Marked), searchMarks(hits[0].Excerpt); title != c.title || excerpt != c.excerpt {
			t.Errorf("%q shows %q and %q, want %q and %q", c.text, title, excerpt, c.title, c.excerpt)
		}
	}
}

func TestSearchJoinsBackports(t *testing.T) {
	hits := searchFor(t, searchIndex(t), `"memory leak"`, query.SearchOptions{}).Hits
	if len(hits) != 1 {
		t.Fatalf("%d hits, want 1", len(hits))
	}
	got := slices.Clone(hits[0].Issues)
	for _, m := range hits[0].Matches {
		got = append(got, m.Label())
	}
	for _, v := range hits[0].Streams {
		got = append(got, v.First)
	}
	if want := []string{"OCPBUGS-56568", "OCPBUGS-61207", "#2", "#3", "4.1.1", "4.2.0"}; !slices.Equal(got, want) {
		t.Errorf("the hit has %q, want %q", got, want)
	}
}

func TestSearchFiltersBeforeTheLimit(t *testing.T) {
	ix := searchIndex(t)
	for _, c := range []struct {
		text string
		o    query.SearchOptions
		want string
		more bool
	}{
		{"retry", query.SearchOptions{}, "#11", true},
		{"retry", query.SearchOptions{Offset: 2}, "#50", false},
		{"retry", query.SearchOptions{Offset: 3}, "", false},
		{"retry", query.SearchOptions{Stream: "4.1"}, "#1", true},
		{"retry", query.SearchOptions{Image: "snapshotter"}, "#50", false},
		{"retry", query.SearchOptions{Repo: "example/disk"}, "#50", false},
		{"retry", query.SearchOptions{To: "4.1.0"}, "#1", false},
		{"retry", query.SearchOptions{From: "4.1.0", To: "4.1.1"}, "#50", false},
		{"memory leak", query.SearchOptions{From: "4.1.1"}, "#4", false},
		{"retry", query.SearchOptions{Image: "snap*,tunnel-agent", From: "4.1.0", To: "4.1.1"}, "#50", false},
		{"memory leak", query.SearchOptions{FixedAfter: "4.1.1"}, "#4", false},
		{"memory leak", query.SearchOptions{FixedAfter: "4.2.0"}, "", false},
		{"snapshotter rebase", query.SearchOptions{Year: 2025}, "", false},
		{"snapshotter", query.SearchOptions{Year: 2026}, "#53", false},
		{"OCPBUGS-56568", query.SearchOptions{Repo: "disk"}, "", false},
	} {
		c.o.Limit = 1
		if got := searchFor(t, ix, c.text, c.o); searchLabels(got) != c.want || got.More != c.more {
			t.Errorf("%q with %+v finds %q and more: %v, want %q and %v", c.text, c.o, searchLabels(got), got.More, c.want, c.more)
		}
	}
}

func TestSearchFacetsCountPastTheLimit(t *testing.T) {
	got := searchFor(t, searchIndex(t), "retry", query.SearchOptions{Limit: 1, Facets: true}).Facets
	want := &query.Facets{
		Streams: []query.Count{{Value: "4.1", Hits: 2}, {Value: "4.2", Hits: 2}},
		Repos:   []query.Count{{Value: "https://github.com/example/net", Hits: 2}, {Value: "https://github.com/example/disk", Hits: 1}},
		Years:   []query.Count{{Value: "2025", Hits: 3}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("facets are %+v, want %+v", got, want)
	}
}

func TestSearchRefusesNothing(t *testing.T) {
	if _, err := query.Search(t.Context(), searchIndex(t), " \n", query.SearchOptions{}); !errors.Is(err, query.ErrInvalid) {
		t.Errorf("a search for nothing: %v", err)
	}
}

func TestSearchUsesIDsAndReleases(t *testing.T) {
	ix := searchIndex(t)
	for text, want := range map[string]string{
		"OCPBUGS-56568 4.1.1":        "OCPBUGS-56568 present; #2 present; #5 absent",
		"is OCPBUGS-56568 in 4.1.0?": "OCPBUGS-56568 absent; #2 absent; #5 absent",
		"memory leak 4.1.1":          "#2 present; #4 absent",
		"OCPBUGS-99999 memory leak":  "no OCPBUGS-99999; #2; #4",
		"utf-8 sha-256":              "",
	} {
		results := searchFor(t, ix, text, query.SearchOptions{})
		var got []string
		for _, answer := range results.Answers {
			got = append(got, answer.Query+" "+string(answer.In.Status))
		}
		for _, id := range results.Unmatched {
			got = append(got, "no "+id)
		}
		for _, hit := range results.Hits {
			got = append(got, strings.TrimSpace(hit.Label()+" "+string(cmp.Or(hit.In, &query.In{}).Status)))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
	if _, err := query.Search(t.Context(), ix, "OCPBUGS-56568 4.1.9", query.SearchOptions{}); !errors.Is(err, query.ErrNotIndexed) {
		t.Errorf("an id in a release that is not indexed: %v", err)
	}
}

func TestSearchDoesNotDependOnIngestion(t *testing.T) {
	dir, grown, reversed := t.TempDir(), t.TempDir(), t.TempDir()
	var releases []string
	ways := map[string]*index.Index{}
	gitDir := searchHistory(dir, func(release string) {
		releases, ways["as it grew"] = append(releases, release), searchIngest(t, grown, filepath.Join(dir, "git"), release)
	})
	for _, release := range slices.Backward(releases) {
		ways["newest first"] = searchIngest(t, reversed, gitDir, release)
	}
	ways["reindexed"] = searchWrite(t, grown, func(w *index.Writer) error {
		_, err := w.Reindex(t.Context(), index.ReindexOptions{})
		return err
	})
	atOnce := searchIngest(t, t.TempDir(), gitDir, releases...)
	for _, text := range []string{"memroy leak", "retry", "yamlkit", "snapshotter", "OCPBUGS-56568"} {
		want := searchFor(t, atOnce, text, query.SearchOptions{})
		for way, ix := range ways {
			if got := searchFor(t, ix, text, query.SearchOptions{}); len(want.Hits) == 0 || !reflect.DeepEqual(got, want) {
				t.Errorf("%s, %q finds\n%+v, want\n%+v", way, text, got, want)
			}
		}
	}
}

func TestAnExcerptIsAWholeSentence(t *testing.T) {
	t.Parallel()
	const want = "This fixes a {race} that was first seen in the spring, and was introduced by #3."
	if got := searchMarks(searchFor(t, troubledIndex(t), "race", query.SearchOptions{}).Hits[0].Excerpt); got != want {
		t.Errorf("got %q", got)
	}
}
