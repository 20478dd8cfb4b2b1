package derive

import "github.com/reldex/reldex/index/internal/wire"

// CommitFields describes a Commit to a codec.
func CommitFields(c *wire.Codec, commit *Commit) {
	wire.Hash(c, &commit.Hash)
	wire.Ints(c, &commit.Backs)
	wire.String(c, &commit.Author)
	wire.Int(c, &commit.AuthorTime)
	wire.Int(c, &commit.CommitTime)
	wire.String(c, &commit.Message)
}

// ChangeFields describes a Change, or the lack of one, to a codec. Queries read
// what older rules wrote, so a new field goes into a new section at the end.
func ChangeFields(c *wire.Codec, at **Change) {
	present := *at != nil
	if wire.Bool(c, &present); !present {
		return
	}
	if *at == nil {
		*at = new(Change)
	}
	change := *at
	wire.Hash(c, &change.Hash)
	wire.Int(c, &change.PR)
	wire.String(c, &change.Title)
	wire.String(c, &change.Head)
	wire.String(c, &change.Branch)
	wire.Int(c, &change.Merged)
	wire.Int(c, &change.Size)
	wire.Bool(c, &change.Default)
	wire.Bool(c, &change.Routine)
	wire.Bool(c, &change.Revert)
	wire.Bool(c, &change.Aside)
	wire.List(c, &change.Mentions, func(c *wire.Codec, m *Mention) {
		wire.String(c, &m.ID)
		wire.Int(c, &m.Place)
		wire.Bool(c, &m.Fix)
		wire.Int(c, &m.Commit)
		wire.Int(c, &m.Topic)
	})
	wire.List(c, &change.Links, func(c *wire.Codec, l *Link) {
		wire.Int(c, &l.By)
		wire.Int(c, &l.Of)
		wire.Int(c, &l.Evidence)
		wire.Bool(c, &l.Partial)
		wire.Bool(c, &l.Adds)
		wire.List(c, &l.Pairs, func(c *wire.Codec, p *Pair) {
			wire.Int(c, &p.By)
			wire.Int(c, &p.Of)
		})
		wire.Ints(c, &l.Omits)
	})
	wire.Ints(c, &change.Undone)
	wire.String(c, &change.From)
	wire.String(c, &change.To)
	wire.Section(c, 1, func(c *wire.Codec) { wire.Bool(c, &change.Adapted) })
	wire.Skip(c)
}
