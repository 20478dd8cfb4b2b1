package store

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/reldex/reldex/index/internal/wire"
)

// A Lookup names a table that maps evenly spread 32-bit keys to record numbers.
// Keys collide, so the caller compares each record found with what it seeks.
type Lookup string

// A Pair is an entry of a Lookup.
type Pair uint64

// NewPair pairs a key with a record's number.
func NewPair(key uint32, record int) Pair { return Pair(key)<<32 | Pair(uint32(record)) }

// Key returns the key for a name.
func Key(name string) uint32 { return crc32.ChecksumIEEE([]byte(name)) }

// The table's records are buckets of sorted pairs, which divide the keys evenly.
func (l Lookup) table() Table[string] { return Table[string]{string(l), 1, wire.String[string]} }

const pairsPerBucket = 128

func bucketOf(key uint32, buckets int) int { return int(uint64(key) * uint64(buckets) >> 32) }

// Put sorts the pairs, and writes them into a draft.
func (l Lookup) Put(d *Draft, pairs []Pair) {
	slices.Sort(pairs)
	pairs = slices.Compact(pairs)
	buckets := make([]string, 1+len(pairs)/pairsPerBucket)
	var bucket []byte
	for i := range buckets {
		for bucket = bucket[:0]; len(pairs) > 0 && bucketOf(uint32(pairs[0]>>32), len(buckets)) == i; pairs = pairs[1:] {
			bucket = binary.BigEndian.AppendUint64(bucket, uint64(pairs[0]))
		}
		buckets[i] = string(bucket)
	}
	l.table().Put(d, buckets...)
}

// Find returns the records that have a key, in order.
func (l Lookup) Find(f *File, key uint32) ([]int, error) { return l.Between(f, key, key) }

// Between returns the records whose keys lie from low to high, both included.
func (l Lookup) Between(f *File, low, high uint32) (records []int, err error) {
	buckets, err := l.table().Len(f)
	cursor := l.table().Cursor(f)
	for i := bucketOf(low, buckets); err == nil && i <= bucketOf(high, buckets); i++ {
		var bucket string
		bucket, err = cursor.Get(i)
		for ; len(bucket) >= 8; bucket = bucket[8:] {
			pair := binary.BigEndian.Uint64([]byte(bucket[:8]))
			if key := uint32(pair >> 32); low <= key && key <= high {
				records = append(records, int(uint32(pair)))
			}
		}
	}
	return records, err
}
