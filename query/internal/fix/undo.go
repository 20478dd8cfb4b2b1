package fix

import "github.com/reldex/reldex/index"

// UndoneBy finds the fixes that a change may take away, the earliest first: what
// it or its originals revert, and so on down a chain of reverts. Of a rebase, each
// reverted commit is a fix of its own.
func (e Engine) UndoneBy(change *index.Change) (fixes []*Fix, err error) {
	t := newTracer(e.ix)
	targets, err := t.targets(change, nil, map[index.Node]bool{})
	if err != nil {
		return nil, err
	}
	for _, target := range targets {
		f := &Fix{Engine: e, Starts: []Start{target}}
		if err := f.assemble(t); err != nil {
			return nil, err
		}
		fixes = append(fixes, f)
	}
	return fixes, nil
}

func (t *tracer) targets(change *index.Change, found []Start, seen map[index.Node]bool) ([]Start, error) {
	if seen[change.Node] {
		return found, nil
	}
	seen[change.Node] = true
	for _, link := range change.Links {
		if link.By != change.Node {
			continue
		}
		target, err := t.change(link.Of)
		if err != nil {
			return nil, err
		}
		if found, err = t.targets(target, found, seen); err != nil {
			return nil, err
		}
		switch {
		case !link.Revert:
		case link.Partial && len(link.Pairs) > 0 && target.Bulk:
			for _, pair := range link.Pairs {
				found = append(found, Start{Change: target, commit: pair.Of})
			}
		default:
			found = append(found, Start{Change: target})
		}
	}
	return found, nil
}

// RevertIn returns the change by which a release lacks another that it has by
// ancestry, or nil.
func RevertIn(ix *index.Index, node index.Node, release int) (*index.Change, error) {
	t := newTracer(ix)
	change, err := t.change(node)
	if change == nil || len(change.Links) == 0 {
		return nil, err
	}
	f := &Fix{Starts: []Start{{Change: change}}}
	if err := f.assemble(t); err != nil {
		return nil, err
	}
	for _, p := range f.Parts {
		if s := p.In(release); s.Status == Reverted {
			return s.Last.Change, nil
		}
	}
	return nil, nil
}

// Restores returns the revert that the effect's change lifts, or nil.
func (e *Effect) Restores() *Effect { return e.restores }
