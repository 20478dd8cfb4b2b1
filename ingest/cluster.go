package ingest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/ingest/internal/clusters"
	"github.com/reldex/reldex/ingest/internal/feed"
)

// Cluster is what a saved file says of a cluster. Its Name is accepted wherever
// package query takes a release's, and its Note tells of an update that is under way.
type Cluster = update.Cluster

// maxPiped is the limit on standard input, in bytes. It is held in memory, as a zip is read from its end.
const maxPiped = 256 << 20

// ReadClusters reads the clusters of some files, archives and directories, of which "-" is stdin.
// A name that is no file's is taken for the release of one cluster. What cannot be read
// is a cluster with a Problem. docs/fleet.md lists the forms.
func ReadClusters(ctx context.Context, names []string, stdin io.Reader) (all []Cluster) {
	for _, name := range names {
		switch {
		case name == "-" && stdin != nil:
			all = append(all, readPiped(ctx, stdin)...)
		case isFile(name):
			all = append(all, clusters.ReadPath(ctx, name)...)
		default:
			all = append(all, Cluster{Label: name, Source: name, Version: name})
		}
	}
	return all
}

// ParseClusters is [ReadClusters] for a file or an archive that is in memory.
func ParseClusters(ctx context.Context, name string, content []byte) []Cluster {
	return clusters.ReadFiles(name, func(visit func(*feed.File)) error {
		return feed.WalkContent(ctx, name, bytes.NewReader(content), visit)
	})
}

func readPiped(ctx context.Context, stdin io.Reader) []Cluster {
	content, err := io.ReadAll(io.LimitReader(stdin, maxPiped+1))
	if len(content) > maxPiped {
		err = fmt.Errorf("it is larger than the limit of %d MiB: name the file instead", maxPiped>>20)
	}
	if err != nil {
		return []Cluster{{Label: "-", Source: "-", Problem: err.Error()}}
	}
	return ParseClusters(ctx, "-", content)
}

// ReadCluster reads the file that a user gave in place of a release's name. It may have any form
// that [ReadClusters] reads, if it tells of one release. For a name that is not a file's, such
// as 4.17.3 or a pull spec, it returns nil and no error.
func ReadCluster(name string, stdin io.Reader) (*Cluster, error) {
	isPiped := name == "-" && stdin != nil
	if !isPiped && !isFile(name) {
		return nil, nil
	}
	var all []Cluster
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		all = clusters.ReadCaptures(name)
	} else if errors.Is(err, fs.ErrNotExist) && !isPiped {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	} else {
		all = ReadClusters(context.Background(), []string{name}, stdin)
	}
	switch {
	case len(all) > 0:
		return soleCluster(name, all)
	case isPath(name):
		return nil, fmt.Errorf("%s: %w", name, clusters.ErrNoCapture)
	}
	return nil, nil
}

// soleCluster returns the first of some clusters, if they all run one release.
func soleCluster(name string, all []Cluster) (*Cluster, error) {
	for _, c := range all {
		switch first := all[0]; {
		case c.Problem != "":
			return nil, fmt.Errorf("%s: %s", name, c.Problem)
		case c.Name() != first.Name():
			return nil, fmt.Errorf("%s: it has clusters on both %s and %s: name one cluster's file, or ask `reldex fleet`", name, first.Version, c.Version)
		case c.Label != first.Label:
			// What only one of them says of itself, such as its platform, does not hold for all.
			all[0] = Cluster{Version: first.Version, Digest: first.Digest, Target: first.Target, Label: first.Label}
		}
	}
	return &all[0], nil
}

// isFile reports whether a name stands for a file, which need not exist. A file called 4.17.3 does not hide that release.
func isFile(name string) bool {
	if isPath(name) {
		return true
	}
	_, _, isTag := release.ParseTag(name)
	_, err := os.Stat(name)
	return !isTag && err == nil
}

// isPath reports whether a name can only be a file's. A pull spec and an address
// have slashes too, but also a colon.
func isPath(name string) bool {
	extensions := []string{".yaml", ".yml", ".json", ".txt", ".csv", ".tar", ".tgz", ".gz", ".xz", ".zip"}
	switch {
	case strings.Contains(name, "://"):
		return false
	case filepath.IsAbs(name), strings.HasPrefix(name, "."), strings.HasPrefix(name, "must-gather"):
		return true
	case slices.Contains(extensions, strings.ToLower(filepath.Ext(name))):
		return true
	}
	return strings.ContainsAny(name, `/\`) && !strings.Contains(name, ":")
}
