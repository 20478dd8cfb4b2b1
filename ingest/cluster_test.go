package ingest_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

func described(clusters []ingest.Cluster) string {
	var all []string
	for _, c := range clusters {
		all = append(all, strings.Join(strings.Fields(fmt.Sprintln(c.Label, c.Version, c.Target, c.Platform, c.Problem)), " "))
	}
	return strings.Join(all, "; ")
}

const updating = `{"metadata": {"name": "version"}, "status": {"desired": {"version": "4.2.1"},
	"history": [{"state": "Partial", "version": "4.2.1"}, {"state": "Completed", "version": "4.1.2"}]}}`

func TestClustersAreReadAsPeopleHaveThem(t *testing.T) {
	const both = "east 4.1.2; west 4.2.0"
	for _, c := range []struct{ content, want string }{
		{updating, "site 4.1.2 4.2.1"},
		{"Client Version: 4.3.0\nKustomize Version: v5.0.4\nServer Version: 4.1.2\nKubernetes Version: v1.30.5\n", "site 4.1.2"},
		{`{"clientVersion": {}, "releaseClientVersion": "4.3.0", "openshiftVersion": "4.1.2"}`, "site 4.1.2"},
		{"Client Version: 4.3.0\n", "site.txt it names no OpenShift server's version"},
		{"east 4.1.2\nwest 4.2.0\n", both},
		{"Our clusters\r\n\r\nCluster Name;Target version;Current Version\r\neast;4.3.0;v4.1.2\r\n;;\r\nwest;4.3.0;4.2.0\r\nTotal;;\r\n", both},
		{"| Name | Version |\n|---|---|\n| east | 4.1.2 |\n| west | 4.2.0 |\n", both},
		{"name,version\neast,4.1\nwest,4.2.2003\n", `east line 2: "4.1" is not a whole version, such as 4.17.3; west line 3: "4.2.2003" is not`},
		{`{"kind": "List", "items": [
			{"kind": "ManagedCluster", "metadata": {"name": "east", "labels": {"openshiftVersion": "4.3.0"}},
			 "status": {"clusterClaims": [{"name": "version.openshift.io", "value": "4.1.2"}]}},
			{"kind": "ManagedCluster", "metadata": {"name": "west", "labels": {"openshiftVersion": "4.2.0"}}}]}`, both},
		{"", "site.txt the file is empty"},
		{"Dear all,\nthe clusters are fine.\n", "site.txt it is not a ClusterVersion"},
	} {
		if got := described(ingest.ParseClusters(t.Context(), "site.txt", []byte(c.content))); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s\ngot %q, want %q", c.content, got, c.want)
		}
	}
}

func TestACaptureIsReadPackedOrNot(t *testing.T) {
	const (
		objects        = "must-gather.local.1/image-sha256-1/cluster-scoped-resources/config.openshift.io/"
		infrastructure = `{"status": {"platformStatus": {"type": "AWS"}, "apiServerURL": "https://api.east.example.com:6443"}}`
	)
	gathered := map[string][]byte{
		objects + "clusterversions/version.yaml": []byte(updating), objects + "infrastructures/cluster.yaml": []byte(infrastructure),
		"must-gather.local.1/timestamp": []byte("2025-01-01"), "must-gather.local.1/image-sha256-1/namespaces/a/pods.yaml": []byte("a: b"),
	}
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	_, err := compressor.Write(tarOf(t, 1, gathered))
	rig.Must(t, err)
	rig.Must(t, compressor.Close())
	insights := zipOf(t, "config/version.json", updating, "config/infrastructure.json", infrastructure, "config/node/a.json", "{}")
	for _, name := range []string{
		saved(t, t.TempDir(), "must-gather.tar.gz", packed.Bytes()), saved(t, t.TempDir(), "insights.zip", insights),
		filepath.Join(onDisk(t, gathered, time.Now()), "must-gather.local.1"),
	} {
		if got := described(ingest.ReadClusters(t.Context(), []string{name}, nil)); got != "east 4.1.2 4.2.1 AWS" {
			t.Errorf("%s: %s", name, got)
		}
	}
	cut := ingest.ParseClusters(t.Context(), "cut.tar.gz", packed.Bytes()[:packed.Len()/2])
	if len(cut) == 0 || cut[len(cut)-1].Problem == "" {
		t.Errorf("an archive that is cut off gave %s", described(cut))
	}
}

func TestBackfillCompletesAReleaseThatLacksItsAdminGates(t *testing.T) {
	s := newSite(t, nil, nil)
	const file = "0000_00_cluster-version-operator_01_admingate_configmap.yaml"
	payload := s.Payloads[0]
	payload.Extra = map[string][]byte{file: []byte("data:\n  ack-4.1-removals: Some APIs go.\n")}
	s.registry.Push(t, "release:"+payload.Version+"-x86_64", payload.Image())
	s.backfill()

	// An earlier reldex kept the file's name, and not its gates.
	first := indexed.Open(t, s.dir)
	old, err := first.Release(0)
	rig.Must(t, err)
	s.dir = t.TempDir()
	indexed.Write(t, s.dir, func(w *index.Writer) error {
		_, err := w.AddRelease(old)
		return err
	})
	if _, areKnown, err := indexed.Open(t, s.dir).AdminGates(0); areKnown || err != nil {
		t.Fatalf("the gates are known too soon: %v", err)
	}
	s.backfill()
	if gates, _, err := indexed.Open(t, s.dir).AdminGates(0); len(gates) != 1 || err != nil {
		t.Errorf("after a backfill, the gates are %v: %v", gates, err)
	}
	s.expect(s.backfill(), "0 added, 9 known, 0 failed, 0 gaps")
}
