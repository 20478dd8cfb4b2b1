package payload

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const clusterKind = "ClusterVersion"

// clusterVersion is a ClusterVersion object, or a list of them.
type clusterVersion struct {
	Kind     string           `json:"kind"`
	Items    []clusterVersion `json:"items"`
	Metadata struct {
		Created string `json:"creationTimestamp"`
	} `json:"metadata"`
	Status struct {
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

// ClusterVersion returns the release that a cluster runs, from the output of
// `oc get clusterversion` in YAML or JSON. Either result may be empty, but not both.
//
// A cluster in the middle of an update cannot be said to have the fixes of the
// release that it is moving to, so its release is the last that it completed.
// Only a cluster that never completed one is taken to run the one it desires.
func ClusterVersion(text []byte) (version, digest string, err error) {
	cluster, err := parseCluster(text)
	if err != nil {
		return "", "", err
	}
	current, history := cluster.Status.Desired, cluster.Status.History
	if i := slices.IndexFunc(history, func(u clusterUpdate) bool { return u.State == "Completed" }); i >= 0 {
		current = history[i]
	}
	version = strings.TrimSpace(current.Version)
	_, digest, _ = strings.Cut(current.Image, "@")
	if version == "" && digest == "" {
		return "", "", errors.New("the ClusterVersion's status names no release")
	}
	if err := errors.Join(checkName("version", version), checkDigests(digest)); err != nil {
		return "", "", err
	}
	return version, digest, nil
}

func parseCluster(text []byte) (*clusterVersion, error) {
	foreign := fmt.Errorf("%w: it is not the output of `oc get clusterversion -o yaml` or `-o json`", ErrNotRelease)
	if !bytes.Contains(text, []byte(clusterKind)) || !isJSON(text) && !hasField(text, "apiVersion", "v1") {
		return nil, foreign
	}
	cluster := &clusterVersion{}
	if err := decode(text, cluster); err != nil {
		return nil, err
	}
	if err := checkSingle(text); err != nil {
		return nil, err
	}
	if len(cluster.Items) > 0 {
		if n := len(cluster.Items); n > 1 && cluster.Items[0].Kind == clusterKind {
			return nil, fmt.Errorf("the list has %d items; save one cluster's ClusterVersion alone", n)
		}
		cluster = &cluster.Items[0]
	}
	if cluster.Kind != clusterKind {
		return nil, foreign
	}
	// YAML that is cut off still parses, and could lose the completed update or a
	// digit of its version. What a server wrote has the hash after the history.
	if !isJSON(text) && cluster.Metadata.Created != "" && cluster.Status.VersionHash == nil {
		return nil, fmt.Errorf("%w: its YAML stops before the end of the status", errCutOff)
	}
	return cluster, nil
}
