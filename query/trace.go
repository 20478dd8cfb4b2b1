package query

import (
	"cmp"
	"maps"
	"slices"

	"github.com/reldex/reldex/index"
)

// A part is one piece of a fix, with every change that brings it to a branch or
// takes it away again.
type part struct {
	root   *event   // the original
	events []*event // in the order in which any one release has them
}

// A tracer follows links. It remembers what it has read, for one question.
type tracer struct {
	ix      *index.Index
	changes map[index.Node]*index.Change
	reaches map[index.Node]*index.Reach
}

func newTracer(ix *index.Index) *tracer {
	return &tracer{ix, map[index.Node]*index.Change{}, map[index.Node]*index.Reach{}}
}

func remembered[T any](cache map[index.Node]*T, node index.Node, read func(index.Node) (*T, error)) (v *T, err error) {
	if v = cache[node]; v == nil {
		if v, err = read(node); err == nil {
			cache[node] = v
		}
	}
	return v, err
}

func (t *tracer) change(node index.Node) (*index.Change, error) {
	return remembered(t.changes, node, t.ix.Change)
}

func (t *tracer) reach(node index.Node) (*index.Reach, error) {
	return remembered(t.reaches, node, t.ix.Reach)
}

// trace returns the parts that a change, or one commit of it, consists of.
//
// It climbs to the originals that the change carries, then descends to all that
// carries or undoes those. It never climbs again: a backport of two fixes has
// both, but makes neither stand for the other.
func (t *tracer) trace(seed *index.Change, focus index.Node) ([]*part, error) {
	start := &event{change: seed, focus: focus}
	if start.void() {
		return []*part{{start, []*event{start}}}, nil
	}
	return t.climb([]*event{start})
}

// climb goes on from the last change of a path up from the seed.
func (t *tracer) climb(path []*event) (parts []*part, err error) {
	top := path[len(path)-1]
	var originals, lesser []*event
	for i := range top.change.Links {
		link := &top.change.Links[i]
		if link.Revert || link.By != top.change.Node || slices.ContainsFunc(path, func(e *event) bool { return e.change.Node == link.Of }) {
			continue
		}
		up := &event{link: link, parent: top, narrowed: top.narrowed || len(link.Omits) > 0 || link.Partial && len(link.Pairs) > 0}
		switch pair := slices.IndexFunc(link.Pairs, func(p index.Pair) bool { return p.By == top.focus }); {
		case pair >= 0:
			up.focus = link.Pairs[pair].Of
		case top.focused() && (len(link.Pairs) > 0 || link.Adds):
			continue // the commit that matters came from elsewhere
		default:
			if up.partial = link.Adds; link.Partial && len(link.Pairs) == 1 {
				up.focus = link.Pairs[0].Of
			} else if len(link.Pairs) > 0 {
				up.spared = link.Omits
			}
		}
		if up.change, err = t.change(link.Of); err != nil {
			return nil, err
		}
		switch {
		case up.partial:
			lesser = append(lesser, up)
		case up.change.Bulk && link.Partial && len(link.Pairs) > 1 && !up.focused():
			for _, pair := range link.Pairs { // of a rebase, only the commits that were taken matter
				one := *up
				one.focus = pair.Of
				originals = append(originals, &one)
			}
		default:
			originals = append(originals, up)
		}
	}
	if len(originals) == 0 {
		// What the change has beyond the lesser ones, they cannot vouch for.
		p, err := t.descend(top, slices.Concat(path, lesser))
		return []*part{p}, err
	}
	for _, original := range originals {
		found, err := t.climb(append(slices.Clip(path), original))
		if err != nil {
			return nil, err
		}
		parts = append(parts, found...)
	}
	return parts, nil
}

// descend gathers a part from some changes that are known to carry it.
func (t *tracer) descend(root *event, queue []*event) (*part, error) {
	found := map[index.Node]*event{}
	for _, e := range queue {
		found[e.change.Node] = e
	}
	starts := maps.Clone(found)
	for ; len(queue) > 0; queue = queue[1:] {
		e := queue[0]
		for i := range e.change.Links {
			link := &e.change.Links[i]
			if link.Of != e.change.Node {
				continue
			}
			next, bears := e.follow(link)
			if old := found[link.By]; !bears || old != nil && (old.strength() >= next.strength() || starts[link.By] != nil && !old.partial) {
				continue
			}
			var err error
			if next.change, err = t.change(link.By); err != nil {
				return nil, err
			}
			found[link.By], queue = next, append(queue, next)
		}
	}
	return &part{root, slices.SortedFunc(maps.Values(found), compareEvents)}, nil
}

// locate finds the releases that have each of the parts' changes.
func (t *tracer) locate(parts []*part) (err error) {
	for _, p := range parts {
		for _, e := range p.events {
			if e.reach, err = t.reach(e.change.Node); err != nil {
				return err
			}
			if e.omits, err = t.omitted(e); err != nil {
				return err
			}
		}
	}
	return nil
}

// located is trace and then locate, for the change at a node or one commit of it.
func (t *tracer) located(node, focus index.Node) (fix, error) {
	change, err := t.change(node)
	if change == nil {
		return nil, err
	}
	parts, err := t.trace(change, focus)
	if err = cmp.Or(err, t.locate(parts)); err != nil {
		return nil, err
	}
	return parts, nil
}

// revertedIn returns the change by which a release lacks another that it has
// by ancestry, if there is one.
func (t *tracer) revertedIn(node index.Node, release int) (*Ref, error) {
	if change, err := t.change(node); change == nil || len(change.Links) == 0 {
		return nil, err
	}
	parts, err := t.located(node, index.Node{})
	for _, p := range parts {
		if status, last := p.at(inRelease(release)); status == Reverted {
			ref := refOf(last.change)
			return &ref, nil
		}
	}
	return nil, err
}
