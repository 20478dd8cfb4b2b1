package fulltext

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"

	"github.com/blevesearch/bleve/v2/index/scorch"
	bleveindex "github.com/blevesearch/bleve_index_api"

	"github.com/reldex/reldex/index/internal/store"
)

// Shard is a bleve index, open for reading and safe for concurrent use.
type Shard struct {
	path     string // for errors
	index    bleveindex.Index
	reader   bleveindex.IndexReader
	sources  []string
	sourceOf []uint16 // by document: its place in sources
}

// Open opens what [Build] wrote, given the names of its documents' sources. It needs no
// right to write. bleve trusts its files, so the caller must have verified them.
func Open(folder string, sources []string) (*Shard, error) {
	index, err := scorch.NewScorch(scorch.Name, map[string]any{"path": folder, "read_only": true, "bolt_timeout": "1s"}, nil)
	if err == nil {
		err = index.Open()
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", folder, err)
	}
	return newShard(folder, index, sources)
}

// InMemory returns a shard of a few documents, all of one source, that has no files.
func InMemory(source string, documents []Document) (*Shard, error) {
	index, err := indexInMemory(map[string]any{}, documents)
	if err != nil {
		return nil, err
	}
	return newShard(source, index, []string{source})
}

func indexInMemory(config map[string]any, documents []Document) (bleveindex.Index, error) {
	queue := bleveindex.NewAnalysisQueue(1) // a mapping serves one goroutine
	defer queue.Close()
	config["path"] = ""
	index, err := scorch.NewScorch(scorch.Name, config, queue)
	if err == nil {
		err = index.Open()
	}
	if err != nil {
		return nil, err
	}
	batch, mapping := bleveindex.NewBatch(), newMapping()
	for _, d := range documents {
		batch.Update(mapping.documentOf(d))
	}
	if err := index.Batch(batch); err != nil {
		return nil, errors.Join(err, index.Close())
	}
	return index, nil
}

func newShard(path string, index bleveindex.Index, sources []string) (*Shard, error) {
	reader, err := index.Reader()
	if err != nil {
		return nil, errors.Join(err, index.Close())
	}
	s := &Shard{path: path, index: index, reader: reader, sources: sources}
	if err := s.readSources(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Shard) readSources() (err error) {
	defer store.Guard(s.path, &err, debug.SetPanicOnFault(true))
	size, err := s.reader.DocCount()
	s.sourceOf = make([]uint16, size)
	for place := 1; place < len(s.sources) && err == nil; place++ { // the rest are of the first
		err = s.eachMatch(sourceField, s.sources[place], false, func(match *bleveindex.TermFieldDoc) {
			s.sourceOf[match.ID.Value()] = uint16(place)
		})
	}
	return err
}

// Close closes the shard. No search may be under way.
func (s *Shard) Close() error { return errors.Join(s.reader.Close(), s.index.Close()) }

// Len returns the number of documents.
func (s *Shard) Len() int { return len(s.sourceOf) }

// IDs lists the documents, by source.
func (s *Shard) IDs() (map[string][]string, error) {
	ids := map[string][]string{}
	for doc, place := range s.sourceOf {
		id, err := s.id(doc)
		if err != nil {
			return nil, err
		}
		ids[s.sources[place]] = append(ids[s.sources[place]], id)
	}
	return ids, nil
}

func (s *Shard) id(doc int) (_ string, err error) {
	defer store.Guard(s.path, &err, debug.SetPanicOnFault(true))
	return s.reader.ExternalID(bleveindex.NewIndexInternalID(nil, uint64(doc)))
}

// counts says how many documents have each of some stems. A document counts once for each field.
func (s *Shard) counts(stems []string) (counts []int, err error) {
	defer store.Guard(s.path, &err, debug.SetPanicOnFault(true))
	counts = make([]int, len(stems))
	for _, field := range fields {
		// Most of the stems are guesses at a spelling, and the dictionary is the quickest to say no.
		dictionary, err := s.reader.(bleveindex.IndexReaderContains).FieldDictContains(field.name)
		if err != nil {
			return nil, err
		}
		for i, stem := range stems {
			if has, err := dictionary.Contains([]byte(stem)); err != nil {
				return nil, err
			} else if !has {
				continue
			}
			matches, err := s.reader.TermFieldReader(context.Background(), []byte(stem), field.name, false, false, false)
			if err != nil {
				return nil, err
			}
			counts[i] += int(matches.Count())
			if err := matches.Close(); err != nil {
				return nil, err
			}
		}
	}
	return counts, nil
}

// A posting says that one field of a document has a stem.
type posting struct {
	doc       int32
	field     uint8
	frequency uint8  // how often
	length    uint16 // of the field, in terms
}

// maxLength is the length past which a field is no weaker.
const maxLength = 511

// appendPostings appends where a stem occurs. It numbers the documents from first on.
func (s *Shard) appendPostings(all []posting, stem string, first int) (_ []posting, err error) {
	defer store.Guard(s.path, &err, debug.SetPanicOnFault(true))
	for f := 0; f < len(fields) && err == nil; f++ {
		err = s.eachMatch(fields[f].name, stem, true, func(match *bleveindex.TermFieldDoc) {
			length := math.Round(1 / (match.Norm * match.Norm)) // bleve's norm is 1/√length
			all = append(all, posting{
				doc: int32(first + int(match.ID.Value())), field: uint8(f),
				frequency: uint8(min(match.Freq, math.MaxUint8)), length: uint16(min(length, maxLength)),
			})
		})
	}
	return all, err
}

func (s *Shard) eachMatch(field, term string, withCounts bool, visit func(*bleveindex.TermFieldDoc)) error {
	matches, err := s.reader.TermFieldReader(context.Background(), []byte(term), field, withCounts, withCounts, false)
	if err != nil {
		return err
	}
	defer matches.Close()
	for room := new(bleveindex.TermFieldDoc); ; {
		match, err := matches.Next(room)
		if match == nil {
			return err
		}
		visit(match)
	}
}
