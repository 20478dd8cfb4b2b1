package index

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/message"
	"github.com/reldex/reldex/index/internal/store"
)

const (
	// maxSegment bounds the memory that building a search segment takes.
	maxSegment = 12000
	// maxBody is how much of a change's commit messages can be searched for.
	maxBody = 1200
)

type documentKind byte

const (
	fixDocument    documentKind = 'f' // a change that fixes a bug, with the commits that it brought in
	changeDocument documentKind = 'c' // any other change
	innerDocument  documentKind = 'i' // the title of one commit of a rebase, which would drown among the others
)

func kindOf(change *derive.Change) documentKind {
	if slices.ContainsFunc(change.Mentions, func(m derive.Mention) bool {
		return m.Fix && isBug(m.ID) && (m.Place != derive.InCommit || change.Size <= derive.Bulk)
	}) {
		return fixDocument
	}
	return changeDocument
}

// isBug tells the id of a bug from that of a feature or a chore.
func isBug(id string) bool { return isDigits(id) || message.IsCVE(id) || strings.Contains(id, "BUGS-") }

// documentWeight prefers the fixes of bugs, for whoever searches mostly has one.
func documentWeight(id string) float64 {
	if documentKind(id[len(id)-1]) == fixDocument {
		return 1
	}
	return 0.55
}

// documentID starts with the time, so that of equal hits the newest comes first.
func documentID(time int64, hash [20]byte, kind documentKind) string {
	return string(append(append(binary.BigEndian.AppendUint32(nil, uint32(time)), hash[:]...), byte(kind)))
}

func documentHash(id string) (hash Hash) {
	copy(hash[:], id[4:])
	return hash
}

// textOf returns the text that a change is found by, given its own commit, if it
// has one, and those that it brought in.
func textOf(change *derive.Change, commits []derive.Commit) (title, body string) {
	title = change.Title
	if rest, tagged := strings.CutPrefix(title, "[release-"); tagged {
		_, title, _ = strings.Cut(rest, "]")
	}
	if !strings.HasPrefix(change.Head, "cherry-pick-") {
		title += "\n" + change.Head
	}
	if change.Routine || change.Size > derive.Bulk {
		return title, ""
	}
	var subjects, prose strings.Builder
	for _, commit := range commits {
		heading := commit.Heading()
		if !strings.Contains(change.Title, heading.Title) && (len(commit.Backs) < 2 || heading.PR != 0) {
			subjects.WriteString(heading.Title + "\n")
		}
		for line := range strings.Lines(heading.Body) {
			if key, _, _ := strings.Cut(line, ":"); prose.Len() < maxBody && !strings.HasSuffix(key, "-by") && !strings.HasSuffix(key, "-By") {
				prose.WriteString(line[:min(len(line), maxBody)])
			}
		}
	}
	return title, subjects.String() + prose.String()
}

// documents returns a way to make each of the repository's documents, by id.
// An id stands for the same text for ever, so segments can be kept.
func (b *build) documents() map[string]func() fulltext.Document {
	documents := map[string]func() fulltext.Document{}
	for n, change := range b.derived.Changes {
		if change == nil {
			continue
		}
		var members []int32
		if n < len(b.commits) {
			members = append(slices.Clip(b.derived.Lines.Brought[n]), int32(n))
		}
		if change.Size > derive.Bulk {
			for _, at := range members[:len(members)-1] {
				commit := &b.commits[at]
				if heading := commit.Heading(); len(commit.Backs) < 2 || heading.PR != 0 {
					documents[documentID(commit.CommitTime, commit.Hash, innerDocument)] = func() fulltext.Document {
						if heading.Routine(commit.Author) {
							return fulltext.Document{Title: heading.Title, Routine: true}
						}
						return fulltext.Document{Body: heading.Title}
					}
				}
			}
			members = nil
		}
		documents[documentID(change.Merged, change.Hash, kindOf(change))] = func() fulltext.Document {
			commits := make([]derive.Commit, len(members))
			for i, at := range members {
				commits[i] = b.commits[at]
			}
			title, body := textOf(change, commits)
			return fulltext.Document{Title: title, Body: body, Routine: change.Routine}
		}
	}
	return documents
}

// writeSegments indexes the documents that no segment holds. A segment that has
// one too many, or is damaged, is dropped; small ones are folded into the new
// one as a binary counter carries, so there are few and each is rebuilt seldom.
func (b *build) writeSegments(dir store.Dir, old []segmentEntry) (segments []segmentEntry, err error) {
	documents := b.documents()
	pending := len(documents)
	var held [][]string
	for _, entry := range old {
		ids, err := documentIDs(dir, entry.file)
		if err == nil && !slices.ContainsFunc(ids, func(id string) bool { return documents[id] == nil }) {
			segments, held, pending = append(segments, entry), append(held, ids), pending-len(ids)
		}
	}
	for last := len(held) - 1; last >= 0 && len(held[last]) <= min(2*pending, maxSegment/2); last-- {
		segments, held, pending = segments[:last], held[:last], pending+len(held[last])
	}
	for _, id := range slices.Concat(held...) {
		delete(documents, id)
	}
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(documents)), maxSegment) {
		batch := make([]fulltext.Document, len(ids))
		for i, id := range ids {
			batch[i] = documents[id]()
			batch[i].ID = id
		}
		content, err := fulltext.Build(batch)
		if err != nil {
			return nil, err
		}
		file, err := dir.Create("search", "zap", content)
		if err != nil {
			return nil, err
		}
		segments = append(segments, segmentEntry{file, len(ids)})
	}
	return segments, nil
}

func openSegment(dir store.Dir, ref store.Ref) (*fulltext.Segment, error) {
	if err := dir.Verify(ref); err != nil {
		return nil, err
	}
	return fulltext.Open(dir.Join(ref.Name))
}

func documentIDs(dir store.Dir, ref store.Ref) ([]string, error) {
	segment, err := openSegment(dir, ref)
	if err != nil {
		return nil, err
	}
	defer segment.Close()
	return segment.IDs()
}
