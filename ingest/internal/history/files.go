package history

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/gitpack"
	"github.com/reldex/reldex/ingest/internal/httpclient"
)

const (
	// maxWants keeps a request to half a megabyte.
	maxWants = 10_000
	// maxRefusals bounds the search for the objects that a server will not give. It
	// is enough to find a few among thousands.
	maxRefusals = 64
)

var (
	errNoFilter  = errors.New("the server cannot send single files: it needs uploadpack.allowFilter")
	errNotListed = errors.New("the server cannot send single files: it needs protocol 2, or uploadpack.allowAnySHA1InWant")
)

// ErrNoFiles reports a server that has the means to send single files, and will not.
var ErrNoFiles = errors.New("the server refuses to send trees and files")

// Files reads single objects of one repository by their names: from its clones,
// and what those lack from its server. It is not safe for concurrent use.
type Files struct {
	client   *Client
	clones   []*clone
	remote   location
	noServer error    // why the server is not asked, if it is not
	session  *session // nil until the server is needed
	refusals int
	// needsHistory is set once the server has sent nothing for commits without their history.
	needsHistory bool
}

// OpenFiles prepares to read from a payload's source location, and connects to
// nothing yet. The caller closes the result.
func (c *Client) OpenFiles(source string) *Files {
	f := &Files{client: c}
	f.remote, f.noServer = locate(source, c.opts.Rewrites)
	for _, dir := range []string{c.cloneDir(source), f.remote.dir} {
		if clone, err := openClone(dir); err == nil { // Fetch tells what is wrong with a clone
			f.clones = append(f.clones, clone)
		}
	}
	if f.noServer == nil && c.opts.Offline {
		f.noServer = httpclient.ErrOffline
	}
	return f
}

// Close ends the session with the server, and closes the clones.
func (f *Files) Close() {
	if f.session != nil {
		f.session.server.close()
	}
	for _, c := range f.clones {
		c.objects.Close()
	}
}

// A Wanted is some objects, by name, with the type that each must have.
type Wanted = map[git.Hash]gitpack.Type

// A Visit takes an object, or the reason why the one with that name cannot be read.
type Visit = func(gitpack.Object, error) error

// Read hands the wanted objects to visit, and deletes each from wanted. Those that
// are left when it returns nil are to be had nowhere. A commit is first asked for without its history.
func (f *Files) Read(ctx context.Context, wanted Wanted, visit Visit) error {
	for _, c := range f.clones {
		for _, name := range namesOf(wanted) {
			object, err := c.objects.Read(wanted[name], name)
			if errors.Is(err, gitpack.ErrNotFound) {
				continue
			}
			if err != nil && !errors.Is(err, gitpack.ErrTooLarge) {
				return c.blame(err)
			}
			object.Name = name
			delete(wanted, name)
			if err := cmp.Or(context.Cause(ctx), visit(object, err)); err != nil {
				return err
			}
		}
	}
	cloneIsAll := len(f.clones) > 0 && f.noServer != nil
	if len(wanted) == 0 || cloneIsAll || f.remote.dir != "" {
		return nil
	}
	if err := f.connect(ctx); err != nil {
		return err
	}
	return f.download(ctx, wanted, visit)
}

// ReadAll is [Files.Read] for trees and files that are of use only together. If a server
// withholds any, it gives [ErrNoFiles] at once, and does not search for the others.
func (f *Files) ReadAll(ctx context.Context, wanted Wanted, visit Visit) error {
	f.refusals = maxRefusals
	err := f.Read(ctx, wanted, visit)
	if askedServer := f.session != nil; err == nil && askedServer && len(wanted) > 0 {
		return ErrNoFiles
	}
	return err
}

func namesOf(wanted Wanted) []git.Hash {
	return slices.SortedFunc(maps.Keys(wanted), gitpack.Compare)
}

func (f *Files) connect(ctx context.Context) (err error) {
	if f.noServer != nil {
		return f.noServer
	}
	if f.session == nil {
		if f.session, err = f.client.connect(ctx, f.remote); err != nil {
			return err
		}
	}
	switch {
	case !f.session.canFilter():
		return errNoFilter // with each tree, it would send every file below
	case !f.session.givesAny():
		return errNotListed
	}
	return nil
}

// download asks until the server has nothing more to give. git may leave out a
// wanted tree that also lies in another wanted tree, and sends it when asked again.
func (f *Files) download(ctx context.Context, wanted Wanted, visit Visit) error {
	refused := map[git.Hash]bool{}
	// search halves a request around the objects that spoil it.
	var search func(names []git.Hash) error
	search = func(names []git.Hash) error {
		err := f.get(ctx, names, wanted, visit)
		tooLarge := errors.Is(err, gitpack.ErrTooLarge)
		if !tooLarge && !errors.Is(err, errRefused) {
			return err
		}
		f.refusals++
		switch {
		case f.refusals > maxRefusals && tooLarge:
			return err
		case f.refusals > maxRefusals:
			return ErrNoFiles
		case len(names) > 1:
			if err := search(names[:len(names)/2]); err != nil {
				return err
			}
			return search(names[len(names)/2:])
		case tooLarge:
			delete(wanted, names[0])
			return visit(gitpack.Object{Name: names[0]}, err)
		}
		refused[names[0]] = true
		return nil
	}
	for {
		before := len(wanted)
		for names := range slices.Chunk(slices.DeleteFunc(namesOf(wanted), func(name git.Hash) bool { return refused[name] }), maxWants) {
			if err := search(names); err != nil {
				return err
			}
		}
		if len(wanted) == before {
			return nil
		}
	}
}

func (f *Files) get(ctx context.Context, names []git.Hash, wanted Wanted, visit Visit) error {
	request, before := packRequest{wants: names, skipHistory: wanted[names[0]] == gitpack.Commit && !f.needsHistory}, len(wanted)
	err := f.scan(ctx, request, wanted, visit)
	if err == nil && request.skipHistory && len(wanted) == before { // as from a pack hook that knows no shallow fetch
		f.needsHistory = true
		return f.get(ctx, names, wanted, visit)
	}
	return err
}

func (f *Files) scan(ctx context.Context, request packRequest, wanted Wanted, visit Visit) error {
	pack, err := f.session.pack(ctx, request)
	if err != nil {
		return err
	}
	defer pack.Close()
	return pack.Scan(ctx, func(object gitpack.Object) error {
		if wanted[object.Name] != object.Type {
			return nil
		}
		delete(wanted, object.Name)
		return visit(object, nil)
	}, gitpack.Commit, gitpack.Tree, gitpack.Blob)
}
