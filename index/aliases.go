package index

import "github.com/reldex/reldex/index/release"

// A program that only lists releases needs no other package than this one.
type (
	// Release is [release.Release].
	Release = release.Release
	// Summary is [release.Summary].
	Summary = release.Summary
	// Image is [release.Image].
	Image = release.Image
	// Entry is [release.Entry].
	Entry = release.Entry
)

// FormReferences is [release.FormReferences].
const FormReferences = release.FormReferences
