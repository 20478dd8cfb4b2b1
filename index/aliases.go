package index

import (
	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/release"
)

// The names below are those of packages release and git, which describe them.

// Release is [release.Release].
type Release = release.Release

// Summary is [release.Summary].
type Summary = release.Summary

// Form is [release.Form].
type Form = release.Form

// Image is [release.Image].
type Image = release.Image

// File is [release.File].
type File = release.File

// GateSet is [release.GateSet].
type GateSet = release.GateSet

// GateTests is [release.GateTests].
type GateTests = release.GateTests

// Changelog is [release.Changelog].
type Changelog = release.Changelog

// Component is [release.Component].
type Component = release.Component

// GateTable is [release.GateTable].
type GateTable = release.GateTable

// GateColumn is [release.GateColumn].
type GateColumn = release.GateColumn

// GateRow is [release.GateRow].
type GateRow = release.GateRow

// Range is [release.Range].
type Range = release.Range

// Entry is [release.Entry].
type Entry = release.Entry

// Stream is [release.Stream].
type Stream = release.Stream

// Versions is [release.Versions].
type Versions = release.Versions

// Hash is [git.Hash].
type Hash = git.Hash

// Commit is [git.Commit].
type Commit = git.Commit

// Branch is [git.Branch].
type Branch = git.Branch

// The forms of a release.
const (
	FormChangelog  = release.FormChangelog
	FormListing    = release.FormListing
	FormReferences = release.FormReferences
	FormInfo       = release.FormInfo
	FormManifests  = release.FormManifests
	FormImage      = release.FormImage
)

// ParseArch is [release.ParseArch].
func ParseArch(name string) (arch string, ok bool) { return release.ParseArch(name) }

// ParseTag is [release.ParseTag].
func ParseTag(tag string) (version, arch string, ok bool) { return release.ParseTag(tag) }

// ParseVersions is [release.ParseVersions].
func ParseVersions(text string) (Versions, error) { return release.ParseVersions(text) }

// StreamOf is [release.StreamOf].
func StreamOf(version string) Stream { return release.StreamOf(version) }

// CompareVersions is [release.CompareVersions].
func CompareVersions(a, b string) int { return release.CompareVersions(a, b) }

// RepoName is [release.RepoName].
func RepoName(source string) string { return release.RepoName(source) }

// ParseHash is [git.ParseHash].
func ParseHash(s string) (h Hash, ok bool) { return git.ParseHash(s) }
