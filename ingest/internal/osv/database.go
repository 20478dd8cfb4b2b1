package osv

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"time"

	"github.com/reldex/reldex/index/fact"
)

// EntriesDir is the directory of a database that has its entries.
const EntriesDir = "ID"

// Database is what the index/ of a copy of Go's database says that the copy holds.
type Database struct {
	Modified time.Time // from db.json
	Entries  []Listed  // from vulns.json
}

// Listed is an entry as the database lists it.
type Listed struct {
	ID       string
	Modified time.Time
}

// IsIndex reports whether a file is the db.json or the vulns.json of a database's index/.
func IsIndex(file string, head []byte) bool {
	name := path.Base(file)
	isNamedSo := name == "db.json" || name == "vulns.json"
	return isNamedSo && path.Base(path.Dir(file)) == "index" && bytes.Contains(head, []byte(`"modified"`))
}

// Add reads a file that [IsIndex] knows.
func (d *Database) Add(file string, text []byte) error {
	if path.Base(file) == "db.json" {
		var stated struct{ Modified time.Time }
		if err := json.Unmarshal(text, &stated); err != nil {
			return fmt.Errorf("it does not state the database's date: %w", err)
		}
		d.Modified = stated.Modified
		return nil
	}
	var entries []Listed
	if err := json.Unmarshal(text, &entries); err != nil {
		return fmt.Errorf("it is no whole list of entries: %w", err)
	}
	for _, entry := range entries {
		d.Entries = append(d.Entries, Listed{fact.VulnerabilityID(entry.ID), entry.Modified})
	}
	return nil
}
