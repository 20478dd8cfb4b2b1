package index

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/streamfile"
	"github.com/reldex/reldex/index/release"
)

// maxPending is how many releases wait in memory before their streams are written.
const maxPending = 256

// A streamEdit is the changes that wait for a stream's file.
type streamEdit struct {
	stored  []Summary
	dropped map[int]bool // by place in stored
	added   []*Release
}

// edit returns the edit of a stream. The caller holds w.mu.
func (w *Writer) edit(stream release.Stream) (*streamEdit, error) {
	if e := w.edits[stream]; e != nil {
		return e, nil
	}
	contents, err := readStream(w, stream, (*streamfile.Reader).Contents)
	if err != nil {
		return nil, err
	}
	w.edits[stream] = &streamEdit{stored: contents.Releases, dropped: map[int]bool{}}
	return w.edits[stream], nil
}

// readStream reads from a stream's staged files. If it has none, the result is zero.
func readStream[T any](w *Writer, stream release.Stream, read func(*streamfile.Reader) (T, error)) (result T, err error) {
	i, known := w.next.findStream(stream)
	if !known {
		return result, nil
	}
	files := &store.Files{Dir: w.data}
	defer files.Close()
	return read(streamfile.Open(files, w.next.streams[i]))
}

// contents joins the contents of the staged streams. After an error they are empty.
func (w *Writer) contents() (*streamfile.Contents, error) {
	var all streamfile.Contents
	for _, entry := range w.next.streams {
		next, err := readStream(w, entry.Stream, (*streamfile.Reader).Contents)
		if err != nil {
			return new(streamfile.Contents), err
		}
		all.Append(next)
	}
	return &all, nil
}

// AddRelease stages a release, or completes the record of it that is there. If
// that record is of the same form and contradicts r, r replaces it. The caller must
// not modify r afterwards. To keep gaps from showing in between, add its history first.
func (w *Writer) AddRelease(r *Release) (release.Outcome, error) {
	hasNewGates, err := w.AddAdminGates(r)
	if err != nil {
		return "", err
	}
	outcome, err := w.addRelease(r, streamfile.Complete)
	if outcome == release.Known && hasNewGates {
		outcome = release.Completed
	}
	return outcome, err
}

// A joinRule makes one record of two of the same release.
type joinRule func(old, added *Release) *Release

// keepOld is for a record that is known to be the earlier reading of the two.
func keepOld(old, added *Release) *Release {
	if streamfile.Contradicts(old, added) {
		return old
	}
	return streamfile.Complete(old, added)
}

func (w *Writer) addRelease(r *Release, join joinRule) (release.Outcome, error) {
	if !streamfile.Valid(r) {
		return "", errors.New("add a release: it needs a version and a form")
	}
	w.staging.RLock()
	defer w.staging.RUnlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	outcome, err := w.stageRelease(r, join)
	if err == nil && w.pending > maxPending {
		err = w.writeStreams()
	}
	if err != nil {
		return "", fmt.Errorf("release %s: %w", r.Version, err)
	}
	return outcome, nil
}

func (w *Writer) stageRelease(r *Release, join joinRule) (release.Outcome, error) {
	e, err := w.edit(release.StreamOf(r.Version))
	if err != nil {
		return "", err
	}
	namesakes, err := w.namesakes(e, r.Version)
	if err != nil {
		return "", err
	}
	var joined []namesake
	for _, old := range namesakes {
		if !streamfile.SameRelease(old.Release, r) {
			continue
		}
		r = join(old.Release, r)
		if len(joined) == 0 && bytes.Equal(streamfile.Encode(old.Release), streamfile.Encode(r)) {
			return release.Known, nil
		}
		joined = append(joined, old)
	}
	for _, old := range joined {
		old.drop()
	}
	e.added, w.pending, w.dirty = append(e.added, r), w.pending+1, true
	if len(joined) > 0 {
		return release.Completed, nil
	}
	return release.Added, nil
}

// A namesake is a staged record with some version, and the way to take it out.
type namesake struct {
	*Release
	drop func()
}

func (w *Writer) namesakes(e *streamEdit, version string) (found []namesake, err error) {
	for at, summary := range e.stored {
		if summary.Version != version || e.dropped[at] {
			continue
		}
		old, err := readStream(w, release.StreamOf(version), func(r *streamfile.Reader) (*Release, error) { return r.Release(at) })
		if err != nil {
			return nil, err
		}
		found = append(found, namesake{old, func() { e.dropped[at] = true }})
	}
	for _, old := range e.added {
		if old.Version == version {
			found = append(found, namesake{old, func() { e.added = slices.DeleteFunc(e.added, func(r *Release) bool { return r == old }) }})
		}
	}
	return found, nil
}

// Remove stages the removal of the releases that match, of the repositories that
// only they name, and of the facts that belong to either. It returns the releases.
func (w *Writer) Remove(match func(Summary) bool) (removed []Summary, err error) {
	w.staging.RLock()
	defer w.staging.RUnlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.writeStreams(); err != nil {
		return nil, err
	}
	for _, entry := range w.next.streams {
		e, err := w.edit(entry.Stream)
		if err != nil {
			return nil, err
		}
		for at, summary := range e.stored {
			if match(summary) {
				e.dropped[at], removed = true, append(removed, summary)
				w.dirty, w.removed = true, append(w.removed, summary.Version)
			}
		}
	}
	return removed, nil
}

// writeStreams writes the streams that have changes waiting. The caller holds w.mu.
func (w *Writer) writeStreams() error {
	for _, stream := range slices.SortedFunc(maps.Keys(w.edits), release.Stream.Compare) {
		if e := w.edits[stream]; len(e.added)+len(e.dropped) == 0 {
			continue
		}
		releases, err := w.releasesOf(stream)
		if err == nil {
			err = w.writeStream(stream, releases)
		}
		if err != nil {
			return err
		}
	}
	w.pending = 0
	return nil
}

// releasesOf returns a stream's releases, with the changes that wait for it.
func (w *Writer) releasesOf(stream release.Stream) (releases []*Release, err error) {
	stored, err := readStream(w, stream, (*streamfile.Reader).All)
	e := cmp.Or(w.edits[stream], new(streamEdit))
	for at, r := range stored {
		if !e.dropped[at] {
			releases = append(releases, r)
		}
	}
	return append(releases, e.added...), err
}

func (w *Writer) writeStream(stream release.Stream, releases []*Release) (err error) {
	var entry streamfile.Entry
	if len(releases) > 0 {
		if entry, err = streamfile.Write(w.data, stream, releases); err != nil {
			return err
		}
	}
	at, known := w.next.findStream(stream)
	w.next.streams = withEntry(w.next.streams, at, known, entry, len(releases) == 0)
	delete(w.edits, stream)
	return nil
}
