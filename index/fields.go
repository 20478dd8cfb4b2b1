package index

import "github.com/reldex/reldex/index/internal/wire"

// The layouts of facts, which indexes and bundles share. To change one is to
// change the format.

func summaryFields(c *wire.Codec, s *Summary) {
	wire.String(c, &s.Version)
	wire.String(c, &s.Arch)
	wire.String(c, &s.Digest)
	wire.String(c, &s.ListDigest)
	wire.Time(c, &s.Created)
	wire.String(c, &s.Errata)
	wire.Int(c, &s.Form)
}

// ownFields are those that a release shares with no other.
func ownFields(c *wire.Codec, r *Release) {
	summaryFields(c, &r.Summary)
	wire.String(c, &r.Location)
	wire.String(c, &r.PromotedFrom)
	wire.List(c, &r.GateTests, gateTestsFields)
	wire.String(c, &r.Config)
	wire.String(c, &r.Metadata)
	wire.String(c, &r.References)
	wire.List(c, &r.Changelogs, changelogFields)
}

func releaseFields(c *wire.Codec, r *Release) {
	ownFields(c, r)
	wire.List(c, &r.Images, imageFields)
	wire.List(c, &r.Files, fileFields)
	wire.List(c, &r.Gates, gateSetFields)
}

func imageFields(c *wire.Codec, im *Image) {
	wire.String(c, &im.Name)
	wire.String(c, &im.Source)
	wire.String(c, &im.Versions)
	wire.String(c, &im.DisplayNames)
	wire.String(c, &im.Commit)
	wire.String(c, &im.PullSpec)
	wire.String(c, &im.Tag)
}

func fileFields(c *wire.Codec, f *File) {
	wire.String(c, &f.Name)
	wire.Int(c, &f.Sum)
}

func gateSetFields(c *wire.Codec, g *GateSet) {
	wire.String(c, &g.Profile)
	wire.String(c, &g.FeatureSet)
	wire.Strings(c, &g.Enabled)
	wire.Strings(c, &g.Disabled)
}

func gateTestsFields(c *wire.Codec, g *GateTests) {
	wire.String(c, &g.Gate)
	wire.Int(c, &g.Tests)
}

func changelogFields(c *wire.Codec, log *Changelog) {
	wire.String(c, &log.From)
	wire.List(c, &log.Components, func(c *wire.Codec, component *Component) {
		wire.String(c, &component.Name)
		wire.String(c, &component.Version)
		wire.String(c, &component.From)
	})
	wire.List(c, &log.Gates.Columns, func(c *wire.Codec, column *GateColumn) {
		wire.String(c, &column.FeatureSet)
		wire.String(c, &column.Profile)
	})
	wire.List(c, &log.Gates.Rows, func(c *wire.Codec, row *GateRow) {
		gateTestsFields(c, &row.GateTests)
		wire.Strings(c, &row.Status)
	})
	wire.List(c, &log.New, imageFields)
	wire.Strings(c, &log.Removed)
	wire.List(c, &log.Rebuilt, imageFields)
	wire.List(c, &log.Ranges, rangeFields)
}

func rangeFields(c *wire.Codec, r *Range) {
	wire.Strings(c, &r.Images)
	wire.String(c, &r.Source)
	wire.String(c, &r.From)
	wire.String(c, &r.To)
	wire.List(c, &r.Entries, func(c *wire.Codec, e *Entry) {
		wire.Strings(c, &e.Issues)
		wire.String(c, &e.Title)
		wire.Int(c, &e.PR)
		wire.Time(c, &e.Merged)
	})
	wire.Int(c, &r.Elided)
}

func branchFields(c *wire.Codec, b *Branch) {
	wire.String(c, &b.Name)
	wire.Hash(c, &b.Tip)
	wire.Bool(c, &b.Default)
}
