package fix

import (
	"maps"
	"slices"

	"github.com/reldex/reldex/index"
)

// A tracer follows links. It remembers what it has read, for one question.
type tracer struct {
	ix      *index.Index
	changes map[index.Node]*index.Change
	reaches map[index.Node]*index.Reach
}

func newTracer(ix *index.Index) *tracer {
	return &tracer{ix, map[index.Node]*index.Change{}, map[index.Node]*index.Reach{}}
}

func (t *tracer) change(node index.Node) (*index.Change, error) {
	return remembered(t.changes, node, func(node index.Node) (*index.Change, error) {
		change, err := t.ix.Change(node)
		if err != nil {
			return nil, err
		}
		return withoutRefutedLinks(t.ix, change)
	})
}

func (t *tracer) reach(node index.Node) (*index.Reach, error) {
	return remembered(t.reaches, node, t.ix.Reach)
}

func remembered[T any](cache map[index.Node]*T, node index.Node, read func(index.Node) (*T, error)) (_ *T, err error) {
	if cache[node] == nil {
		cache[node], err = read(node)
	}
	return cache[node], err
}

// trace returns the parts that a start consists of.
//
// It climbs to the originals that the start copies, then descends to all that
// copies or reverts those. It never climbs again: a backport of two fixes has
// both, but makes neither stand for the other.
func (t *tracer) trace(start Start) (parts, error) {
	own := &Effect{Change: start.Change, Start: &start, commit: start.commit}
	if own.revertsItself() {
		return parts{{Original: own, Effects: []*Effect{own}}}, nil
	}
	return t.climb([]*Effect{own})
}

// climb goes on from the last change of a path that leads up from the start.
func (t *tracer) climb(path []*Effect) (found parts, err error) {
	top := path[len(path)-1]
	var originals, partialOriginals []*Effect // the partial ones are only some of what top is
	for i := range top.Change.Links {
		link := &top.Change.Links[i]
		onPath := slices.ContainsFunc(path, func(e *Effect) bool { return e.Change.Node == link.Of })
		if link.Revert || link.By != top.Change.Node || onPath {
			continue
		}
		up, isRelevant := top.up(link)
		if !isRelevant {
			continue
		}
		if up.Change, err = t.change(link.Of); err != nil {
			return nil, err
		}
		if up.Partial {
			partialOriginals = append(partialOriginals, up)
		} else {
			originals = append(originals, up.commitByCommit()...)
		}
	}
	if len(originals) == 0 {
		p, err := t.descend(top, slices.Concat(path, partialOriginals))
		return parts{p}, err
	}
	for _, original := range originals {
		above, err := t.climb(append(slices.Clip(path), original))
		if err != nil {
			return nil, err
		}
		found = append(found, above...)
	}
	return found, nil
}

// up returns the effect of the change that e's is a backport of.
func (e *Effect) up(link *index.Link) (up *Effect, isRelevant bool) {
	paired := len(link.Pairs) > 0
	takesSome := link.Partial && paired
	up = &Effect{Start: e.Start, Parent: e, Link: link, narrowed: e.narrowed || takesSome || len(link.Omits) > 0}
	if i := slices.IndexFunc(link.Pairs, func(p index.Pair) bool { return p.By == e.commit }); i >= 0 {
		up.commit = link.Pairs[i].Of
		return up, true
	}
	// A backport may need a commit of its own to fit an older branch. Newer ones do not lack that.
	up.Partial = link.Adds && !e.Change.Adapted
	switch {
	case e.isOneCommit():
		return up, !paired && !link.Adds // otherwise the commit that matters came from elsewhere
	case link.Partial && len(link.Pairs) == 1:
		up.commit = link.Pairs[0].Of
	case paired:
		up.notNeeded = link.Omits
	}
	return up, true
}

// commitByCommit splits an original that is a rebase into the commits that were taken from it.
func (e *Effect) commitByCommit() (split []*Effect) {
	if !e.Change.Bulk || !e.Link.Partial || len(e.Link.Pairs) == 0 || e.isOneCommit() {
		return []*Effect{e}
	}
	for _, pair := range e.Link.Pairs {
		one := *e
		one.commit = pair.Of
		split = append(split, &one)
	}
	return split
}

// descend gathers a part from some changes that are known to carry it.
func (t *tracer) descend(original *Effect, queue []*Effect) (_ *Part, err error) {
	found := map[index.Node]*Effect{}
	for _, e := range queue {
		found[e.Change.Node] = e
	}
	given := maps.Clone(found)
	keepsOld := func(old, next *Effect) bool {
		vouchedFor := given[old.Change.Node] != nil && !old.Partial
		return vouchedFor || old.strength() >= next.strength()
	}
	for ; len(queue) > 0; queue = queue[1:] {
		e := queue[0]
		for i := range e.Change.Links {
			link := &e.Change.Links[i]
			if link.Of != e.Change.Node {
				continue
			}
			by, err := t.change(link.By)
			if err != nil {
				return nil, err
			}
			next, isRelevant := e.down(link, by)
			if !isRelevant || e.isTooEarlyToCopy(link, by) {
				continue
			}
			if old := found[link.By]; old == nil || !keepsOld(old, next) {
				found[link.By], queue = next, append(queue, next)
			}
		}
	}
	return &Part{Original: original, Effects: slices.SortedFunc(maps.Values(found), inOrder)}, nil
}

// down returns the effect of a change that copies or reverts e's.
func (e *Effect) down(link *index.Link, by *index.Change) (next *Effect, isRelevant bool) {
	next = &Effect{Change: by, Start: e.Start, Parent: e, Link: link, Undoes: e.Undoes != link.Revert}
	paired := len(link.Pairs) > 0
	takesSome := link.Partial && paired
	pair := slices.IndexFunc(link.Pairs, func(p index.Pair) bool { return p.Of == e.commit })

	partial := link.Partial // whether this link alone loses something
	switch {
	case pair >= 0:
		next.commit, partial = link.Pairs[pair].By, false
	case takesSome && e.isOneCommit(), takesSome && e.Change.Bulk:
		return nil, false // it is about other commits
	case paired && e.isOneCommit() && !link.Revert:
		partial = true // it passes for the same fix, but the commit that matters is not seen in it
	case len(link.Omits) > 0 && !e.Undoes:
		partial = slices.ContainsFunc(link.Omits, func(commit index.Node) bool { return !slices.Contains(e.notNeeded, commit) })
	case !paired && !link.Revert && claims(by, e.Start.id):
		partial = false // it may fix fewer ids than e's change, but it fixes the one that was asked about
	}

	switch {
	case link.Revert && next.Undoes:
		next.Partial, next.revertsPartial = partial, e.Partial
	case link.Revert:
		next.Partial, next.restores = partial || e.revertsPartial, e
	default:
		next.Partial, next.revertsPartial, next.restores = partial || e.Partial, e.revertsPartial, e.restores
		if !partial {
			next.omittedAt = e.omittedAt
		} else if !e.Partial && !e.Undoes && len(link.Omits) > 0 {
			next.omittedAt = link
		}
	}
	return next, true
}

// claims reports whether a change says that it fixes a vulnerability, which has one id on every branch.
func claims(c *index.Change, id string) bool {
	return index.KindOfID(id).IsVulnerability() && slices.ContainsFunc(c.Mentions, func(m index.Mention) bool { return m.Fix && m.ID == id })
}
