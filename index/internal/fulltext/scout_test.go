package fulltext_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/store"
)

// manyDocuments has words that are common and words that are rare, and so long and short postings.
func manyDocuments() (all []fulltext.Document) {
	r := rand.New(rand.NewPCG(1, 2))
	words := func(count int) (text string) {
		for range count {
			text += fmt.Sprintf(" w%x", r.Uint64N(1<<(4+r.IntN(20))))
		}
		return text
	}
	for i := range 1500 {
		like := documents[i%len(documents)]
		all = append(all, fulltext.Document{ID: fmt.Sprint(i), Title: like.Title + words(2), Body: like.Body + words(4)})
	}
	return all
}

// searchFile runs some searches, which between them read a segment in every way.
func searchFile(t *testing.T, dir store.Dir, ref store.Ref) (hits []fulltext.Hit, err error) {
	file, err := dir.Map(ref)
	if err != nil {
		return nil, err
	}
	defer func() { must(t, file.Close()) }()
	s, err := fulltext.Open(file)
	if err != nil {
		return nil, err
	}
	paste := strings.Repeat("E0102 agent.go:12] leaking connections wa wb\n", 5)
	for _, text := range []string{"qourum w3 w1f", "yamlkit anchors", paste} {
		count := 0
		for hit, err := range fulltext.Parse(text).Rank(t.Context(), []fulltext.Source{{Segments: []*fulltext.Segment{s}, Weigh: evenly}}) {
			if err != nil {
				return nil, err
			}
			hits = append(hits, hit)
			if count++; count == 10 {
				break
			}
		}
	}
	return hits, nil
}

func TestASearchVerifiesWhatItReads(t *testing.T) {
	dir, ref := write(t, manyDocuments()...)
	want, err := searchFile(t, dir, ref)
	must(t, err)
	sound, err := os.ReadFile(dir.Join(ref.Name))
	must(t, err)
	const stretch = 512
	var refused, unread int
	for at := 0; at < len(sound); at += stretch {
		damaged := bytes.Clone(sound)
		for i := at; i < min(at+stretch, len(damaged)); i++ {
			damaged[i] ^= 0x55
		}
		must(t, os.WriteFile(dir.Join(ref.Name), damaged, 0o644))
		got, err := searchFile(t, dir, ref)
		switch {
		case errors.Is(err, store.ErrDamaged) && strings.Contains(err.Error(), "checksum"):
			refused++
		case err == nil && reflect.DeepEqual(got, want):
			unread++
		default:
			t.Fatalf("zap read the damage at %d of %d: %v, with hits %v", at, len(sound), err, got)
		}
	}
	if len(want) != 30 || refused == 0 || unread < refused {
		t.Errorf("%d hits; %d stretches were refused and %d not read", len(want), refused, unread)
	}
}
