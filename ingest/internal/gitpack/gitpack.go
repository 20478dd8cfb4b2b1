// Package gitpack reads git's objects from where git keeps them: a [Spool] is a
// pack that a server has sent, and a [Store] is a clone's objects directory.
//
// Both are untrusted. Every object is named by hashing its content, and the
// limits below bound what either can make a reader store or compute.
package gitpack

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"hash"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/reldex/reldex/index/git"
)

// Each limit is several times what Kubernetes, the largest repository in a release, needs.
const (
	MaxPackBytes   = 8 << 30    // one pack, on disk
	MaxPackObjects = 10_000_000 // in one pack
	MaxObjectBytes = 16 << 20   // one object that is read, unpacked
	MaxDeltaDepth  = 4095       // git writes no longer chain

	// A pack may unpack to MaxExpansion times its size, plus FreeBytes.
	MaxExpansion = 64
	FreeBytes    = 512 << 20
)

var (
	// ErrTooLarge means that a limit was passed.
	ErrTooLarge = errors.New("too large")
	// ErrNotFound means that an object is absent, or is of another type.
	ErrNotFound = errors.New("no such object")
	// ErrIncomplete means that a reply ended before its content did.
	ErrIncomplete = errors.New("incomplete reply")
)

// TooLarge returns the error for something that is past a limit in bytes.
func TooLarge(what string, limit int64) error {
	return fmt.Errorf("%s is %w: the limit is %d MiB", what, ErrTooLarge, limit>>20)
}

// Type is the type of an object.
type Type = plumbing.ObjectType

// The types of object that are read.
const (
	Commit = plumbing.CommitObject
	Tree   = plumbing.TreeObject
	Blob   = plumbing.BlobObject
)

// Object is a commit, a tree or a file's content.
type Object struct {
	Name git.Hash
	Type Type
	// Content must not be changed, and is valid until the next object is read.
	Content []byte
}

// NewObject returns an object with the name that git gives it.
func NewObject(kind Type, content []byte) Object {
	sha := newNamer(kind, int64(len(content)))
	sha.Write(content)
	return Object{git.Hash(sha.Sum(nil)), kind, content}
}

// newNamer returns the hash that names an object once its content is written to it.
func newNamer(kind Type, size int64) hash.Hash {
	sha := sha1.New()
	fmt.Fprintf(sha, "%s %d\x00", kind, size)
	return sha
}

// Compare orders the names of objects.
func Compare(a, b git.Hash) int { return bytes.Compare(a[:], b[:]) }
