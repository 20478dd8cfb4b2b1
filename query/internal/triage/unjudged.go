package triage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// OutsideImage is an image that no indexed payload is known to have, such as an operator's.
type OutsideImage struct {
	Image    string `json:"image"`
	Findings int    `json:"findings"`
	Reason   string `json:"reason"`
	// Unidentified is set if it may be a payload's all the same, as one with no digest may.
	Unidentified bool `json:"unidentified,omitempty"`
}

// NotUnderstood is a row or a file that gave no finding, though it may have one.
type NotUnderstood struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"` // of a table's row
	Reason string `json:"reason"`
}

func (n NotUnderstood) String() string {
	if n.Line == 0 {
		return n.File + ": " + n.Reason
	}
	return fmt.Sprintf("%s, line %d: %s", n.File, n.Line, n.Reason)
}

// NotUnderstood lists such rows and files, in the report's order.
func (r *Result) NotUnderstood() []NotUnderstood {
	entries := []NotUnderstood{}
	for _, row := range r.Rows {
		if row.Problem == "" {
			continue
		}
		entry := NotUnderstood{File: row.File.Name, Reason: row.Problem}
		if row.Line != nil {
			entry.Line = row.Line.Number
		}
		entries = append(entries, entry)
	}
	return entries
}

// OutsideImages lists such images, by name.
func (r *Result) OutsideImages() []OutsideImage {
	counts := map[OutsideImage]int{}
	for _, row := range r.Rows {
		if tie := row.Tie; row.isOutside() {
			counts[OutsideImage{Image: tie.Scanned, Reason: tie.Outside, Unidentified: tie.Unidentified}]++
		}
	}
	images := slices.AppendSeq([]OutsideImage{}, maps.Keys(counts))
	slices.SortFunc(images, func(a, b OutsideImage) int {
		return cmp.Or(strings.Compare(a.Image, b.Image), strings.Compare(a.Reason, b.Reason))
	})
	for i, image := range images {
		images[i].Findings = counts[image]
	}
	return images
}

func (row Row) isOutside() bool { return row.Tie != nil && row.Tie.Outside != "" }

// Unjudged says why a row has no verdict, or returns "".
func (row Row) Unjudged() string {
	switch {
	case row.Problem != "" && row.Line == nil:
		return row.File.Name + ": " + row.Problem
	case row.Problem != "":
		return row.Problem
	case row.isOutside():
		return row.Tie.Outside
	case !row.Finding.counts:
		return "it is below the severity that counts"
	}
	return ""
}
