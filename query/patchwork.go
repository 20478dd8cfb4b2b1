package query

import "slices"

// A patchwork is the partial backports of one change that a place has. Between
// them they may have all of it.
type patchwork struct {
	pieces []*event
	lacks  []Ref // the commits that none of them has
}

// add adds a partial backport, and reports whether that completes the change.
func (w *patchwork) add(e *event) (complete bool) {
	switch {
	case e.cut == nil:
		return false
	case len(w.pieces) == 0 || w.pieces[0].cut.Of != e.cut.Of:
		w.pieces, w.lacks = []*event{e}, e.omits
	default:
		w.pieces = append(w.pieces, e)
		w.lacks = slices.DeleteFunc(slices.Clone(w.lacks), func(commit Ref) bool { return !slices.Contains(e.omits, commit) })
	}
	return len(w.lacks) == 0
}

// omitted names the commits that an event is known to leave out.
func (t *tracer) omitted(e *event) (commits []Ref, err error) {
	if e.cut == nil {
		return nil, nil
	}
	for _, node := range e.cut.Omits {
		commit, err := commitRef(t.ix, node)
		if err != nil {
			return nil, err
		}
		commits = append(commits, commit)
	}
	return commits, nil
}
