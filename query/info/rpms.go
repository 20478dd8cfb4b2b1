package info

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/held"
	"github.com/reldex/reldex/query/internal/rpm"
	"github.com/reldex/reldex/query/internal/subject"
)

// WriteRPMs prints the packages of a release's operating system, as oc's --rpmdb does.
// Output must be empty or json.
func WriteRPMs(w io.Writer, ix *index.Index, r *index.Release, o Options) error {
	list, err := RPMs(ix, r)
	if err != nil {
		return err
	}
	versions := rpm.Versions(list)
	if o.Output == "json" {
		return writeIndented(w, versions)
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		lines = append(lines, name+"-"+versions[name])
	}
	_, err = io.WriteString(w, rpmSection("Package contents:", lines))
	return err
}

// RPMs returns the packages of a release's operating system, or else [ErrNotHeld].
func RPMs(ix *index.Index, r *index.Release) (*fact.RPMList, error) {
	list, err := ix.RPMs(r.Summary)
	if list == nil && err == nil {
		err = fmt.Errorf("%w the RPMs of %s: %s", ErrNotHeld, r.Version, held.RPMRemedy)
	}
	return list, err
}

// oc's document of --rpmdb-diff.
type (
	rpmDiff struct {
		Changed map[string]rpmChange `json:"changed,omitempty"`
		Added   map[string]string    `json:"added,omitempty"`
		Removed map[string]string    `json:"removed,omitempty"`
	}
	rpmChange struct {
		Old string `json:"old"`
		New string `json:"new"`
	}
)

// RPMChanges returns how the packages of two releases differ. Those of one image need not be known.
func RPMChanges(ix *index.Index, from, to *index.Release) ([]rpm.Change, error) {
	if from.Summary == to.Summary {
		return nil, fmt.Errorf("to compare %s with itself is %w: the releases are identical", to.Version, subject.ErrInvalid)
	}
	before, err := RPMs(ix, from)
	after, toErr := RPMs(ix, to)
	// Lists that differ are believed even of one image, whose digest may not be the true one.
	if err == nil && toErr == nil {
		return rpm.Diff(before, after), nil
	}
	if _, isSame := held.SameSystem(from, to); isSame {
		return nil, nil
	}
	return nil, cmp.Or(err, toErr)
}

// WriteRPMDiff prints how the packages of two releases differ, as oc's --rpmdb-diff does.
// Output must be empty or json.
func WriteRPMDiff(w io.Writer, ix *index.Index, from, to *index.Release, o Options) error {
	changes, err := RPMChanges(ix, from, to)
	if err != nil {
		return err
	}
	if image, isSame := held.SameSystem(from, to); isSame && len(changes) == 0 && o.Output != "json" {
		_, err = fmt.Fprintf(w, "Releases have the same %s image.\n", image)
		return err
	}
	doc := rpmDiff{map[string]rpmChange{}, map[string]string{}, map[string]string{}}
	var changed, removed, added []string
	for _, c := range changes {
		switch {
		case c.From == "":
			doc.Added[c.Name], added = c.To, append(added, c.Name+" "+c.To)
		case c.To == "":
			doc.Removed[c.Name], removed = c.From, append(removed, c.Name+" "+c.From)
		default:
			doc.Changed[c.Name], changed = rpmChange{c.From, c.To}, append(changed, c.Name+" "+c.From+" → "+c.To)
		}
	}
	if o.Output == "json" {
		return writeIndented(w, doc)
	}
	_, err = io.WriteString(w, rpmSection("Changed:", changed)+rpmSection("Removed:", removed)+rpmSection("Added:", added))
	return err
}

func rpmSection(heading string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return heading + "\n  " + strings.Join(lines, "\n  ") + "\n"
}

func writeIndented(w io.Writer, document any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}
