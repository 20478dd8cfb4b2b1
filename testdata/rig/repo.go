package rig

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// Repo is a bare git repository on disk, written without git. Its clock moves
// on by an hour with each commit, so the same calls give the same hashes. Its
// methods panic if the disk fails.
type Repo struct {
	Dir   string
	Clock time.Time
	store *filesystem.Storage
	tree  string // of the commits to come
}

// NewRepo creates a repository whose default branch is main.
func NewRepo(dir string) *Repo {
	check(os.MkdirAll(filepath.Join(dir, "refs", "heads"), 0o755))
	r := &Repo{Dir: dir, Clock: time.Date(2025, 1, 6, 9, 0, 0, 0, time.UTC)}
	r.store = filesystem.NewStorage(osfs.New(dir), cache.NewObjectLRUDefault())
	check(r.store.SetReference(plumbing.NewSymbolicReference(plumbing.HEAD, "refs/heads/main")))
	r.tree = r.write(plumbing.TreeObject, "")
	return r
}

// SetFiles gives the commits that follow these files, by path, and no others.
func (r *Repo) SetFiles(files map[string]string) { r.tree = r.writeTree(files) }

func (r *Repo) writeTree(files map[string]string) string {
	// git sorts a directory as if its name ended in a slash.
	entries, directories := map[string]string{}, map[string]map[string]string{}
	entry := func(mode, filename, hash string) string {
		name := plumbing.NewHash(hash)
		return mode + " " + filename + "\x00" + string(name[:])
	}
	for path, content := range files {
		first, rest, nested := strings.Cut(path, "/")
		if !nested {
			entries[path] = entry("100644", path, r.write(plumbing.BlobObject, content))
			continue
		}
		if directories[first] == nil {
			directories[first] = map[string]string{}
		}
		directories[first][rest] = content
	}
	for filename, files := range directories {
		entries[filename+"/"] = entry("40000", filename, r.writeTree(files))
	}
	var tree strings.Builder
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		tree.WriteString(entries[key])
	}
	return r.write(plumbing.TreeObject, tree.String())
}

// Object describes a commit. Zero times are taken from the clock.
type Object struct {
	Parents             []string
	Author              string
	Authored, Committed time.Time
	Encoding            string
	Message             string
}

// Write stores a commit on no branch, and returns its hash.
func (r *Repo) Write(c Object) string {
	r.Clock = r.Clock.Add(time.Hour)
	if c.Authored.IsZero() {
		c.Authored = r.Clock
	}
	if c.Committed.IsZero() {
		c.Committed = r.Clock
	}
	if c.Author == "" {
		c.Author = "developer <developer@example.com>"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "tree %s\n", r.tree)
	for _, parent := range c.Parents {
		fmt.Fprintf(&text, "parent %s\n", parent)
	}
	fmt.Fprintf(&text, "author %s %d +0000\ncommitter %[1]s %[3]d +0000\n", c.Author, c.Authored.Unix(), c.Committed.Unix())
	if c.Encoding != "" {
		fmt.Fprintf(&text, "encoding %s\n", c.Encoding)
	}
	return r.write(plumbing.CommitObject, text.String()+"\n"+c.Message)
}

// Commit adds a commit to a branch, which it creates if need be.
func (r *Repo) Commit(branch, message string) string {
	return r.Set(branch, r.Write(Object{Parents: strings.Fields(r.Tip(branch)), Message: message + "\n"}))
}

// Merge adds a pull request from head, such as "fork/topic", to a branch as
// GitHub would. With no commits given, it brings in one that has its title.
func (r *Repo) Merge(branch string, pr int, head, title string, commits ...Object) string {
	if len(commits) == 0 {
		commits = []Object{{Message: title + "\n"}}
	}
	base := r.Tip(branch)
	tip := base
	for _, c := range commits {
		c.Parents = []string{tip}
		tip = r.Write(c)
	}
	message := fmt.Sprintf("Merge pull request #%d from %s\n\n%s", pr, head, title)
	return r.Set(branch, r.Write(Object{Parents: []string{base, tip}, Message: message}))
}

// Tip returns the commit of a branch, or "" if there is no such branch.
func (r *Repo) Tip(branch string) string {
	ref, err := r.store.Reference(plumbing.NewBranchReferenceName(branch))
	if err != nil {
		return ""
	}
	return ref.Hash().String()
}

// Set points a branch at a commit, which it returns.
func (r *Repo) Set(branch, commit string) string {
	check(r.store.SetReference(plumbing.NewHashReference(plumbing.NewBranchReferenceName(branch), plumbing.NewHash(commit))))
	return commit
}

func (r *Repo) write(kind plumbing.ObjectType, content string) string {
	object := &plumbing.MemoryObject{}
	object.SetType(kind)
	_, err := io.WriteString(object, content)
	check(err)
	hash, err := r.store.SetEncodedObject(object)
	check(err)
	return hash.String()
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
