package update

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Listed counts the entries of all channels. They only grow, so this tells the age of a
// copy. The times of its files do not: `cp -r` and `git clone` set them anew.
func (d *Data) Listed() (count int) {
	for _, channel := range d.Channels {
		count += len(channel.Versions)
	}
	return count
}

// Blocked counts the blocks, with or without a risk, and those among them that name a fix.
func (d *Data) Blocked() (blocks, withFix int) {
	blocks = len(d.Removed)
	for _, declared := range d.Declared {
		for _, b := range declared.Blocks {
			blocks++
			if b.FixedIn != "" {
				withFix++
			}
		}
	}
	return blocks, withFix
}

// WithBlocksOf returns the data with every block that only another copy has. A block that
// both have keeps its wording, and gains the other's fix if it names none.
func (d *Data) WithBlocksOf(other *Data) *Data {
	type identity struct{ risk, to, from string }
	joined := *d
	joined.Removed, joined.Declared = slices.Concat(d.Removed, other.Removed), nil
	blocks := map[identity]*Block{}
	for _, declared := range slices.Concat(d.Declared, other.Declared) {
		var added []Block
		for _, b := range declared.Blocks {
			if held := blocks[identity{declared.Name, b.To, b.From}]; held != nil {
				held.FixedIn = cmp.Or(held.FixedIn, b.FixedIn)
			} else {
				added = append(added, b)
			}
		}
		for i, b := range added {
			blocks[identity{declared.Name, b.To, b.From}] = &added[i]
		}
		joined.Declared = append(joined.Declared, Declaration{declared.Risk, added})
	}
	joined.Sort()
	return &joined
}

// Sort puts the data in the one order in which it is stored, with each wording of a risk once.
func (d *Data) Sort() {
	byWording := map[string]Declaration{}
	for _, next := range d.Declared {
		if wording := fmt.Sprintf("%q", next.Risk); len(next.Blocks) > 0 {
			byWording[wording] = Declaration{next.Risk, append(byWording[wording].Blocks, next.Blocks...)}
		}
	}
	d.Declared, d.Removed = nil, sortedBlocks(d.Removed)
	for _, wording := range slices.Sorted(maps.Keys(byWording)) {
		d.Declared = append(d.Declared, Declaration{byWording[wording].Risk, sortedBlocks(byWording[wording].Blocks)})
	}
	d.Added = slices.SortedFunc(slices.Values(d.Added), CompareEdges)
	d.Channels = slices.SortedFunc(slices.Values(d.Channels), func(a, b Channel) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), slices.Compare(a.Versions, b.Versions))
	})
}

func sortedBlocks(blocks []Block) []Block {
	return slices.Compact(slices.SortedFunc(slices.Values(blocks), func(a, b Block) int {
		return cmp.Or(strings.Compare(a.To, b.To), strings.Compare(a.From, b.From), strings.Compare(a.FixedIn, b.FixedIn))
	}))
}

// CompareEdges orders edges by the release that they lead to.
func CompareEdges(a, b Edge) int {
	return cmp.Or(strings.Compare(a.To, b.To), strings.Compare(a.From, b.From))
}
