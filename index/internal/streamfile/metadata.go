package streamfile

import "encoding/json"

// Metadata reads one release's release-metadata, and none of its images.
func (r *Reader) Metadata(at int) (json.RawMessage, error) {
	s, err := releasesTable.Read(r.facts, at)
	return s.Metadata, err
}
