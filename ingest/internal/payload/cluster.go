package payload

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/ingest/internal/graph"
)

// Cluster is what a saved file says of the release that a cluster runs.
type Cluster struct {
	// Version and Digest name the release. Either may be empty, but not both.
	//
	// A cluster in the middle of an update cannot be said to have the fixes of the
	// release that it is moving to, so its release is the last that it completed.
	// Only a cluster that never completed one is taken to run the one it desires.
	Version, Digest string
	// Target is the version that the cluster has begun to install or to update
	// to, and has not completed. It is empty for a cluster at rest.
	Target string
	// Channel is the update channel, such as stable-4.17, if the file states one.
	Channel string
	// Offer is what a ClusterVersion says of the updates that the cluster can take. It may be nil.
	Offer *update.Offer
}

// Name returns a name of the release that package query accepts.
func (c *Cluster) Name() string { return strings.Trim(c.Version+"@"+c.Digest, "@") }

// Note returns what a reader should know of an unfinished update, or "".
func (c *Cluster) Note() string {
	switch c.Target {
	case "":
		return ""
	case c.Version:
		return "The cluster has not finished installing " + c.Target + ", so parts of it may lack that release's fixes."
	}
	return "The cluster is in the middle of an update to " + c.Target + ". The last release that it completed is taken."
}

// ParseCluster reads what [Text] returned: a ClusterVersion in YAML or JSON, the
// table of `oc get clusterversion`, or one release in a form that [Parse] reads.
func ParseCluster(text []byte) (*Cluster, error) {
	text = SkipPreamble(text)
	for _, parse := range []func([]byte) (*Cluster, error){parseClusterVersion, parseClusterTable, parseReleaseAsCluster} {
		c, err := parse(text)
		if errors.Is(err, ErrNotRelease) {
			continue
		}
		if err == nil {
			err = c.check()
		}
		if err != nil {
			return nil, err
		}
		return c, nil
	}
	return nil, fmt.Errorf("%w: it is the output of neither `oc get clusterversion` nor `oc adm release info`", ErrNotRelease)
}

func (c *Cluster) check() error {
	if c.Name() == "" {
		return errors.New("the ClusterVersion's status names no release")
	}
	return errors.Join(checkName("version", c.Version), checkName("version", c.Target), checkDigests(c.Digest))
}

const clusterKind = "ClusterVersion"

// clusterVersion is a ClusterVersion object, or a list of them.
type clusterVersion struct {
	Kind     string           `json:"kind"`
	Items    []clusterVersion `json:"items"`
	Metadata struct {
		Name    string `json:"name"`
		Created string `json:"creationTimestamp"`
	} `json:"metadata"`
	Spec struct {
		Channel string `json:"channel"`
	} `json:"spec"`
	Status struct {
		graph.Status
		Desired     clusterUpdate   `json:"desired"`
		History     []clusterUpdate `json:"history"` // newest first
		VersionHash *string         `json:"versionHash"`
	} `json:"status"`
}

type clusterUpdate struct {
	State   string `json:"state"`
	Version string `json:"version"`
	Image   string `json:"image"`
}

func (u clusterUpdate) completed() bool { return strings.EqualFold(u.State, "Completed") }

// isClusterVersion allows for an Insights archive, whose objects state no kind.
// A cluster's one ClusterVersion is always named "version".
func (v *clusterVersion) isClusterVersion() bool {
	if v.Kind == "" {
		return v.Metadata.Name == "version"
	}
	return v.Kind == clusterKind
}

func parseClusterVersion(text []byte) (*Cluster, error) {
	v, err := decodeClusterVersion(text)
	if err != nil {
		return nil, err
	}
	current, history := v.Status.Desired, v.Status.History
	if i := slices.IndexFunc(history, clusterUpdate.completed); i >= 0 {
		current = history[i]
	}
	c := &Cluster{Version: strings.TrimSpace(current.Version), Channel: v.Spec.Channel}
	c.Offer = v.Status.Offer(v.Status.Desired.Version)
	_, c.Digest, _ = strings.Cut(current.Image, "@")
	if len(history) > 0 && !history[0].completed() {
		c.Target = cmp.Or(history[0].Version, v.Status.Desired.Version, "another release")
	}
	return c, nil
}

func decodeClusterVersion(text []byte) (*clusterVersion, error) {
	isYAML := hasField(text, "apiVersion", "v1") && bytes.Contains(text, []byte(clusterKind))
	if !isJSON(text) && !isYAML {
		return nil, ErrNotRelease
	}
	v := &clusterVersion{}
	if err := decode(text, v); err != nil {
		return nil, err
	}
	if err := checkSingle(text); err != nil {
		return nil, err
	}
	items := len(v.Items)
	if items > 0 {
		v = &v.Items[0]
	}
	switch {
	case !v.isClusterVersion():
		return nil, ErrNotRelease
	case items > 1:
		return nil, fmt.Errorf("the list has %d items; save one cluster's ClusterVersion alone", items)
	case !isJSON(text) && v.Metadata.Created != "" && v.Status.VersionHash == nil:
		// YAML that is cut off still parses, and could lose the completed update or a
		// digit of its version. What a server wrote has the hash after the history.
		return nil, fmt.Errorf("%w: its YAML stops before the end of the status", errCutOff)
	}
	return v, nil
}

// clusterRow matches the row of `oc get clusterversion`. It captures VERSION, which
// is the last completed one, and the version that STATUS says is under way.
var clusterRow = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?mi)^[ \t]*(?:clusterversion\S*/)?version[ \t]+(\d\S*)?[ \t]*(?:True|False|Unknown)\b` +
		`(?:.*?(?:Working towards|Unable to apply) (\d[^\s:]*))?`)
})

func parseClusterTable(text []byte) (*Cluster, error) {
	rows := clusterRow().FindAllSubmatch(plainSpaces(text), maxValues)
	if len(rows) == 0 {
		return nil, ErrNotRelease
	}
	last := rows[len(rows)-1]
	if slices.ContainsFunc(rows, func(row [][]byte) bool { return !bytes.Equal(row[1], last[1]) }) {
		return nil, errors.New("its rows name several versions; save one cluster's row alone")
	}
	version, target := string(last[1]), string(last[2])
	return &Cluster{Version: cmp.Or(version, target), Target: target}, nil
}

func parseReleaseAsCluster(text []byte) (*Cluster, error) {
	r, err := Parse(text)
	if err != nil {
		return nil, err
	}
	return &Cluster{Version: r.Version, Digest: r.PullDigest()}, nil
}
