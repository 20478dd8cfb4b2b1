package csaf

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"
)

// Change is a row of changes.csv or deletions.csv.
type Change struct {
	Path string // below the feed's address
	ID   string
	Date time.Time
}

// ParseChanges returns the rows of a list that are about bulletins. With an error, it
// returns those before it.
func ParseChanges(r io.Reader) (changes []Change, err error) {
	rows := csv.NewReader(r)
	rows.FieldsPerRecord, rows.TrimLeadingSpace = 2, true
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return changes, nil
		} else if err != nil {
			return changes, fmt.Errorf("it is no list of paths and dates: %w", err)
		}
		line, _ := rows.FieldPos(0)
		date, err := time.Parse(time.RFC3339, strings.TrimSpace(row[1]))
		if err != nil {
			return changes, fmt.Errorf("line %d has no date, but %.40q", line, row[1])
		}
		if !IsWithinFeed(row[0]) {
			return changes, fmt.Errorf("line %d has a path that leads out of the feed: %.80q", line, row[0])
		}
		if id := IDOfFile(row[0]); id != "" {
			changes = append(changes, Change{row[0], id, date})
		}
	}
}

// IsWithinFeed reports whether a path that a server gave names a file below the feed's address.
func IsWithinFeed(path string) bool {
	return fs.ValidPath(path) && path != "." && !strings.ContainsAny(path, "%?#:\\ <\n")
}
