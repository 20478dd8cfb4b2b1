package payload

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/ingest/internal/graph"
)

const clusterKind = "ClusterVersion"

// clusterVersion is a ClusterVersion object, or a list of them.
type clusterVersion struct {
	Kind     string           `json:"kind"`
	Items    []clusterVersion `json:"items"`
	Metadata struct {
		Name            string `json:"name"`
		Created         string `json:"creationTimestamp"`
		ResourceVersion string `json:"resourceVersion"`
	} `json:"metadata"`
	Spec struct {
		Channel   string `json:"channel"`
		ClusterID string `json:"clusterID"`
	} `json:"spec"`
	Status struct {
		graph.Status
		Desired     clusterUpdate   `json:"desired"`
		History     []clusterUpdate `json:"history"` // newest first
		VersionHash *string         `json:"versionHash"`
	} `json:"status"`
}

type clusterUpdate struct {
	State     string `json:"state"`
	Version   string `json:"version"`
	Image     string `json:"image"`
	Started   string `json:"startedTime"`
	Completed string `json:"completionTime"`
}

func (u clusterUpdate) step() update.Step {
	_, digest, _ := strings.Cut(u.Image, "@")
	return update.Step{
		Version: strings.TrimSpace(u.Version), Digest: digest, IsComplete: strings.EqualFold(u.State, "Completed"),
		Started: timeOf(u.Started), Completed: timeOf(u.Completed),
	}
}

// timeOf returns zero for what is no time. Answers then say that the date is not known.
func timeOf(text string) time.Time {
	t, _ := time.Parse(time.RFC3339, text)
	return t.UTC()
}

// isClusterVersion allows for an Insights archive, whose objects state no kind.
// A cluster's one ClusterVersion is always named "version".
func (v *clusterVersion) isClusterVersion() bool {
	if v.Kind == "" {
		return v.Metadata.Name == "version"
	}
	return v.Kind == clusterKind
}

// ParseClusterVersions reads a ClusterVersion, or a list with at least one.
func ParseClusterVersions(text []byte) (all []update.Cluster, err error) {
	document, err := DecodeObject[clusterVersion](text, clusterKind)
	if err != nil {
		return nil, err
	}
	isYAML := !isJSON(SkipPreamble(text))
	for _, v := range append(document.Items, *document) {
		if !v.isClusterVersion() {
			continue
		}
		// YAML that is cut off still parses, and could lose the completed update or a
		// digit of its version. What a server wrote has the hash after the history.
		if isYAML && v.Metadata.Created != "" && v.Status.VersionHash == nil {
			return nil, fmt.Errorf("%w: its YAML stops before the end of the status", errCutOff)
		}
		all = append(all, v.cluster())
		if err := checkCluster(&all[len(all)-1]); err != nil {
			return nil, err
		}
	}
	if len(all) == 0 {
		return nil, ErrNotRelease
	}
	return all, nil
}

func (v *clusterVersion) cluster() update.Cluster {
	c := update.Cluster{ID: v.Spec.ClusterID, Channel: v.Spec.Channel, Offer: v.Status.Offer(v.Status.Desired.Version), History: v.history()}
	c.Revision, _ = strconv.ParseInt(v.Metadata.ResourceVersion, 10, 64) // it only settles a tie
	current := v.Status.Desired.step()
	for _, step := range c.History {
		c.Changed = slices.MaxFunc([]time.Time{c.Changed, step.Started, step.Completed}, time.Time.Compare)
		if step.IsComplete {
			current, c.Target = step, ""
		} else {
			c.Target = cmp.Or(step.Version, v.Status.Desired.Version, "another release")
		}
	}
	c.Version, c.Digest = current.Version, current.Digest
	return c
}

// history starts with a step of no release if the cluster is older than its oldest entry, for long ones are pruned.
func (v *clusterVersion) history() (steps []update.Step) {
	for _, entry := range slices.Backward(v.Status.History) {
		steps = append(steps, entry.step())
	}
	created := timeOf(v.Metadata.Created)
	if len(steps) > 0 && !created.IsZero() && steps[0].Started.Sub(created) > 24*time.Hour {
		steps = slices.Insert(steps, 0, update.Step{Started: created})
	}
	return steps
}
