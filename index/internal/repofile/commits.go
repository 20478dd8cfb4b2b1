package repofile

import (
	"cmp"
	"errors"
	"slices"
	"sort"

	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
)

// A commit has a place, where it was stored when it came, and a number, which
// depends only on which commits and branches there are. New commits shift whole
// branches' numbers at once, so a few runs tell the one from the other.
type run struct{ number, place int32 } // of its first commit

func runsFields(c *wire.Codec, runs *[]run) {
	wire.List(c, runs, func(c *wire.Codec, r *run) {
		wire.Int(c, &r.number)
		wire.Int(c, &r.place)
	})
}

// runsOf returns the runs, given the place of each number.
func runsOf(places []int32) (runs []run) {
	for n, place := range places {
		if n == 0 || place != places[n-1]+1 {
			runs = append(runs, run{int32(n), place})
		}
	}
	return runs
}

// A numbering turns numbers into places and back. In the zero value they are equal.
type numbering struct{ byNumber, byPlace []run }

func newNumbering(runs []run) numbering {
	return numbering{runs, slices.SortedFunc(slices.Values(runs), func(a, b run) int { return cmp.Compare(a.place, b.place) })}
}

func (o numbering) placeOf(n int32) int32 {
	if o.byNumber == nil {
		return n
	}
	r := o.byNumber[sort.Search(len(o.byNumber), func(i int) bool { return o.byNumber[i].number > n })-1]
	return r.place + n - r.number
}

// renumber turns the distances to the parents of the commit at a place from
// places into numbers, and returns the commit's own number.
func (o numbering) renumber(place int32, commit *derive.Commit) int32 {
	if o.byPlace == nil {
		return place
	}
	numberAt := func(place int32) int32 {
		r := o.byPlace[sort.Search(len(o.byPlace), func(i int) bool { return o.byPlace[i].place > place })-1]
		return r.number + place - r.place
	}
	n := numberAt(place)
	for i, back := range commit.Backs {
		commit.Backs[i] = n - numberAt(place-back)
	}
	return n
}

// Cursor reads commits, quickest if they lie near each other. It is not safe for
// concurrent use.
type Cursor struct {
	r     *Reader
	files []*store.Cursor[derive.Commit]
}

// Cursor returns a new cursor.
func (r *Reader) Cursor() *Cursor {
	return &Cursor{r, make([]*store.Cursor[derive.Commit], len(r.files))}
}

// Commit reads a commit.
func (c *Cursor) Commit(n int32) (derive.Commit, error) {
	order, err := c.r.numbering()
	if err != nil {
		return derive.Commit{}, err
	}
	place := order.placeOf(n)
	file, at := 0, int(place)
	for at >= c.r.Files[file].Commits {
		file, at = file+1, at-c.r.Files[file].Commits
	}
	if c.files[file] == nil {
		f, err := c.r.files[file]()
		if err != nil {
			return derive.Commit{}, err
		}
		c.files[file] = commitsTable.Cursor(f)
	}
	commit, err := c.files[file].Get(at)
	if err == nil {
		order.renumber(place, &commit)
	}
	return commit, err
}

// Commit reads one commit.
func (r *Reader) Commit(n int32) (derive.Commit, error) {
	return r.Cursor().Commit(n)
}

// Commits reads every commit, by number.
func (r *Reader) Commits() ([]derive.Commit, error) {
	stored, err := r.stored()
	if err != nil || !r.Renumbered {
		return stored, err
	}
	order, err := r.numbering()
	if err != nil {
		return nil, err
	}
	commits := make([]derive.Commit, len(stored))
	for place, commit := range stored {
		n := order.renumber(int32(place), &commit)
		commits[n] = commit
	}
	return commits, nil
}

// stored reads every commit, by place. It reads nothing that is derived.
func (r *Reader) stored() (all []derive.Commit, err error) {
	for i, open := range r.files {
		commits, err := commitsTable.ReadAll(open)
		if err != nil {
			return nil, err
		}
		if len(commits) != r.Files[i].Commits {
			return nil, &store.Damage{Path: r.Files[i].Name, Cause: errors.New("it has another number of commits than was written")}
		}
		all = append(all, commits...)
	}
	return all, nil
}
