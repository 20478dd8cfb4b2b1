package payload

import (
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/release"
)

// adminGatesMap is the ConfigMap admin-gates.
type adminGatesMap struct {
	Data map[string]string `json:"data"`
}

// gates returns a list that is never nil: to have read none is to know that there are none.
func (m adminGatesMap) gates() []release.AdminGate {
	gates := []release.AdminGate{}
	for _, key := range slices.Sorted(maps.Keys(m.Data)) {
		gates = append(gates, release.AdminGate{Key: key, Text: strings.Join(strings.Fields(m.Data[key]), " ")})
	}
	return gates
}
