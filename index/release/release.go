// Package release describes release payloads: their images, their versions and
// streams, and the changelogs that were published for them. It reads no file.
package release

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"
)

// A Form is the kind of source that a release was read from.
type Form uint8

// The forms of a release, from the least to the most complete. The numbers are stored.
const (
	FormChangelog  Form = 1 // named by a published changelog: only the images that changed
	FormListing    Form = 2 // every image's name and commit, as `info --commits` prints them
	FormReferences Form = 3 // the image-references file
	FormInfo       Form = 4 // `info -o json`: all but the files and feature gates
	FormManifests  Form = 5 // the files of release-manifests/, without the image around them
	FormImage      Form = 6 // the release image
)

// Summary identifies a release. Any field but Version and Form may be unknown,
// and is then zero.
type Summary struct {
	Version    string
	Arch       string // as Go and registries name it (amd64, arm64), or "multi"
	Digest     string // of the image's manifest
	ListDigest string // of the manifest list that the image was chosen from
	Created    time.Time
	Errata     string // URL
	Form       Form
}

// Release is all that the index knows of one release payload.
type Release struct {
	Summary
	Location     string // the pull spec that it was read from
	PromotedFrom string // the build that it was promoted from
	Images       []Image

	// Files lists release-manifests/ by name, less image-references and
	// release-metadata. It, Gates and GateTests are known from FormManifests on.
	Files     []File
	Gates     []GateSet
	GateTests []GateTests
	// AdminGates is not nil in a release that was just read from a payload with a file of them.
	// The index keeps them apart, and does not fill this in.
	AdminGates []AdminGate

	// These hold compact JSON, in the shape that `oc adm release info -o json` gives it.
	Config     json.RawMessage // the image's configuration
	Metadata   json.RawMessage // release-metadata
	References json.RawMessage // image-references, less its tags, which Images hold

	// Changelogs are the published changelogs that lead to this release.
	Changelogs []Changelog
}

// Image is one component of a release. Any field but Name may be empty.
type Image struct {
	Name         string
	PullSpec     string // a bare digest or ":tag" if it is known from a changelog
	Source       string // the repository's location, as the payload spells it
	Commit       string
	Versions     string          // comma-separated component=version pairs
	DisplayNames string          // comma-separated component=name pairs
	Tag          json.RawMessage // the whole entry of image-references, compact
}

// Digest returns the digest in the image's pull spec, if it has one.
func (im Image) Digest() string {
	digest := im.PullSpec[strings.LastIndexByte(im.PullSpec, '@')+1:]
	if !strings.HasPrefix(digest, "sha256:") && !strings.HasPrefix(digest, "sha512:") {
		return ""
	}
	return digest
}

// File is a file of a payload. Its content is not kept.
type File struct {
	Name string
	Sum  uint64 // the first eight bytes of its SHA-256, big-endian
}

// AdminGate is something that an administrator must acknowledge before a cluster leaves its stream.
type AdminGate struct {
	Key  string // such as ack-4.18-kube-1.32-api-removals-in-4.19
	Text string
}

// IsAdminGatesFile reports whether a payload's file is the one that has its admin gates.
func IsAdminGatesFile(name string) bool {
	return name == "0000_00_cluster-version-operator_01_admingate_configmap.yaml"
}

// GateSet is one FeatureGate manifest.
type GateSet struct {
	Profile    string // Hypershift, SelfManagedHA or SingleNode; empty if it holds for all
	FeatureSet string // Default, TechPreviewNoUpgrade, …
	Enabled    []string
	Disabled   []string
}

// GateTests counts the tests that a payload reports for a feature gate.
type GateTests struct {
	Gate  string
	Tests int
}

// PullDigest returns the digest that clusters know the release by, if any.
func (s Summary) PullDigest() string { return cmp.Or(s.ListDigest, s.Digest) }
