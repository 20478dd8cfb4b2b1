package dag

import "slices"

// Lines are the first-parent lines behind some tips. They form a forest, in
// which each commit brought in the ancestors that its first parent lacks.
type Lines struct {
	// Line has, per commit, the position of the first tip whose line holds it, or None.
	Line []int32
	// Brought has, per commit on a line, the other commits that it brought in, in order.
	Brought [][]int32

	enter, leave []int32 // when the walk of the forest entered and left a commit
}

// Lines follows the first parents of tips. It costs the size of its result.
func (g *Graph) Lines(tips []int32) *Lines {
	size := g.Len()
	l := &Lines{
		Line: slices.Repeat([]int32{None}, int(size)), Brought: make([][]int32, size),
		enter: make([]int32, size), leave: make([]int32, size),
	}
	children := make([][]int32, size)
	var stack []int32 // a commit to enter, or the complement of one to leave
	for i, tip := range tips {
		for n := tip; n != None && l.Line[n] == None; n = g.FirstParent(n) {
			l.Line[n] = int32(i)
			if parent := g.FirstParent(n); parent != None {
				children[parent] = append(children[parent], n)
			} else {
				stack = append(stack, n)
			}
		}
	}

	reached := make([]bool, size) // the ancestors of the commit that the walk is at
	for clock := int32(1); len(stack) > 0; clock++ {
		n := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if n >= 0 {
			l.enter[n], l.Brought[n] = clock, g.reach(n, reached)
			stack = append(append(stack, ^n), children[n]...)
			continue
		}
		n = ^n
		l.leave[n], reached[n] = clock, false
		for _, brought := range l.Brought[n] {
			reached[brought] = false
		}
	}
	return l
}

// reach marks a commit and its ancestors, and returns the ancestors newly marked.
func (g *Graph) reach(from int32, reached []bool) (found []int32) {
	reached[from] = true
	for i, n := 0, from; ; i, n = i+1, found[i] {
		for parent := range g.Parents(n) {
			if !reached[parent] {
				reached[parent] = true
				found = append(found, parent)
			}
		}
		if i == len(found) {
			slices.Sort(found)
			return found
		}
	}
}

// Precedes reports whether a is on the first-parent line behind b. Both must be
// on a line.
func (l *Lines) Precedes(a, b int32) bool { return l.enter[a] < l.enter[b] && l.leave[b] < l.leave[a] }
