package index

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// maxPending is how many releases wait in memory before they are shelved.
const maxPending = 256

// Outcome is what adding a release did.
type Outcome string

// The outcomes of [Writer.AddRelease].
const (
	Added     Outcome = "added"
	Completed Outcome = "completed" // it was known in part
	Known     Outcome = "known"
)

// A draft is a stream's shelf, with the changes that wait for it.
type draft struct {
	shelved []Summary
	dropped map[int]bool // by position on the shelf
	added   []*Release
}

// draft returns the draft of a stream. The caller holds w.mu.
func (w *Writer) draft(stream Stream) (*draft, error) {
	if d := w.drafts[stream]; d != nil {
		return d, nil
	}
	d := &draft{dropped: map[int]bool{}}
	if i, known := w.next.findShelf(stream); known {
		o, err := w.outlineOf(w.next.shelves[i])
		if err != nil {
			return nil, err
		}
		d.shelved = o.releases
	}
	w.drafts[stream] = d
	return d, nil
}

func (w *Writer) outlineOf(shelf shelfEntry) (outline, error) {
	f, err := w.data.Open(shelf.file)
	if err != nil {
		return outline{}, err
	}
	defer f.Close()
	return outlineTable.Get(f, 0)
}

// AddRelease stages a release, or completes the record of it that is there. The
// caller must not modify r afterwards. To keep gaps from showing in between,
// add its history first.
func (w *Writer) AddRelease(r *Release) (Outcome, error) {
	if !r.valid() {
		return "", errors.New("add a release: it needs a version and a form")
	}
	w.staging.RLock()
	defer w.staging.RUnlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	outcome, err := w.addRelease(r)
	if err == nil && w.pending > maxPending {
		err = w.shelve()
	}
	if err != nil {
		return "", fmt.Errorf("release %s: %w", r.Version, err)
	}
	return outcome, nil
}

func (r *Release) valid() bool {
	return r.Version != "" && FormChangelog <= r.Form && r.Form <= FormImage
}

func (w *Writer) addRelease(r *Release) (Outcome, error) {
	stream := StreamOf(r.Version)
	d, err := w.draft(stream)
	if err != nil {
		return "", err
	}
	outcome := Added
	var forget []func()
	// absorb joins an old record to r, and reports whether that says it all.
	absorb := func(old *Release, drop func()) bool {
		if !sameRelease(old, r) {
			return false
		}
		r, outcome, forget = complete(old, r), Completed, append(forget, drop)
		return len(forget) == 1 && bytes.Equal(old.encode(), r.encode())
	}
	for at, summary := range d.shelved {
		if summary.Version != r.Version || d.dropped[at] {
			continue
		}
		old, err := w.shelvedRelease(stream, at)
		if err != nil {
			return "", err
		}
		if absorb(old, func() { d.dropped[at] = true }) {
			return Known, nil
		}
	}
	for _, old := range d.added {
		if absorb(old, func() { d.added = slices.DeleteFunc(d.added, func(r *Release) bool { return r == old }) }) {
			return Known, nil
		}
	}
	for _, drop := range forget {
		drop()
	}
	d.added, w.pending, w.dirty = append(d.added, r), w.pending+1, true
	return outcome, nil
}

func (w *Writer) shelvedRelease(stream Stream, at int) (*Release, error) {
	i, _ := w.next.findShelf(stream)
	f, err := w.data.Open(w.next.shelves[i].file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return readRelease(f, at)
}

// Remove stages the removal of the releases that match, and of the repositories
// that only they name. It returns them.
func (w *Writer) Remove(match func(Summary) bool) (removed []Summary, err error) {
	w.staging.RLock()
	defer w.staging.RUnlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.shelve(); err != nil {
		return nil, err
	}
	for _, shelf := range w.next.shelves {
		d, err := w.draft(shelf.stream)
		if err != nil {
			return nil, err
		}
		for at, summary := range d.shelved {
			if match(summary) {
				d.dropped[at], removed = true, append(removed, summary)
				w.dirty, w.removed = true, true
			}
		}
	}
	return removed, nil
}

// shelve rewrites the shelves that have changes waiting. The caller holds w.mu.
func (w *Writer) shelve() error {
	for _, stream := range slices.SortedFunc(maps.Keys(w.drafts), Stream.Compare) {
		if d := w.drafts[stream]; len(d.added)+len(d.dropped) > 0 {
			if err := w.reshelve(stream, d); err != nil {
				return err
			}
			delete(w.drafts, stream)
		}
	}
	w.pending = 0
	return nil
}

func (w *Writer) reshelve(stream Stream, d *draft) error {
	releases := slices.Clone(d.added)
	i, known := w.next.findShelf(stream)
	if known {
		old, err := readShelf(w.data, w.next.shelves[i].file)
		if err != nil {
			return err
		}
		for at, r := range old {
			if !d.dropped[at] {
				releases = append(releases, r)
			}
		}
	}
	var entries []shelfEntry
	if len(releases) > 0 {
		file, err := writeShelf(w.data, releases)
		if err != nil {
			return err
		}
		entries = []shelfEntry{{stream, file, len(releases)}}
	}
	end := i
	if known {
		end++
	}
	w.next.shelves = slices.Replace(w.next.shelves, i, end, entries...)
	return nil
}
