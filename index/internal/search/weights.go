package search

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/repofile"
)

func isFix(id string) bool { return documentKind(id[len(id)-1]) == fixDocument }

// typedWeight prefers the fixes of bugs, for whoever searches mostly has one.
func typedWeight(id string) (float64, error) {
	if isFix(id) {
		return 1, nil
	}
	return 0.55, nil
}

// PasteWeight is the weight for a pasted text, which tells of a fault in a cluster that runs
// today. So it prefers the fixes of bugs still more, and those of the years before newest.
func PasteWeight(history *repofile.Reader, newest time.Time) func(id string) (float64, error) {
	const year, halfAge, floor, otherChange = 365 * 24 * 3600, 3.7, 0.25, 0.18
	return func(id string) (float64, error) {
		age := max(0, float64(newest.Unix()-int64(binary.BigEndian.Uint32([]byte(id))))/year)
		weight := floor + (1-floor)/(1+math.Pow(age/halfAge, 4))
		if !isFix(id) {
			return weight * otherChange, nil
		}
		n, err := CommitOf(history, id)
		if err != nil {
			return 0, err
		}
		change, err := history.Change(n)
		if change == nil {
			return weight, err
		}
		return weight * weightOfFix(change), nil
	}
}

// weightOfFix prefers a fix that was backported, for that is done to the faults that users meet.
func weightOfFix(change *derive.Change) float64 {
	const notBackported, onlyTests = 0.5, 0.6
	copies := 0
	for _, link := range change.Links {
		if !link.Evidence.IsRevert() {
			copies++
		}
	}
	weight := 1 - notBackported/float64(1+copies)
	if change.Aside {
		weight *= onlyTests
	}
	return weight
}
