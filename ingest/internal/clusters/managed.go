package clusters

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/ingest/internal/payload"
)

const managedKind = "ManagedCluster"

// managedCluster is what a hub of Advanced Cluster Management keeps of a cluster, or a list of those.
type managedCluster struct {
	Kind     string
	Items    []managedCluster
	Metadata struct {
		Name   string
		Labels struct{ Vendor, ClusterID, OpenshiftVersion string }
	}
	Status struct {
		ClusterClaims []struct{ Name, Value string }
	}
}

func parseManagedClusters(text []byte) (all []update.Cluster, err error) {
	if !bytes.Contains(text, []byte(managedKind)) {
		return nil, payload.ErrNotRelease
	}
	document, err := payload.DecodeObject[managedCluster](text, managedKind)
	if err != nil {
		return nil, err
	}
	for _, m := range append(document.Items, *document) {
		if m.Kind == managedKind {
			all = append(all, m.cluster())
		}
	}
	switch {
	case len(all) == 0:
		return nil, payload.ErrNotRelease
	case document.Kind == "": // oc writes it after the items
		return nil, errors.New("the file is cut off: its list of ManagedClusters has no end")
	}
	return all, nil
}

// cluster prefers what the cluster itself claims to the hub's labels, which anyone may edit.
func (m managedCluster) cluster() update.Cluster {
	labels := m.Metadata.Labels
	c := listed(m.Metadata.Name, cmp.Or(m.claim("version.openshift.io"), labels.OpenshiftVersion))
	c.ID = cmp.Or(m.claim("id.openshift.io"), labels.ClusterID)
	if platform := m.claim("platform.open-cluster-management.io"); platform != "Other" {
		c.Platform = platform
	}
	mayBeOpenShift := slices.Contains([]string{"", "OpenShift", "OpenShiftDedicated", "auto-detect", "Other"}, labels.Vendor)
	if c.Problem != "" && !mayBeOpenShift {
		c.OtherProduct = labels.Vendor
	}
	return c
}

func (m managedCluster) claim(name string) string {
	for _, claim := range m.Status.ClusterClaims {
		if claim.Name == name {
			return claim.Value
		}
	}
	return ""
}
