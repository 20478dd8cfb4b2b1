package index

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"strings"

	"github.com/klauspost/compress/s2"
	"go.etcd.io/bbolt"

	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
)

// Breakable returns options whose writer asks before each step that changes the disk.
func Breakable(before func(step string) error) WriterOptions { return WriterOptions{before: before} }

// WithRules makes the writer publish as another version of the rules would.
func (w *Writer) WithRules(rules int) error {
	w.next.rules = rules
	return w.switchOver()
}

// Remark is the record of the fact sets that exist only in tests.
type Remark struct {
	Owner, Name, Text string
	Day               int
}

func remarks(name string, owner factset.Owner) *factset.Set[Remark] {
	return factset.Declare(factset.Set[Remark]{
		ID: factset.ID{Name: name, Version: 1, Owner: owner}, PerBlock: 2,
		Fields: func(c *wire.Codec, r *Remark) {
			wire.String(c, &r.Owner)
			wire.String(c, &r.Name)
			wire.String(c, &r.Text)
			wire.Int(c, &r.Day)
		},
		Key:    func(r *Remark) factset.Key { return factset.Key{Owner: r.Owner, Name: r.Name} },
		Prefer: func(a, b *Remark) int { return cmp.Compare(a.Day, b.Day) },
		Names:  func(r *Remark) []string { return strings.Fields(r.Text) },
	})
}

// The fact sets of the tests, one for each kind of owner.
var (
	IndexRemarks   = remarks("index remarks", factset.OfIndex)
	RepoRemarks    = remarks("repository remarks", factset.OfRepository)
	ReleaseRemarks = remarks("release remarks", factset.OfRelease)
)

// AddRemarks stages remarks.
func (w *Writer) AddRemarks(set *factset.Set[Remark], all ...Remark) error {
	_, err := set.Add(w.withFactSet, all...)
	return err
}

// StagedRemark returns a remark of the index that may not be published yet.
func (w *Writer) StagedRemark(name string) (*Remark, error) {
	return IndexRemarks.Staged(w.withFactSet, factset.Key{Name: name})
}

// Facts opens the fact sets to the tests.
func (ix *Index) Facts() factset.Readers { return ix.facts }

// AsAnOlderVersion runs work in a program that knows no fact set.
func AsAnOlderVersion(work func()) {
	known := factset.Known
	factset.Known = nil
	defer func() { factset.Known = known }()
	work()
}

// EmptyTable publishes an index in which one table of a file has no records, with
// every checksum right, as a fault in the code that derives it would leave it.
func (w *Writer) EmptyTable(kind, table string) error {
	ref := map[string]*store.Ref{
		"catalog": &w.next.catalog, "changes": &w.next.repos[0].history.Derived,
		"pins": &w.next.streams[0].Derived, "lookups": &w.next.factSets[0].Derived,
	}[kind]
	path := w.data.Join(ref.Name)
	db, err := bbolt.Open(path, 0, nil)
	if err != nil {
		return err
	}
	key, noRecords := []byte(table+"/\x00\x00\x00\x00"), s2.Encode(nil, make([]byte, 4))
	err = db.Update(func(tx *bbolt.Tx) error {
		if tx.Bucket([]byte("tables")).Get(key) == nil {
			return fmt.Errorf("%s has no table %s", kind, table)
		}
		return tx.Bucket([]byte("tables")).Put(key, store.Seal(key, noRecords))
	})
	if err = errors.Join(err, db.Close()); err != nil {
		return err
	}
	content, err := os.ReadFile(path)
	size := int64(len(content))
	*ref = store.Ref{Name: ref.Name, Size: size, Sum: crc32.ChecksumIEEE(content), Branches: size}
	return errors.Join(err, w.switchOver())
}
