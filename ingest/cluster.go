package ingest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/payload"
)

// Cluster is what a saved file says of the release that a cluster runs. Its Name
// is accepted wherever package query takes a release's, and its Note tells of an
// update that is under way.
type Cluster = payload.Cluster

// ReadCluster reads the file that a user gave in place of a release's name: the
// output of `oc get clusterversion` or `oc adm release info`, the directory of a
// must-gather or of an Insights archive, or "-" for stdin. For a name that is not
// a file's, such as 4.17.3 or a pull spec, it returns nil and no error.
func ReadCluster(name string, stdin io.Reader) (*Cluster, error) {
	cluster, err := readNamed(name, stdin)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return cluster, nil
}

// ClusterVersion reads a file as [ReadCluster] does, and returns the release that
// the cluster runs: during an update, the last one that it completed. One of the
// results may be empty.
func ClusterVersion(r io.Reader) (version, digest string, err error) {
	cluster, err := readCluster(r)
	if err != nil {
		return "", "", err
	}
	return cluster.Version, cluster.Digest, nil
}

func readNamed(name string, stdin io.Reader) (*Cluster, error) {
	if name == "-" && stdin != nil {
		return readCluster(stdin)
	}
	mustBeFile := isPath(name)
	_, _, isTag := index.ParseTag(name)
	info, err := os.Stat(name)
	switch {
	case isTag && !mustBeFile, err != nil && !mustBeFile:
		return nil, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, fs.ErrNotExist
	case err != nil:
		return nil, errors.Unwrap(err)
	case !info.IsDir():
		return readClusterFile(name)
	}
	cluster, err := readGathered(name)
	if cluster == nil && err == nil && mustBeFile {
		return nil, errors.New("the directory is no must-gather: it has no " + gatheredObjects + "/clusterversions")
	}
	return cluster, err
}

// isPath reports whether a name can only be a file's. A pull spec and an address
// have slashes too, but also a colon.
func isPath(name string) bool {
	switch {
	case strings.Contains(name, "://"):
		return false
	case filepath.IsAbs(name), strings.HasPrefix(name, "."), strings.HasPrefix(name, "must-gather"):
		return true
	case slices.Contains([]string{".yaml", ".yml", ".json", ".txt"}, strings.ToLower(filepath.Ext(name))):
		return true
	}
	return strings.ContainsAny(name, `/\`) && !strings.Contains(name, ":")
}

const gatheredObjects = "cluster-scoped-resources/config.openshift.io"

// readGathered reads the ClusterVersion of a must-gather or an Insights archive,
// if dir is one. A must-gather has a directory for each image that gathered, and
// is often unpacked into yet another.
func readGathered(dir string) (found *Cluster, err error) {
	for _, depth := range []string{".", "*", "*/*"} {
		for _, file := range []string{gatheredObjects + "/clusterversions/version.yaml", gatheredObjects + "/clusterversions.yaml", "config/version.json"} {
			copies, _ := fs.Glob(os.DirFS(dir), path.Join(depth, file)) // the pattern is valid
			for _, name := range copies {
				cluster, err := readClusterFile(filepath.Join(dir, name))
				switch {
				case errors.Is(err, payload.ErrNotRelease):
				case err != nil:
					return nil, fmt.Errorf("%s: %w", name, err)
				case found == nil:
					found = cluster
				case found.Name() != cluster.Name():
					return nil, fmt.Errorf("it has ClusterVersions of both %s and %s: name one file, such as %s",
						found.Version, cluster.Version, filepath.Join(dir, name))
				}
			}
		}
	}
	return found, nil
}

func readClusterFile(name string) (*Cluster, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err) // callers name the file
	}
	defer f.Close()
	return readCluster(f)
}

func readCluster(r io.Reader) (*Cluster, error) {
	text, err := payload.Text(r)
	if err != nil {
		return nil, err
	}
	return payload.ParseCluster(text)
}
