// Package history fetches the commits of git repositories, and through [Files] the
// few trees and files that are asked for by name: from clones on disk, and from
// servers over HTTP(S) or SSH. It keeps no clone and runs no git program.
//
// The work has two halves, so that a caller can bound each by what it uses:
// [Client.Fetch] waits for the network and spools packs to disk, and
// [Update.Commits] spends the processor on reading them.
//
// Source locations, servers and packs are all untrusted. Errors are fit to be
// stored and shown: they are short, and name no temporary file and no secret.
package history

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"sync"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/ingest/internal/gitpack"
	"github.com/reldex/reldex/ingest/internal/httpclient"
)

// ErrNoClone means that a repository is not on disk, and may not be fetched.
var ErrNoClone = errors.New("no clone on disk")

// Options configure a [Client].
type Options struct {
	Rewrites []Rewrite
	Dir      string             // holds clones, as Dir/HOST/ORG/REPO[.git]
	Offline  bool               // use clones only
	HTTP     *httpclient.Client // without one, the client is offline
	TempDir  string             // for packs; the system's if empty
	OnBytes  func(n int64)      // told of the bytes received over SSH; called concurrently
	Warn     func(string)       // told of what was worked around; called concurrently
}

// Client fetches history. It is safe for concurrent use.
type Client struct {
	opts  Options
	netrc func() (netrcFile, error)
	// transport is for requests at large, and verifying for those with GitHub's token.
	transport, verifying http.RoundTripper
}

// New returns a client.
func New(opts Options) *Client {
	c := &Client{opts: opts, netrc: sync.OnceValues(loadNetrc)}
	if opts.HTTP == nil {
		c.opts.Offline = true
	} else {
		c.transport, c.verifying = opts.HTTP, opts.HTTP.Verifying()
	}
	if opts.OnBytes == nil {
		c.opts.OnBytes = func(int64) {}
	}
	if opts.Warn == nil {
		c.opts.Warn = func(string) {}
	}
	return c
}

// Request asks for a repository's default and release branches, and its pins.
type Request struct {
	Source string     // the location as a payload spells it
	Pins   []git.Hash // wanted whether or not a branch has them
	// Has reports whether the caller holds a commit with all its ancestors. It
	// is called by Fetch and by Commits. Nil stands for an empty index.
	Has   func(git.Hash) bool
	Haves []git.Hash // tips of what the caller holds, to tell a server
}

// Fetch gathers what a request lacks. It prefers a clone on disk, and turns to
// the server if there is none, or it is shallow or lacks a pin. A pin that is to
// be had nowhere is left out, and is no error. The caller closes the update.
//
// Fetch reads a pack itself only to learn which pins are still missing, after a
// server has turned some down.
func (c *Client) Fetch(ctx context.Context, req Request) (*Update, error) {
	if req.Has == nil {
		req.Has = func(git.Hash) bool { return false }
	}
	req.Pins = distinct(slices.DeleteFunc(slices.Clone(req.Pins), req.Has))
	loc, locErr := locate(req.Source, c.opts.Rewrites)
	u := &Update{has: req.Has, roots: slices.Clone(req.Pins), Trees: map[git.Hash]git.Hash{}}

	err := u.addClone(c.cloneDir(req.Source))
	switch {
	case err == nil && u.covers(req.Pins):
		return u, nil
	case locErr != nil:
		err = locErr
	case loc.dir != "":
		err = u.addClone(loc.dir)
		if errors.Is(err, ErrNoClone) {
			err = fmt.Errorf("%w at %s", err, loc.dir)
		}
	case !c.opts.Offline:
		err = c.download(ctx, loc, req, u)
	case errors.Is(err, ErrNoClone):
		err = fmt.Errorf("%w, and %w", err, httpclient.ErrOffline)
	}
	gotNothing := len(u.Branches) == 0 && len(u.clones) == 0
	useless := gotNothing || ctx.Err() != nil
	if err != nil && useless {
		u.Close()
		return nil, err
	}
	u.Shortfall = err
	return u, nil
}

// cloneDir returns where a source's clone would be in Options.Dir, or "".
func (c *Client) cloneDir(source string) string {
	name := filepath.FromSlash(release.RepoName(source))
	if c.opts.Dir == "" || !filepath.IsLocal(name) {
		return ""
	}
	return filepath.Join(c.opts.Dir, name)
}

// distinct sorts hashes in place, and drops repeats.
func distinct(hashes []git.Hash) []git.Hash {
	slices.SortFunc(hashes, gitpack.Compare)
	return slices.Compact(hashes)
}
