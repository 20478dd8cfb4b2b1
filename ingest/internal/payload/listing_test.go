package payload_test

import (
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/payload"
)

func withTable(table string) string {
	head, _, _ := strings.Cut(listing, "  NAME")
	return head + table + "\n"
}

func TestEveryTableOfAListing(t *testing.T) {
	urls := withTable("  NAME URL\n  base\n  cli https://example.com/acme/cli/commit/" + commit +
		"\n  cluster-web https://example.com/acme/web/commit/\n  tests  " + commit + "\n")
	equal(t, "--commit-urls", parse(t, urls), parse(t, listing))
	for header, spec := range map[string]string{"DIGEST": digest, "PULL SPEC": "example.com/art@" + digest} {
		r := parse(t, withTable("  NAME "+header+"\n  base "+spec+"\n  tools "+spec+"\n"))
		equal(t, header, r.Images[1:], []index.Image{{Name: "tools", PullSpec: spec}})
	}
}

func TestATableIsReadWhole(t *testing.T) {
	for how, text := range map[string]string{
		"an empty line":  strings.Replace(listing, "\n  cluster-web", "\n\n  cluster-web", 1),
		"double spacing": strings.ReplaceAll(listing, "\n", "\n\n"),
		"warnings":       listing + "Warnings:\n* the referenced image os had an invalid version annotation\n\n",
		"a web page":     strings.ReplaceAll(listing, " ", "\u00a0"),
		"a prompt":       listing + "[me@host ~]$ ",
		"a preamble":     strings.Repeat("These are the client tools.\n", 200) + listing,
	} {
		equal(t, how, parse(t, text), parse(t, listing))
	}
}

func TestOrItsBadLineIsNamed(t *testing.T) {
	for _, c := range []struct{ old, broken, cause string }{
		{"cli " + commit, "cli " + commit[:30] + "\n" + commit[30:], "line 23"},
		{"cli " + commit, "cli " + commit[:30], "line 23"},
		{"cli " + commit, "cli\n" + commit, "line 24"},
		{"cli " + commit, "cli\n    " + commit, "line 24"},
		{"acme/cli", "ac\nme", "line 24"},
		{"cli         https", "cli\n  https", "line 24"},
		{"\n  cluster-web", "\n\n--More--\n  cluster-web", "line 25"},
		{"\n  cluster-web", "\n  ...\n  cluster-web", "line 24"},
		{"\n  tests", "\n\ntests", "line 26"},
		{"4.29.9, ", "4.29.9,\n", "line 12"},
		{"   COMMIT", "\nCOMMIT", "line 21"},
	} {
		_, err := payload.Parse([]byte(strings.Replace(listing, c.old, c.broken, 1)))
		failsWith(t, c.broken, err, c.cause)
	}
	_, err := payload.Parse([]byte(withTable("  NAME DIGEST\n  base " + digest[:60] + "\n")))
	failsWith(t, "a short digest", err, "line 22")
}
