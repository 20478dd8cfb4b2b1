package bundle

import (
	"iter"

	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/wire"
)

// A set of more than manyRecords has one fingerprint for about every groupBytes of them.
// With one for each, its many small records would make up most of every delta.
const (
	manyRecords = 1000
	groupBytes  = 2048
)

// FactsDigest sums up the records of a set. They are taken in groups of
// neighbours, and a delta sends the whole of any group that its base lacks.
type FactsDigest struct {
	factset.ID
	GroupBytes int      // about how large a group is; zero if each record is one
	Groups     []uint64 // their fingerprints
}

// DigestFacts sums up some records, which are in the order of their keys.
func DigestFacts(f Facts) FactsDigest {
	digest := FactsDigest{ID: f.ID}
	if len(f.Records) > manyRecords {
		digest.GroupBytes = groupBytes
	}
	for fingerprint := range digest.groups(f.Records) {
		digest.Groups = append(digest.Groups, fingerprint)
	}
	return digest
}

// Compare holds records, in the order of their keys, against the digest. It returns those
// of the groups that the digest lacks, and whether the records have all of the digest's.
func (d FactsDigest) Compare(records []factset.Record) (others []factset.Record, hasAll bool) {
	listed, found := map[uint64]bool{}, map[uint64]bool{}
	for _, fingerprint := range d.Groups {
		listed[fingerprint] = true
	}
	for fingerprint, group := range d.groups(records) {
		if listed[fingerprint] {
			found[fingerprint] = true
		} else {
			others = append(others, group...)
		}
	}
	return others, len(found) == len(listed)
}

// groups yields each group of records with its fingerprint. A record's own bytes decide
// whether it ends a group, so a new record changes no group but the one that it falls in.
// No group has two owners, for an export may select one without the other.
func (d FactsDigest) groups(records []factset.Record) iter.Seq2[uint64, []factset.Record] {
	return func(yield func(uint64, []factset.Record) bool) {
		var encoded []byte
		start, sum := 0, uint64(0)
		for i, r := range records {
			encoded = wire.Append(encoded[:0], &r, factset.RecordFields)
			own := fingerprint(encoded)
			sum += own
			endsGroup := d.GroupBytes == 0 || own%uint64(d.GroupBytes) < uint64(len(encoded))
			endsOwner := i+1 == len(records) || records[i+1].Owner != r.Owner
			if !endsGroup && !endsOwner {
				continue
			}
			if !yield(shortened(sum), records[start:i+1]) {
				return
			}
			start, sum = i+1, 0
		}
	}
}
