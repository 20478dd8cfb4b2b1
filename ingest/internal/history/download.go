package history

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/reldex/reldex/index/git"
)

// download is one fetch of history from a server.
type download struct {
	*session
	haves  []git.Hash
	update *Update
}

// download adds what a server has to an update. The update takes on the server's
// branches as soon as it holds their commits, even if a later request fails.
func (c *Client) download(ctx context.Context, loc location, req Request, u *Update) error {
	s, err := c.connect(ctx, loc)
	if err != nil {
		return err
	}
	defer s.server.close()
	d := &download{session: s, update: u, haves: slices.Clone(req.Haves)}
	refs, err := s.refs(ctx)
	if err != nil {
		return err
	}
	branches := chooseBranches(refs.branches, refs.defaultBranch)
	for _, hash := range slices.Concat(u.roots, tips(branches)) {
		if !u.lacks(hash) {
			d.haves = append(d.haves, hash)
		}
	}

	// One want that a server does not like fails a whole request. Mostly it
	// likes them all; if not, the branches go first, and bring most pins along.
	wants := tips(branches)
	for _, pin := range req.Pins {
		if s.givesAny() || refs.listed[pin] {
			wants = append(wants, pin)
		}
	}
	err = d.get(ctx, wants)
	refused := errors.Is(err, errRefused)
	if refused && len(req.Pins) > 0 {
		err = d.get(ctx, tips(branches))
	}
	if err != nil {
		return err
	}
	u.setBranches(branches)
	c.opts.HTTP.Served(loc.url) // even if no pack was needed
	if s.givesAny() && !refused {
		return nil
	}

	pins, err := d.missing(ctx, req.Pins)
	if err != nil || len(pins) == 0 {
		return err
	}
	if !s.givesAny() {
		return d.get(ctx, slices.Collect(maps.Values(refs.branches))) // another branch may have them
	}
	return d.search(ctx, pins)
}

// search gets those pins that the server will give, halving the list around the
// others. A refusal names a commit, but git may well name an innocent one.
func (d *download) search(ctx context.Context, pins []git.Hash) error {
	pins, err := d.missing(ctx, pins)
	if err != nil {
		return err
	}
	if err := d.get(ctx, pins); !errors.Is(err, errRefused) {
		return err
	}
	if len(pins) == 1 {
		return nil
	}
	if err := d.search(ctx, pins[:len(pins)/2]); err != nil {
		return err
	}
	return d.search(ctx, pins[len(pins)/2:])
}

// missing returns the pins that are in none of the packs so far.
func (d *download) missing(ctx context.Context, pins []git.Hash) ([]git.Hash, error) {
	pins = d.needed(pins)
	if len(pins) == 0 {
		return nil, nil
	}
	err := d.update.readSpools(ctx)
	return d.needed(pins), err
}

// needed returns the commits that are not known to be at hand.
func (d *download) needed(hashes []git.Hash) []git.Hash {
	return slices.DeleteFunc(distinct(slices.Clone(hashes)), func(hash git.Hash) bool {
		return slices.Contains(d.haves, hash) || !d.update.lacks(hash)
	})
}

// get spools a pack with the wants, unless none of them is needed.
func (d *download) get(ctx context.Context, wants []git.Hash) error {
	wants = d.needed(wants)
	if len(wants) == 0 {
		return nil
	}
	pack, err := d.pack(ctx, packRequest{wants: wants, haves: d.haves})
	if err != nil {
		return err
	}
	d.update.spools, d.haves = append(d.update.spools, pack), append(d.haves, wants...)
	return nil
}
