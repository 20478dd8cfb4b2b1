package streamfile

import (
	"github.com/reldex/reldex/index/internal/wire"
	"github.com/reldex/reldex/index/release"
)

// These are the layouts of a release, which indexes and bundles share. They never
// grow, for that would change every release's fingerprint: a new fact is a fact set.

// SummaryFields describes a release's summary to a codec.
func SummaryFields(c *wire.Codec, s *release.Summary) {
	wire.String(c, &s.Version)
	wire.String(c, &s.Arch)
	wire.String(c, &s.Digest)
	wire.String(c, &s.ListDigest)
	wire.Time(c, &s.Created)
	wire.String(c, &s.Errata)
	wire.Int(c, &s.Form)
}

// ownFields are those that a release shares with no other.
func ownFields(c *wire.Codec, r *release.Release) {
	SummaryFields(c, &r.Summary)
	wire.String(c, &r.Location)
	wire.String(c, &r.PromotedFrom)
	wire.List(c, &r.GateTests, gateTestsFields)
	wire.String(c, &r.Config)
	wire.String(c, &r.Metadata)
	wire.String(c, &r.References)
	wire.List(c, &r.Changelogs, changelogFields)
}

// Encode returns a release's record.
func Encode(r *release.Release) []byte { return wire.Append(nil, r, ReleaseFields) }

// ReleaseFields describes a whole release to a codec.
func ReleaseFields(c *wire.Codec, r *release.Release) {
	ownFields(c, r)
	wire.List(c, &r.Images, imageFields)
	wire.List(c, &r.Files, fileFields)
	wire.List(c, &r.Gates, gateSetFields)
}

func imageFields(c *wire.Codec, im *release.Image) {
	wire.String(c, &im.Name)
	wire.String(c, &im.Source)
	wire.String(c, &im.Versions)
	wire.String(c, &im.DisplayNames)
	wire.String(c, &im.Commit)
	wire.String(c, &im.PullSpec)
	wire.String(c, &im.Tag)
}

func fileFields(c *wire.Codec, f *release.File) {
	wire.String(c, &f.Name)
	wire.Int(c, &f.Sum)
}

func gateSetFields(c *wire.Codec, g *release.GateSet) {
	wire.String(c, &g.Profile)
	wire.String(c, &g.FeatureSet)
	wire.Strings(c, &g.Enabled)
	wire.Strings(c, &g.Disabled)
}

func gateTestsFields(c *wire.Codec, g *release.GateTests) {
	wire.String(c, &g.Gate)
	wire.Int(c, &g.Tests)
}

func changelogFields(c *wire.Codec, log *release.Changelog) {
	wire.String(c, &log.From)
	wire.List(c, &log.Components, func(c *wire.Codec, component *release.Component) {
		wire.String(c, &component.Name)
		wire.String(c, &component.Version)
		wire.String(c, &component.From)
	})
	wire.List(c, &log.Gates.Columns, func(c *wire.Codec, column *release.GateColumn) {
		wire.String(c, &column.FeatureSet)
		wire.String(c, &column.Profile)
	})
	wire.List(c, &log.Gates.Rows, func(c *wire.Codec, row *release.GateRow) {
		gateTestsFields(c, &row.GateTests)
		wire.Strings(c, &row.Status)
	})
	wire.List(c, &log.New, imageFields)
	wire.Strings(c, &log.Removed)
	wire.List(c, &log.Rebuilt, imageFields)
	wire.List(c, &log.Ranges, rangeFields)
}

func rangeFields(c *wire.Codec, r *release.Range) {
	wire.Strings(c, &r.Images)
	wire.String(c, &r.Source)
	wire.String(c, &r.From)
	wire.String(c, &r.To)
	wire.List(c, &r.Entries, func(c *wire.Codec, e *release.Entry) {
		wire.Strings(c, &e.Issues)
		wire.String(c, &e.Title)
		wire.Int(c, &e.PR)
		wire.Time(c, &e.Merged)
	})
	wire.Int(c, &r.Elided)
}
