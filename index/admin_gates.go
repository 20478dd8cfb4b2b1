package index

import (
	"slices"
	"strconv"
	"strings"

	"github.com/reldex/reldex/index/internal/facts"
	"github.com/reldex/reldex/index/internal/wire"
	"github.com/reldex/reldex/index/release"
)

// adminGatesFile is the content of one payload's file of gates. Many releases have the
// same file, so it is kept by the checksum that [Release.Files] has for it.
type adminGatesFile struct {
	sum   string
	gates []release.AdminGate
}

var adminGates = declare(facts.Set[adminGatesFile]{
	ID: facts.ID{Name: "admin-gates", Version: 1, Owner: facts.OfIndex},
	Fields: func(c *wire.Codec, f *adminGatesFile) {
		wire.String(c, &f.sum)
		wire.List(c, &f.gates, func(c *wire.Codec, gate *release.AdminGate) {
			wire.String(c, &gate.Key)
			wire.String(c, &gate.Text)
		})
	},
	Key:      func(f *adminGatesFile) facts.Key { return facts.Key{Name: f.sum} },
	PerBlock: 16,
})

// adminGatesSum returns the checksum of a release's file of gates, or "" if it has none.
func adminGatesSum(r *Release) string {
	i := slices.IndexFunc(r.Files, func(f File) bool { return release.IsAdminGatesFile(f.Name) })
	if i < 0 {
		return ""
	}
	return strconv.FormatUint(r.Files[i].Sum, 16)
}

// addAdminGates stages the gates of a release that was just read, and reports whether they are new.
func (w *Writer) addAdminGates(r *Release) (isNew bool, err error) {
	if r.AdminGates == nil {
		return false, nil
	}
	changed, err := addFacts(w, adminGates, adminGatesFile{adminGatesSum(r), r.AdminGates})
	return changed > 0, err
}

// AdminGates returns the gates of the release at a position. They are not known
// if it was read without all its files, or by a reldex that did not keep them.
func (ix *Index) AdminGates(position int) (gates []release.AdminGate, areKnown bool, err error) {
	r, err := ix.Release(position)
	if err != nil {
		return nil, false, err
	}
	sum := adminGatesSum(r)
	if sum == "" {
		isOfOperator := func(f File) bool { return strings.HasPrefix(f.Name, "0000_00_cluster-version-operator_") }
		isWholePayload := r.Form == FormImage || slices.ContainsFunc(r.Files, isOfOperator)
		return nil, isWholePayload, nil
	}
	file, err := adminGates.Get(ix.facts, facts.Key{Name: sum})
	if file == nil {
		return nil, false, err
	}
	return file.gates, true, nil
}
