// Package clusters reads what people have of their clusters: the output of oc, must-gathers
// and Insights archives, a hub's ManagedClusters, and tables of names and versions.
//
// What cannot be read is no error here. It is a cluster with a Problem, so that it has a row.
package clusters

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/ingest/internal/feed"
	"github.com/reldex/reldex/ingest/internal/payload"
)

// Max is the limit on the clusters of one file, archive or directory.
const Max = 10_000

var errTooMany = fmt.Errorf("it has more than the limit of %d clusters or files", Max)

// maxDepth is how far below a directory files are looked for. It also ends a loop of links.
const maxDepth = 4

// ReadPath reads a file, an archive, or a directory of those.
func ReadPath(ctx context.Context, name string) []update.Cluster { return readPath(ctx, name, 0) }

func readPath(ctx context.Context, name string, depth int) []update.Cluster {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return unread(name, err)
	case info.IsDir():
		return readDirectory(ctx, name, depth)
	case depth > 0 && !info.Mode().IsRegular(): // to open a pipe would block
		return unread(name, errors.New("it is no regular file"))
	}
	return ReadFiles(name, func(visit func(*feed.File)) error { return feed.Walk(ctx, name, visit) })
}

func readDirectory(ctx context.Context, dir string, depth int) (all []update.Cluster) {
	if isCapture(dir) {
		if all = ReadCaptures(dir); len(all) == 0 {
			return unread(dir, ErrNoCapture)
		}
		return all
	}
	if depth == maxDepth {
		return unread(dir, fmt.Errorf("it lies more than %d directories deep", maxDepth-1))
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return unread(dir, err)
	}
	for _, entry := range entries {
		if !isLitter(entry.Name()) {
			all = append(all, readPath(ctx, filepath.Join(dir, entry.Name()), depth+1)...)
		}
		if len(all) > Max {
			return unread(dir, errTooMany)
		}
	}
	if len(all) == 0 && depth == 0 {
		return unread(dir, errors.New("the directory has no files"))
	}
	return all
}

// isLitter reports whether a file is hidden, or one that an operating system or an editor made for its own use.
func isLitter(base string) bool {
	return strings.HasPrefix(base, ".") || strings.HasPrefix(base, "~$") || slices.Contains([]string{"Thumbs.db", "desktop.ini"}, base)
}

// parse reads one file that is no part of a capture.
func parse(source string, f *feed.File) []update.Cluster {
	text, err := payload.Text(f)
	if err != nil {
		return unread(source, err)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return unread(source, errors.New("the file is empty"))
	}
	for _, parse := range []func([]byte) ([]update.Cluster, error){parseManagedClusters, payload.ParseClusterVersions, parseOne, parseTable} {
		all, err := parse(text)
		switch {
		case errors.Is(err, payload.ErrNotRelease):
			continue
		case err != nil:
			return unread(source, err)
		case len(all) > Max:
			return unread(source, errTooMany)
		}
		for i := range all {
			label(&all[i], source, "")
		}
		return all
	}
	return unread(source, errors.New("it is not a ClusterVersion, the output of `oc version` or `oc adm release info`, "+
		"a list of ManagedClusters, or a table of names and versions"))
}

func parseOne(text []byte) ([]update.Cluster, error) {
	c, err := payload.ParseCluster(text)
	if err != nil {
		return nil, err
	}
	return []update.Cluster{*c}, nil
}

func unread(source string, err error) []update.Cluster {
	if ofPath, isOfPath := errors.AsType[*fs.PathError](err); isOfPath {
		err = ofPath.Err // the row names the file
	}
	return []update.Cluster{{Label: filepath.Base(source), Source: source, Problem: err.Error()}}
}
