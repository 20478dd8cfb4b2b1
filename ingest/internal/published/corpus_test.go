package published

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/testdata/rig"
)

// common strips what JSON states and the other forms do not.
func common(e ends) ends {
	e.From.Digest, e.From.Created, e.From.PromotedFrom = "", time.Time{}, ""
	for _, r := range e.To.Changelogs[0].Ranges {
		for i := range r.Entries {
			r.Entries[i].Merged = time.Time{}
		}
	}
	return e
}

func TestPublishedMarkdown(t *testing.T) {
	corpus, _ := rig.Corpus(t)
	for _, version := range []string{"4.20.3", "4.3.31"} {
		text := read(t, corpus, "published", version, "changelog.md")
		want := parse(t, text)
		log := want.To.Changelogs[0]
		items := len(log.Components) + len(log.New) + len(log.Removed) + len(log.Rebuilt)
		for _, r := range log.Ranges {
			items += len(r.Entries) + min(r.Elided, 1) + 1
			for _, entry := range r.Entries {
				if !strings.Contains(plainTitle(text), fmt.Sprintf(" %s [#%d](%s/", entry.Title, entry.PR, r.Source)) {
					t.Errorf("%s has no entry %+v", version, entry)
				}
			}
		}
		if lines := strings.Count(text, "\n* "); want.To.Version != version || items != lines {
			t.Errorf("%s with %d items was read as %s with %d", version, lines, want.To.Version, items)
		}
		for form, text := range pasted(text) {
			same(t, version+" "+form, want, parse(t, text))
		}
	}
}

func TestPublishedHTMLAgreesWithJSON(t *testing.T) {
	corpus, _ := rig.Corpus(t)
	reply := read(t, corpus, "published", "4.12.1", "release-controller.json")
	want := common(parse(t, reply))
	same(t, "HTML", want, parse(t, read(t, corpus, "published", "4.12.1", "changelog.html")))

	var fields map[string]json.RawMessage
	rig.Must(t, json.Unmarshal([]byte(reply), &fields))
	delete(fields, "changeLogJson")
	older, err := json.Marshal(fields)
	rig.Must(t, err)
	same(t, "base64", want, parse(t, string(older)))
}

func TestMarkdownOfOCAgreesWithJSON(t *testing.T) {
	_, corpus := rig.Corpus(t)
	var gates, elided, added, removed int
	for _, pair := range [][2]string{{"4.17.3", "4.18.1"}, {"4.18.1", "4.17.3"}} {
		changelog := func(flags ...string) string {
			out, err := rig.OC(t, append([]string{
				"adm", "release", "info", "--dir", filepath.Join(corpus, "images"), "--changelog", filepath.Join(corpus, "git"),
				"file://series/release:" + pair[0] + "-x86_64", "file://series/release:" + pair[1] + "-x86_64",
			}, flags...)...).Output()
			rig.Must(t, err)
			return string(out)
		}
		markdown := changelog()
		want := parse(t, markdown)
		for form, text := range pasted(markdown) {
			same(t, pair[1]+" "+form, want, parse(t, text))
		}

		log := &want.To.Changelogs[0]
		gates, added, removed = gates+len(log.Gates.Rows), added+len(log.New), removed+len(log.Removed)
		for _, r := range log.Ranges {
			elided += r.Elided
		}
		got := common(parse(t, changelog("-o", "json")))
		log.Gates, got.To.Changelogs[0].Gates = release.GateTable{}, release.GateTable{} // not every oc has them in JSON
		same(t, pair[1]+" JSON", want, got)
	}
	if min(gates, elided, added, removed) == 0 {
		t.Errorf("compared only %d gates, %d elided commits, %d new and %d removed images", gates, elided, added, removed)
	}
}
