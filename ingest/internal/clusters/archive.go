package clusters

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/ingest/internal/feed"
)

// A member is a file of an archive that is none of a capture's own.
type member struct {
	path     string
	clusters []update.Cluster
}

// ReadFiles reads the one file, or the members of the archive, that walk visits.
// An archive may hold captures, clusters' files, or both.
func ReadFiles(source string, walk func(visit func(*feed.File)) error) []update.Cluster {
	var members []member
	found, count := captures{}, 0
	err := walk(func(f *feed.File) {
		switch {
		case count > Max:
		case f.Name == source:
			members = append(members, member{clusters: parse(source, f)})
		case found.add(f.Path, f):
			count++
		case !isGathered(f.Path) && !isLitter(path.Base(f.Path)):
			members = append(members, member{f.Path, parse(filepath.Join(source, f.Path), f)})
			count += len(members[len(members)-1].clusters)
		}
	})
	all := found.clusters(source)
	for _, m := range members {
		if !found.owns(m) {
			all = append(all, m.clusters...)
		}
	}
	switch {
	case count > Max:
		return unread(source, errTooMany)
	case err != nil: // what came before the damage is not all
		return append(slices.DeleteFunc(all, hasProblem), unread(source, err)...)
	case len(all) == 0:
		return unread(source, errors.New("the archive has no ClusterVersion, and no other file of a cluster"))
	}
	return all
}

func hasProblem(c update.Cluster) bool { return c.Problem != "" }

// isGathered tells most of a capture's many files by their paths, so that they are not read.
func isGathered(name string) bool {
	return slices.ContainsFunc([]string{"/namespaces/", "/cluster-scoped-resources/", "sha256"}, func(part string) bool {
		return strings.Contains("/"+name, part)
	})
}

// owns reports whether a member lies in a capture, or is one of the logs beside a must-gather's directories.
func (all captures) owns(m member) bool {
	for root := range all {
		isBeside := path.Dir(path.Clean(root)) == path.Dir(m.path) && strings.Contains(root, "sha256")
		isLog := isBeside && slices.ContainsFunc(m.clusters, hasProblem)
		if isLog || strings.HasPrefix(m.path, root) {
			return true
		}
	}
	return slices.Contains([]string{"timestamp", "event-filter.html", "must-gather.logs"}, path.Base(m.path))
}
