// Package sample invents a small product history: three repositories and nine
// releases, with backports, a revert, squashes and a feature gate. The demo and
// the tests ingest it as they would a real one.
package sample

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/reldex/reldex/testdata/rig"
)

// Sample is the history, as it was written to disk.
type Sample struct {
	GitDir     string        // the clones, for --git-dir
	ReleaseDir string        // a directory of extracted payloads, to ingest
	Payloads   []rig.Payload // oldest first

	Network, Storage, Console *rig.Repo
}

// Write writes the sample below dir. It is the same each time.
func Write(dir string) *Sample { return write(dir, func(*rig.Repo, bool) {}) }

// write calls ship before the commits that have a repository's first modules, or its updated ones.
func write(dir string, ship func(repo *rig.Repo, updated bool)) *Sample {
	s := &Sample{GitDir: filepath.Join(dir, "git"), ReleaseDir: filepath.Join(dir, "releases")}
	s.Network, s.Storage, s.Console = s.repo("network-operator"), s.repo("storage-driver"), s.repo("web-console")
	network, storage, console := s.Network, s.Storage, s.Console
	for _, repo := range s.repos() {
		ship(repo, false)
	}

	network.Merge("main", 10, "team/egress", "NET-40: Add EgressIP failover")
	storage.Commit("main", "STOR-7: Support volume snapshots (#20)")
	console.Merge("main", 30, "team/dark-mode", "Bug 2001001: Keep the dark theme after a reload")
	s.branch("release-4.1")
	s.release("4.1.0", "release-4.1")

	leak := rig.Object{Author: "one <one@example.com>", Authored: network.Clock, Message: "Close conntrack handles after each sync\n\n" +
		"The agent kept one netlink socket per sync, until the node ran out of memory.\n"}
	network.Merge("main", 11, "team/leak", "OCPBUGS-101: Fix a memory leak in the node agent", leak)
	ship(storage, true)
	storage.Commit("main", "OCPBUGS-120: Retry detach when the cloud API throttles (#21)")
	console.Merge("main", 31, "team/CVE-2025-1111", "OCPBUGS-130: Update the Markdown library")
	s.branch("release-4.2")
	s.release("4.2.0-rc.0", "release-4.2")
	s.release("4.2.0", "release-4.2")

	network.Merge("release-4.1", 12, "openshift-cherrypick-robot/cherry-pick-11-to-release-4.1",
		"[release-4.1] OCPBUGS-102: Fix a memory leak in the node agent", leak)
	ship(storage, false)
	storage.Commit("release-4.1", "[release-4.1] OCPBUGS-121: Retry detach when the cloud API throttles (#22)")
	console.Merge("release-4.1", 32, "team/old-login", "OCPBUGS-140: Show <b> as text on the old login page")
	console.Commit("release-4.1", "Correct a link in the help menu")
	s.release("4.1.1", "release-4.1")

	mtu := rig.Object{Author: "two <two@example.com>", Authored: network.Clock, Message: "Subtract the tunnel's overhead from the MTU\n"}
	network.Merge("main", 13, "team/mtu", "OCPBUGS-150: Stop dropping large packets over IPsec", mtu)
	network.Merge("release-4.2", 14, "openshift-cherrypick-robot/cherry-pick-13-to-release-4.2",
		"[release-4.2] OCPBUGS-151: Stop dropping large packets over IPsec", mtu)
	network.Merge("release-4.1", 15, "team/mtu-4.1", "OCPBUGS-152: Lower the pod MTU for IPsec", mtu)
	s.release("4.1.2", "release-4.1")
	policy := network.Merge("release-4.2", 16, "team/policy", "OCPBUGS-160: Apply network policies before pods start")
	s.release("4.2.1", "release-4.2")

	network.Merge("release-4.2", 17, "team/revert-16-policy", `OCPBUGS-161: Revert "OCPBUGS-160: Apply network policies before pods start"`,
		rig.Object{Message: "Revert the early policies\n\nThis reverts commit " + policy + ".\n"})
	s.release("4.2.2", "release-4.2")
	s.branch("release-4.3")
	s.release("4.3.0", "release-4.3")
	ship(storage, true)
	storage.Commit("release-4.3", "OCPBUGS-170: Report the size of expanded volumes (#23)")
	s.release("4.3.1", "release-4.3")
	console.Merge("release-4.3", 33, "team/sort", "OCPBUGS-180: Sort events by time")
	return s
}

func (s *Sample) repo(name string) *rig.Repo {
	repo := rig.NewRepo(filepath.Join(s.GitDir, "github.com", "example", name))
	repo.Commit("main", "Start "+name)
	return repo
}

func (s *Sample) repos() []*rig.Repo { return []*rig.Repo{s.Network, s.Storage, s.Console} }

func (s *Sample) branch(name string) {
	for _, repo := range s.repos() {
		repo.Set(name, repo.Tip("main"))
	}
}

// release makes a payload of a branch's tips, and lets two weeks pass.
func (s *Sample) release(version, branch string) {
	created := time.Date(2025, 1, 20, 12, 0, 0, 0, time.UTC).AddDate(0, 0, 14*len(s.Payloads))
	image := func(name string, repo *rig.Repo) rig.Component {
		return rig.Component{Name: name, Source: "https://github.com/example/" + filepath.Base(repo.Dir), Commit: repo.Tip(branch)}
	}
	state := "enabled"
	if branch == "release-4.1" {
		state = "disabled"
	}
	payload := rig.Payload{
		Version: version, Created: created, Errata: fmt.Sprintf("https://errata.example.com/%d", 1000+len(s.Payloads)),
		Images: []rig.Component{
			image("console", s.Console),
			{Name: "machine-os", Versions: "machine-os=9." + created.Format("20060102") + ".0"},
			image("network-agent", s.Network), image("network-operator", s.Network), image("storage-driver", s.Storage),
		},
		Extra: map[string][]byte{"0000_50_featureGate-Default.yaml": fmt.Appendf(nil, gates, state)},
	}
	payload.WriteDir(filepath.Join(s.ReleaseDir, version))
	s.Payloads = append(s.Payloads, payload)
	for _, repo := range s.repos() {
		repo.Clock = created
	}
}

const gates = `apiVersion: config.openshift.io/v1
kind: FeatureGate
metadata:
  name: cluster
  annotations:
    include.release.openshift.io/self-managed-high-availability: "true"
status:
  featureGates:
  - %s:
    - name: VolumeSnapshots
`
