package fact

import (
	"slices"
	"strconv"
	"strings"

	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/wire"
	"github.com/reldex/reldex/index/release"
)

// adminGatesFile is the content of one payload's file of gates. Many releases have the
// same file, so it is kept by the checksum that [Release.Files] has for it.
type adminGatesFile struct {
	sum   string
	gates []release.AdminGate
}

var adminGates = factset.Declare(factset.Set[adminGatesFile]{
	ID: factset.ID{Name: "admin-gates", Version: 1, Owner: factset.OfIndex},
	Fields: func(c *wire.Codec, f *adminGatesFile) {
		wire.String(c, &f.sum)
		wire.List(c, &f.gates, func(c *wire.Codec, gate *release.AdminGate) {
			wire.String(c, &gate.Key)
			wire.String(c, &gate.Text)
		})
	},
	Key:      func(f *adminGatesFile) factset.Key { return factset.Key{Name: f.sum} },
	PerBlock: 16,
})

// adminGatesSum returns the checksum of a release's file of gates, or "" if it has none.
func adminGatesSum(r *release.Release) string {
	i := slices.IndexFunc(r.Files, func(f release.File) bool { return release.IsAdminGatesFile(f.Name) })
	if i < 0 {
		return ""
	}
	return strconv.FormatUint(r.Files[i].Sum, 16)
}

// AddAdminGates stages the gates of a release that was just read, and reports whether they are new.
func (w *Writer) AddAdminGates(r *release.Release) (isNew bool, err error) {
	if r.AdminGates == nil {
		return false, nil
	}
	changed, err := adminGates.Add(w.stage, adminGatesFile{adminGatesSum(r), r.AdminGates})
	return changed > 0, err
}

// AdminGatesOf returns the gates of a release. They are not known
// if it was read without all its files, or by a reldex that did not keep them.
func (r *Reader) AdminGatesOf(of *release.Release) (gates []release.AdminGate, areKnown bool, err error) {
	sum := adminGatesSum(of)
	if sum == "" {
		isOfOperator := func(f release.File) bool { return strings.HasPrefix(f.Name, "0000_00_cluster-version-operator_") }
		isWholePayload := of.Form == release.FormImage || slices.ContainsFunc(of.Files, isOfOperator)
		return nil, isWholePayload, nil
	}
	file, err := adminGates.Get(r.sets, factset.Key{Name: sum})
	if file == nil {
		return nil, false, err
	}
	return file.gates, true, nil
}
