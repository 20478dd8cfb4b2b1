package fact

import (
	"cmp"
	"strings"
	"time"
)

// presentReading is stored with each advisory and bulletin. Raise it when their parsers keep
// more of a file: a record of a lower reading then yields to one of the same date.
const presentReading = 1

// dateOfReading returns the date of a record. Reading 0 did not check it against the clock.
func dateOfReading(date time.Time, reading int) time.Time {
	if reading == 0 {
		return Believable(date)
	}
	return date
}

// asOf returns the last date on which the publisher is known to have said this.
func (a *Advisory) asOf() time.Time {
	if a.listed.After(a.Modified) {
		return a.listed
	}
	return dateOfReading(a.Modified, a.reading)
}

// isTrusted is false for a withdrawal that reading 0 inferred from an entry's absence,
// for it did so from partial copies too.
func (a *Advisory) isTrusted() bool {
	isInferred := a.Withdrawn && a.Summary == "" && len(a.Modules) == 0
	return a.reading > 0 || !isInferred
}

func preferAdvisory(a, b *Advisory) int {
	return cmp.Or(compareBools(a.isTrusted(), b.isTrusted()), a.asOf().Compare(b.asOf()), a.listed.Compare(b.listed), cmp.Compare(a.reading, b.reading))
}

// compareBools puts false before true.
func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// AddAdvisories stages advisories, and counts those that are new or later than what was held.
func (w *Writer) AddAdvisories(all ...Advisory) (changed int, err error) {
	read := make([]Advisory, len(all))
	for i, a := range all {
		a.reading = presentReading
		read[i] = a
	}
	return advisories.Add(w.stage, read...)
}

// ReplaceAdvisories stages the newest whole copy of Go's database, which is of some date. Its
// entries replace any that are no later than that, and those that it lacks are withdrawn.
func (w *Writer) ReplaceAdvisories(date time.Time, all []Advisory) (changed int, err error) {
	if changed, err = w.AddAdvisories(all...); err != nil || date.IsZero() {
		return changed, err
	}
	entries := map[string]Advisory{}
	for _, a := range all {
		entries[a.ID] = a
	}
	staged, err := advisories.AllStaged(w.stage)
	if err != nil {
		return changed, err
	}
	var corrections []Advisory
	for _, held := range staged {
		entry, isListed := entries[held.ID]
		entry.listed, entry.reading = held.listed, held.reading
		// osv.dev's copy has GitHub's entries too. Their absence from Go's own means nothing.
		isOfDatabase := held.Mirrored && strings.HasPrefix(held.ID, "GO-")
		switch {
		case isListed && advisories.Encode(&entry) != advisories.Encode(&held):
			entry.listed = date
			corrections = append(corrections, entry)
		case !isListed && isOfDatabase && !held.Withdrawn:
			corrections = append(corrections, Advisory{ID: held.ID, Withdrawn: true, listed: date})
		}
	}
	corrected, err := w.AddAdvisories(corrections...)
	return changed + corrected, err
}

// HoldsAdvisory reports whether an entry is staged as it was on some date, or later.
func (w *Writer) HoldsAdvisory(id string, date time.Time) (bool, error) {
	held, err := advisories.Staged(w.stage, advisories.Key(&Advisory{ID: id}))
	return held != nil && held.isTrusted() && held.asOf().Unix() >= date.Unix(), err
}
