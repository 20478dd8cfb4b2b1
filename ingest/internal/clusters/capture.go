package clusters

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/ingest/internal/payload"
)

const gatheredObjects = "cluster-scoped-resources/config.openshift.io"

// ErrNoCapture reports a directory in which [ReadCaptures] finds nothing.
var ErrNoCapture = errors.New("the directory is no must-gather: it has no " + gatheredObjects + "/clusterversions")

// The files that are read of a capture, which is a must-gather or an Insights archive.
var (
	versionFiles        = []string{gatheredObjects + "/clusterversions/version.yaml", gatheredObjects + "/clusterversions.yaml", "config/version.json"}
	infrastructureFiles = []string{gatheredObjects + "/infrastructures/cluster.yaml", gatheredObjects + "/infrastructures.yaml", "config/infrastructure.json"}
	captureFiles        = slices.Concat(versionFiles, infrastructureFiles)
)

type capture struct {
	clusters       []update.Cluster
	infrastructure infrastructure
	err            error
}

// infrastructure is a cluster's Infrastructure object, or a list with that one item.
type infrastructure struct {
	Items  []infrastructure
	Status struct {
		Platform       string
		PlatformStatus struct{ Type string }
		APIServerURL   string
	}
}

// clusterName returns "prod" for the server https://api.prod.example.com:6443, or "".
func (i infrastructure) clusterName() string {
	server, err := url.Parse(i.Status.APIServerURL)
	if err != nil {
		return ""
	}
	if labels := strings.Split(server.Hostname(), "."); len(labels) > 2 && labels[0] == "api" {
		return labels[1]
	}
	return ""
}

// captures are by their directories within an archive or a directory. Each ends in a slash, or is "".
type captures map[string]*capture

// add reads a file if it is one of a capture's, and reports whether it is.
func (all captures) add(name string, content io.Reader) bool {
	i := slices.IndexFunc(captureFiles, func(file string) bool { return strings.HasSuffix("/"+name, "/"+file) })
	if i < 0 {
		return false
	}
	root := strings.TrimSuffix(name, captureFiles[i])
	if all[root] == nil {
		all[root] = &capture{}
	}
	text, err := payload.Text(content)
	if err == nil {
		err = all[root].parse(captureFiles[i], text)
	}
	if err != nil && !errors.Is(err, payload.ErrNotRelease) {
		all[root].err = fmt.Errorf("%s: %w", name, err)
	}
	return true
}

func (c *capture) parse(file string, text []byte) error {
	if slices.Contains(versionFiles, file) {
		found, err := payload.ParseClusterVersions(text)
		if err == nil {
			c.clusters = found // a must-gather has it twice, alone and in a list
		}
		return err
	}
	object, err := payload.DecodeObject[infrastructure](text, "Infrastructure")
	if err == nil {
		c.infrastructure = append(object.Items, *object)[0]
	}
	return err
}

// clusters returns those of all the captures, and a problem for each that is damaged.
func (all captures) clusters(source string) (found []update.Cluster) {
	for _, root := range slices.Sorted(maps.Keys(all)) {
		own := all[root]
		if own.err != nil {
			found = append(found, unread(source, own.err)...)
			continue
		}
		for _, c := range own.clusters {
			status := own.infrastructure.Status
			c.Platform = cmp.Or(status.PlatformStatus.Type, status.Platform)
			label(&c, all.placeOf(source, root), own.infrastructure.clusterName())
			found = append(found, c)
		}
	}
	return found
}

// placeOf returns the source, or the directory within it if it has captures in several.
func (all captures) placeOf(source, root string) string {
	if strings.Contains(path.Base(root), "sha256") { // each image that gathered has a directory
		root = path.Dir(path.Clean(root)) + "/"
	}
	for other := range all {
		if !strings.HasPrefix(other, root) {
			return filepath.Join(source, root)
		}
	}
	return source
}

// isCapture tells a capture from a directory of clusters' files.
func isCapture(dir string) bool {
	return slices.ContainsFunc([]string{gatheredObjects, "config/version.json", "timestamp", "*sha256*/" + gatheredObjects}, func(pattern string) bool {
		found, _ := fs.Glob(os.DirFS(dir), pattern) // the pattern is valid
		return len(found) > 0
	})
}

// ReadCaptures reads the captures that are unpacked in a directory, if any are. A must-gather
// has a directory for each image that gathered, and is often unpacked into yet another.
func ReadCaptures(dir string) []update.Cluster {
	all, files := captures{}, os.DirFS(dir)
	for _, depth := range []string{".", "*", "*/*"} {
		for _, file := range captureFiles {
			names, _ := fs.Glob(files, path.Join(depth, file)) // the pattern is valid
			for _, name := range names {
				f, err := files.Open(name)
				if err != nil {
					return unread(filepath.Join(dir, name), err)
				}
				all.add(name, f)
				f.Close()
			}
		}
	}
	return all.clusters(dir)
}
