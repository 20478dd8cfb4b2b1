package history

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/gitpack"
	"github.com/reldex/reldex/ingest/internal/httpclient"
)

// download is one fetch from a server.
type download struct {
	opts   *Options
	host   string
	server server
	refs   *packp.AdvRefs
	haves  []index.Hash
	update *Update
}

// download adds what a server has to an update. The update takes on the server's
// branches as soon as it holds their commits, even if a later request fails.
func (c *Client) download(ctx context.Context, loc location, req Request, u *Update) error {
	s, err := c.newServer(loc)
	if err != nil {
		return err
	}
	defer s.close()
	d := &download{opts: &c.opts, host: loc.url.Host, server: s, update: u, haves: slices.Clone(req.Haves)}
	err = d.retry(ctx, func(ctx context.Context) (err error) {
		d.refs, err = s.advertise(ctx)
		return err
	})
	if err != nil {
		return err
	}
	heads := d.heads()
	branches := chooseBranches(heads, d.defaultBranch())
	for _, hash := range slices.Concat(u.roots, tips(branches)) {
		if !u.lacks(hash) {
			d.haves = append(d.haves, hash)
		}
	}

	// One want that a server does not like fails a whole request. Mostly it
	// likes them all; if not, the branches go first, and bring most pins along.
	anyCommit := d.refs.Capabilities.Supports(capability.AllowReachableSHA1InWant)
	wants := slices.Concat(tips(branches), req.Pins)
	if !anyCommit {
		wants = slices.Concat(tips(branches), d.advertised(req.Pins))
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
	if anyCommit && !refused {
		return nil
	}

	pins, err := d.missing(ctx, req.Pins)
	if err != nil || len(pins) == 0 {
		return err
	}
	if !anyCommit {
		return d.get(ctx, slices.Collect(maps.Values(heads))) // another branch may have them
	}
	return d.search(ctx, pins)
}

func (c *Client) newServer(loc location) (server, error) {
	if loc.url.Scheme == "ssh" {
		return &sshServer{opts: &c.opts, url: loc.url}, nil
	}
	return c.newHTTPServer(loc)
}

// search gets those pins that the server will give, halving the list around the
// others. A refusal names a commit, but git may well name an innocent one.
func (d *download) search(ctx context.Context, pins []index.Hash) error {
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
func (d *download) missing(ctx context.Context, pins []index.Hash) ([]index.Hash, error) {
	pins = d.needed(pins)
	if len(pins) == 0 {
		return nil, nil
	}
	err := d.update.readSpools(ctx)
	return d.needed(pins), err
}

// needed returns the commits that are not known to be at hand.
func (d *download) needed(hashes []index.Hash) []index.Hash {
	return slices.DeleteFunc(distinct(slices.Clone(hashes)), func(hash index.Hash) bool {
		return slices.Contains(d.haves, hash) || !d.update.lacks(hash)
	})
}

// get spools a pack with the wants, unless none of them is needed.
func (d *download) get(ctx context.Context, wants []index.Hash) error {
	wants = d.needed(wants)
	if len(wants) == 0 {
		return nil
	}
	message, err := encodeRequest(d.refs.Capabilities, wants, d.haves)
	if err != nil {
		return err
	}
	return d.retry(ctx, func(ctx context.Context) error {
		reply, err := d.server.request(ctx, message)
		if err != nil {
			return err
		}
		defer reply.Close()
		pack, err := readPack(reply, d.refs.Capabilities, d.opts.TempDir)
		if err != nil {
			return err
		}
		d.update.spools, d.haves = append(d.update.spools, pack), append(d.haves, wants...)
		return nil
	})
}

func (d *download) retry(ctx context.Context, operation func(context.Context) error) error {
	return d.opts.HTTP.Retry(ctx, func(ctx context.Context) error {
		err := operation(ctx)
		if failure, ok := errors.AsType[*httpclient.Failure](err); ok {
			return failure // without the URL that net/http puts around it
		} else if errors.Is(err, gitpack.ErrIncomplete) {
			return httpclient.CutShort(d.host)
		}
		return err
	})
}

// heads returns all of the server's branches.
func (d *download) heads() map[string]index.Hash {
	heads := map[string]index.Hash{}
	for ref, hash := range d.refs.References {
		if name, ok := strings.CutPrefix(ref, "refs/heads/"); ok && name != "" {
			heads[name] = index.Hash(hash)
		}
	}
	return heads
}

// defaultBranch returns the branch that the server's HEAD names, or "".
func (d *download) defaultBranch() string {
	for _, link := range d.refs.Capabilities.Get(capability.SymRef) {
		if name, ok := strings.CutPrefix(link, "HEAD:refs/heads/"); ok {
			return name
		}
	}
	return ""
}

// advertised returns the pins that some reference of the server points at.
func (d *download) advertised(pins []index.Hash) (found []index.Hash) {
	for _, hash := range d.refs.References {
		if _, ok := slices.BinarySearchFunc(pins, index.Hash(hash), gitpack.Compare); ok {
			found = append(found, index.Hash(hash))
		}
	}
	return found
}
