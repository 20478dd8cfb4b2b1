package fulltext

import (
	"encoding/binary"

	"github.com/blevesearch/bleve/v2/index/scorch"
	bleveindex "github.com/blevesearch/bleve_index_api"
	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
	zap "github.com/blevesearch/zapx/v17"
)

// OpenSegment opens what an index of format 1 or 2 has in place of a shard: one of bleve's
// segments, with no bleve index around it. That index is made here, in memory, so such
// a file is searched as it stands. The content must be verified, and outlive the shard.
func OpenSegment(path string, content []byte, source string) (*Shard, error) {
	// zap opens only a file that ends in its footer, and one of format 2 goes on with checksums.
	var footer struct {
		Documents, StoredIndex, SectionsIndex uint64
		ChunkMode, Version, Checksum          uint32
	}
	if _, err := binary.Decode(content[len(content)-binary.Size(footer):], binary.BigEndian, &footer); err != nil {
		return nil, err
	}
	segment, err := zap.InitSegmentBase(content[:len(content)-zap.FooterSize],
		footer.Checksum, footer.ChunkMode, footer.Documents, footer.StoredIndex, footer.SectionsIndex, nil, nil)
	if err != nil {
		return nil, err
	}
	// scorch asks its plugin for a segment only when it is given a document.
	index, err := indexInMemory(map[string]any{
		"forceSegmentType": readyMadeType, "forceSegmentVersion": int(zap.Version), "segmentConfig": map[string]any{readyMadeType: segment},
	}, []Document{{}})
	if err != nil {
		return nil, err
	}
	return newShard(path, index, []string{source})
}

// readyMade is a [scorch.SegmentPlugin] that builds nothing. It hands over the segment in its configuration.
type readyMade struct{ zap.ZapPlugin }

const readyMadeType = "ready-made"

func init() { scorch.RegisterSegmentPlugin(new(readyMade), false) }

func (*readyMade) Type() string { return readyMadeType }

func (*readyMade) NewUsing(_ []bleveindex.Document, config map[string]any) (segmentapi.Segment, uint64, error) {
	return config[readyMadeType].(segmentapi.Segment), 0, nil
}
