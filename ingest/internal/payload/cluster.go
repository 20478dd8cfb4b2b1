package payload

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/update"
)

// ParseCluster reads what [Text] returned: a ClusterVersion in YAML or JSON, the table of
// `oc get clusterversion`, the output of `oc version`, or one release in a form that [Parse] reads.
func ParseCluster(text []byte) (*update.Cluster, error) {
	for _, parse := range []func([]byte) (*update.Cluster, error){parseOCVersion, parseClusterVersion, parseClusterTable, parseReleaseAsCluster} {
		c, err := parse(text)
		if errors.Is(err, ErrNotRelease) {
			continue
		}
		if err == nil {
			err = checkCluster(c)
		}
		if err != nil {
			return nil, err
		}
		return c, nil
	}
	return nil, fmt.Errorf("%w: it is not the output of `oc get clusterversion`, `oc version` or `oc adm release info`", ErrNotRelease)
}

func checkCluster(c *update.Cluster) error {
	if c.Name() == "" {
		return errors.New("the ClusterVersion's status names no release")
	}
	return errors.Join(checkName("version", c.Version), checkName("version", c.Target), checkDigests(c.Digest))
}

func parseClusterVersion(text []byte) (*update.Cluster, error) {
	all, err := ParseClusterVersions(text)
	switch {
	case err != nil:
		return nil, err
	case len(all) > 1:
		return nil, fmt.Errorf("the list has %d items; save one cluster's ClusterVersion alone", len(all))
	}
	return &all[0], nil
}

// These match lines of `oc version`, in any of its formats.
var (
	clientLine = regexp.MustCompile(`(?m)^[\s{]*(?:Client Version|"?clientVersion"?):`)
	serverLine = regexp.MustCompile(`(?m)(?:^|,)\s*(?:Server Version|"?openshiftVersion"?):[ \t]*"?([^\s",]+)`)
	// kubectl's server version is Kubernetes's, which starts with a v.
	openShiftVersion = regexp.MustCompile(`^\d+\.\d+\.\d`)
)

// parseOCVersion takes the server's version, and never the client's.
func parseOCVersion(text []byte) (*update.Cluster, error) {
	text = plainSpaces(text)
	isAloneOnLine := bytes.HasPrefix(bytes.TrimSpace(text), []byte("Server Version:"))
	if !isAloneOnLine && !clientLine.Match(text) {
		return nil, ErrNotRelease
	}
	lines := serverLine.FindAllSubmatch(text, maxValues)
	switch {
	case len(lines) == 0 || !openShiftVersion.Match(lines[0][1]):
		return nil, errors.New("it names no OpenShift server's version: run `oc version` as a user who may read the ClusterVersion")
	case namesSeveral(lines):
		return nil, errors.New("it names several servers' versions; save each cluster's output to a file of its own")
	}
	return &update.Cluster{Version: string(lines[0][1])}, nil
}

// namesSeveral reports whether some matches differ in the version that they capture first.
func namesSeveral(matches [][][]byte) bool {
	return slices.ContainsFunc(matches, func(match [][]byte) bool { return !bytes.Equal(match[1], matches[0][1]) })
}

// clusterRow matches the row of `oc get clusterversion`. It captures VERSION, which
// is the last completed one, and the version that STATUS says is under way.
var clusterRow = regexp.MustCompile(`(?mi)^[ \t]*(?:clusterversion\S*/)?version[ \t]+(\d\S*)?[ \t]*(?:True|False|Unknown)\b` +
	`(?:.*?(?:Working towards|Unable to apply) (\d[^\s:]*))?`)

func parseClusterTable(text []byte) (*update.Cluster, error) {
	rows := clusterRow.FindAllSubmatch(plainSpaces(SkipPreamble(text)), maxValues)
	if len(rows) == 0 {
		return nil, ErrNotRelease
	}
	if namesSeveral(rows) {
		return nil, errors.New("its rows name several versions; save one cluster's row alone")
	}
	last := rows[len(rows)-1]
	version, target := string(last[1]), string(last[2])
	return &update.Cluster{Version: cmp.Or(version, target), Target: target}, nil
}

func parseReleaseAsCluster(text []byte) (*update.Cluster, error) {
	r, err := Parse(SkipPreamble(text))
	if err != nil {
		return nil, err
	}
	return &update.Cluster{Version: r.Version, Digest: r.PullDigest()}, nil
}

// DecodeObject reads one Kubernetes object, or one list, that a user saved as YAML or JSON.
// If the text is neither, or does not mention a kind, the error is [ErrNotRelease].
func DecodeObject[T any](text []byte, kind string) (*T, error) {
	text = SkipPreamble(text)
	isYAML := hasField(text, "apiVersion", "v1") && strings.Contains(string(text), kind)
	if !isJSON(text) && !isYAML {
		return nil, ErrNotRelease
	}
	object := new(T)
	if err := decode(text, object); err != nil {
		return nil, err
	}
	return object, checkSingle(text)
}
