package fulltext_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/reldex/reldex/index/internal/fulltext"
)

// marked puts brackets around what matches in a text.
func marked(q *fulltext.Query, text string) string {
	spans, _ := q.Match(text)
	for _, span := range slices.Backward(spans) {
		text = text[:span[0]] + "[" + text[span[0]:span[1]] + "]" + text[span[1]:]
	}
	return text
}

func TestMatch(t *testing.T) {
	for _, c := range []struct{ query, want string }{
		{"the leaks", "Fix the [leaking] agent"},
		{"server", "Restart DNS[Server]"},
		{"IPsec", "Drop [ipsec] rules"},
		{"vm", "List [VMs]"},
		{"4.17", "From [4.17] to 4.18"},
		{"OCPBUGS-56568", "[ocpbugs-56568]: Retry"},
		{"größe", "Die [Größe] ändern"},
		{"doesn't start", "It doesn't [start]"},
	} {
		if got := marked(fulltext.Parse(c.query), strings.NewReplacer("[", "", "]", "").Replace(c.want)); got != c.want {
			t.Errorf("%q marks %q, want %q", c.query, got, c.want)
		}
	}
}

func TestPhrases(t *testing.T) {
	for _, c := range []struct {
		query, text string
		want        bool
	}{
		{`"memory leak"`, "Fix memory leaks", true},
		{`“memory leak” agent`, "Leak no memory", false},
		{`"out of memory"`, "Ran out of memory", true},
		{`"out of memory"`, "Out with memory", false},
		{`"not up"`, "up, or not", false},
		{`"one two" "three four"`, "one two four three", false},
		// Quotes that ask for nothing:
		{`"memory leak`, "anything", true},
		{`name="memory leak"`, "anything", true},
		{`pods "web-0" is forbidden: exceeded quota`, "anything", true},
		{`the volume "data" could not be attached to the node in time`, "anything", true},
	} {
		if got := fulltext.Parse(c.query).Accepts(c.text); got != c.want {
			t.Errorf("%s accepts %q: %v, want %v", c.query, c.text, got, c.want)
		}
	}
}

func FuzzQuery(f *testing.F) {
	f.Add(`"egress ip" lb`, "EgressIPs of a load balancer")
	f.Add("a\xffb 1.2.", "A\xffB 1.2.3 İİ ǅx")
	f.Add(`E0412 x.go:1] "a" {b} [c:*]`, "")
	f.Add(strings.Repeat("aB-c d", 99), "a-b-c-d-e-f-g")
	all := source(f, documents...)
	f.Fuzz(func(t *testing.T, query, text string) {
		q := fulltext.Parse(query)
		for _, hit := range rank(t, q, evenly, all) {
			if !(hit.Score > 0) {
				t.Errorf("hit %v has no score", hit)
			}
		}
		spans, words := q.Match(text)
		if (len(spans) > 0) != (words != 0) || words&^q.Words() != 0 {
			t.Errorf("spans %v stand for words %b of %b", spans, words, q.Words())
		}
		at := 0
		for _, span := range spans {
			if span[0] < at || span[1] <= span[0] || span[1] > len(text) || !utf8.ValidString(text[span[0]:span[1]]) && utf8.ValidString(text) {
				t.Fatalf("spans %v of %q are out of order, out of bounds or inside a character", spans, text)
			}
			at = span[1]
		}
		if !q.Accepts(query) {
			t.Error("the query lacks its own phrases")
		}
	})
}
