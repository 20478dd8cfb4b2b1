package fix

import (
	"slices"
	"time"

	"github.com/reldex/reldex/index"
)

// Some links rest on no commit, but on a common id or on common words. Time can refute
// those. That is checked here, as they are read, so it holds for an index of any age.

// reviewTime is how long a fix may wait in review on one branch, while its copy is merged on another.
const reviewTime = 30 * 24 * time.Hour

// withoutRefutedLinks drops the links that make a change the backport of a later one only
// because both name one bug. Say #10 adds logging for OCPBUGS-1 to release-4.1, and a month
// later #20 fixes OCPBUGS-1 on main: #10 is no backport of #20.
func withoutRefutedLinks(ix *index.Index, c *index.Change) (*index.Change, error) {
	if c == nil || !slices.ContainsFunc(c.Links, func(l index.Link) bool { return l.ByID }) {
		return c, nil
	}
	checked := *c
	checked.Links = nil
	for _, link := range c.Links {
		if link.ByID {
			backport, err := ix.Change(link.By)
			if err != nil {
				return nil, err
			}
			original, err := ix.Change(link.Of)
			if err != nil {
				return nil, err
			}
			if backport.Merged.Before(original.Merged) {
				continue
			}
		}
		checked.Links = append(checked.Links, link)
	}
	return &checked, nil
}

// isTooEarlyToCopy reports whether a change that only has the words of e's was merged long
// before it, and before every change that led to it. Such a change cannot stand for a fix that
// nobody had written yet. The other way round it can: the later one may repeat the earlier.
func (e *Effect) isTooEarlyToCopy(link *index.Link, by *index.Change) bool {
	if !link.ByWords {
		return false
	}
	for ; e != nil; e = e.Parent {
		if e.Change.Merged.Sub(by.Merged) <= reviewTime {
			return false
		}
	}
	return true
}

// RestsOnGuess reports whether a link that no commit vouches for lies between the change and its start.
func (e *Effect) RestsOnGuess() bool {
	for ; e.Link != nil; e = e.Parent {
		if e.Link.ByID || e.Link.ByWords {
			return true
		}
	}
	return false
}

// precedesOriginal reports whether, of the two changes of e's link, the supposed backport was merged first.
func (e *Effect) precedesOriginal() bool {
	backport, original := e.Change, e.Parent.Change
	if e.Link.Of == e.Change.Node {
		backport, original = original, backport
	}
	return backport.Merged.Before(original.Merged)
}
