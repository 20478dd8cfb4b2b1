package history

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/gitpack"
	"github.com/reldex/reldex/ingest/internal/httpclient"
)

// OpenURL is [Client.OpenFiles] for an address that the user gave, which may have a login in it.
func (c *Client) OpenURL(address string) *Files {
	if slices.ContainsFunc(c.opts.Rewrites, func(r Rewrite) bool { return strings.HasPrefix(address, r.From) }) {
		return c.OpenFiles(address)
	}
	f := &Files{client: c, remote: location{chosen: true}}
	if f.remote.url, f.noServer = parseRemote(address); c.opts.Offline {
		f.noServer = httpclient.ErrOffline
	}
	return f
}

// Branches returns the default and release branches: the server's, or a clone's if no server may be asked.
func (f *Files) Branches(ctx context.Context) ([]git.Branch, error) {
	hasServer := f.noServer == nil && f.remote.dir == ""
	switch {
	case !hasServer && len(f.clones) > 0:
		return f.clones[len(f.clones)-1].branches, nil
	case f.remote.dir != "":
		return nil, fmt.Errorf("%w at %s", ErrNoClone, f.remote.dir)
	}
	if err := f.connect(ctx); err != nil {
		return nil, err
	}
	found, err := f.session.refs(ctx)
	return chooseBranches(found.branches, found.defaultBranch), err
}

// Path names a file of a commit, with slashes.
type Path struct {
	Commit git.Hash
	Name   string
}

// A PathReader reads files by their paths. It asks for no history, and for each tree and
// file once, so it suits a few files of a very large repository.
type PathReader struct {
	files   *Files
	objects map[git.Hash][]byte
}

// Paths returns a reader that is good until f is closed. Call [Files.Branches] first, for the commits.
func (f *Files) Paths() *PathReader {
	return &PathReader{f, map[git.Hash][]byte{}}
}

// Read returns the content of those paths that exist. It takes one request for each level of the deepest.
func (p *PathReader) Read(ctx context.Context, paths []Path) (map[Path][]byte, error) {
	for {
		found, wanted := map[Path][]byte{}, Wanted{}
		for _, path := range paths {
			if content, exists := p.resolve(path, wanted); exists {
				found[path] = content
			}
		}
		if len(wanted) == 0 {
			return found, nil
		}
		err := p.files.Read(ctx, wanted, func(object gitpack.Object, err error) error {
			p.objects[object.Name] = slices.Clone(object.Content)
			return err
		})
		if err != nil {
			return nil, err
		}
		if len(wanted) > 0 {
			return nil, fmt.Errorf("the clone or the server lacks the object %s", namesOf(wanted)[0])
		}
	}
}

// resolve follows a path as far as the objects at hand go, and adds the next one to wanted.
func (p *PathReader) resolve(path Path, wanted Wanted) (content []byte, exists bool) {
	load := func(name git.Hash, kind gitpack.Type) bool {
		if content, exists = p.objects[name]; !exists {
			wanted[name] = kind
		}
		return exists
	}
	if !load(path.Commit, gitpack.Commit) {
		return nil, false
	}
	root, hasTree := gitpack.RootTree(content)
	at := gitpack.TreeEntry{Type: gitpack.Tree, Name: root}
	for name := range strings.SplitSeq(path.Name, "/") {
		if !hasTree || !load(at.Name, gitpack.Tree) {
			return nil, false
		}
		at = entryNamed(content, name)
		hasTree = at.Type == gitpack.Tree
	}
	if at.Type != gitpack.Blob || !load(at.Name, gitpack.Blob) {
		return nil, false
	}
	return content, true
}

func entryNamed(tree []byte, name string) gitpack.TreeEntry {
	for entry, err := range gitpack.TreeEntries(tree) {
		if err == nil && string(entry.Filename) == name {
			return entry
		}
	}
	return gitpack.TreeEntry{}
}
