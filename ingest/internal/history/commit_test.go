package history

import (
	"errors"
	"strings"
	"testing"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/gitpack"
	"github.com/reldex/reldex/testdata/rig"
)

const (
	treeLine = "tree 4b825dc642cb6eb9a060e54bf8d69288fbee4904\n"
	people   = "author Ann <ann@example.com> 1700000000 +0100\ncommitter Cy <cy@example.com> 1700000060 -0800\n"
)

func commitObject(raw string) gitpack.Object { return gitpack.NewObject(gitpack.Commit, []byte(raw)) }

func unusualCommits() []string {
	return []string{
		treeLine + people + "\nSubject\r\n\r\nBody with CRLF and no end",
		treeLine + people + "\n",
		treeLine + people + "\n\n\nAfter blank lines\n",
		treeLine + people + "gpgsig -----BEGIN-----\n \n author Mallory <m@example.com> 1 +0000\n -----END-----\n\nSigned\n",
		treeLine + people + "mergetag object 1\n type commit\n \n encoding latin1\n\nNot UTF-8: caf\xe9\n",
		treeLine + strings.Replace(people, "Ann", "Andr\xe9", 1) + "encoding ISO-8859-1\n\ncaf\xe9 \x80\n",
		treeLine + people + "encoding windows-1252\n\n\x80 5\n",
		treeLine + people + "encoding EUC-JP\n\n\xc6\xfc\xcb\xdc\n",
		treeLine + people + "encoding EUC-JP\n\nnot that: \xff\xff\n",
		treeLine + people + "encoding no-such\n\ncaf\xe9\n",
		treeLine + people + "\nBefore\x00after\n",
		treeLine + people + "parent 1111111111111111111111111111111111111111\n\nA parent out of place\n",
	}
}

func TestCommitsReadAsInGitLog(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rig.RunGit(t, dir, "", "init", "--bare")
	var decoder commitDecoder
	var commits []git.Commit
	var names []string
	for _, raw := range unusualCommits() {
		names = append(names, rig.RunGit(t, dir, raw, "hash-object", "-w", "--literally", "-t", "commit", "--stdin"))
		commit, err := decoder.decode(commitObject(raw))
		rig.Must(t, err)
		commits = append(commits, commit)
	}
	expectCommits(t, setOf(t, commits), gitLog(t, dir, names...))
}

func TestOddAuthors(t *testing.T) {
	for _, c := range []struct {
		line, who string
		when      int64
	}{
		{"<a@example.com> 5 +0000", "<a@example.com>", 5},
		{"A <b> <a@example.com>  5", "A <b> <a@example.com>", 5},
		{"A <a@example.com>", "A <a@example.com>", 0},
		{"A <> -5 +0000", "A <>", 0},
		{"A <> 99999999999999999999 +0000", "A <>", 0},
		{"nobody", "nobody", 0},
	} {
		got, err := new(commitDecoder).decode(commitObject(treeLine + "author " + c.line + "\n\nm"))
		if err != nil || got.Author != c.who || got.AuthorTime != c.when || got.Message != "m" {
			t.Errorf("%q: got %+v, %v", c.line, got, err)
		}
	}
}

func TestHistoryIsBounded(t *testing.T) {
	decoder := commitDecoder{total: MaxHistoryBytes - 1}
	if _, err := decoder.decode(commitObject(treeLine)); !errors.Is(err, gitpack.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func FuzzCommit(f *testing.F) {
	for _, raw := range unusualCommits() {
		f.Add([]byte(raw))
	}
	f.Add([]byte(treeLine + "parent 1111111111111111111111111111111111111111\n" + people + "\nm"))
	f.Fuzz(func(t *testing.T, input []byte) {
		object := commitObject(string(input))
		c, err := new(commitDecoder).decode(object)
		clear(object.Content)
		if err == nil && !strings.Contains(string(input), "\nencoding ") && !strings.Contains(string(input), c.Message) {
			t.Errorf("the message %q is not in the commit", c.Message)
		}
	})
}
