package web

import (
	"slices"
	"strconv"
	"time"
)

// A percent is a place or a length in a picture, as SVG writes it.
type percent float64

func (p percent) String() string { return strconv.FormatFloat(float64(p), 'f', 2, 64) + "%" }

// A label is some text at a place on an axis.
type label struct {
	X    percent
	Text string
	// Crowded says that only a wide screen has room for it.
	Crowded bool
}

// Anchor returns the side of the text that stands at X, to keep it in the picture.
func (l label) Anchor() string {
	switch {
	case l.X < 12:
		return "start"
	case l.X > 88:
		return "end"
	}
	return "middle"
}

// extent returns where the label starts and ends, given a character's share of the picture.
func (l label) extent(char percent) (left, right percent) {
	width := char * percent(len(l.Text)+1)
	switch l.Anchor() {
	case "start":
		return l.X, l.X + width
	case "end":
		return l.X - width, l.X
	}
	return l.X - width/2, l.X + width/2
}

// fits reports whether the label stays in the picture and clear of some others.
func (l label) fits(others []label, char percent) bool {
	const margin = 5
	left, right := l.extent(char)
	return left >= -margin && right <= 100+margin && !slices.ContainsFunc(others, func(other label) bool {
		otherLeft, otherRight := other.extent(char)
		return left < otherRight && otherLeft < right
	})
}

// space drops the labels that would overlap, and marks those that would on a
// phone. Later ones win, for the last word on a fix is the one that holds.
func space(marks []mark) {
	const wide, narrow = 1, 2.5 // a character's share of the picture
	var onWide, onNarrow []label
	for i := range slices.Backward(marks) {
		m := &marks[i]
		if !m.fits(onWide, wide) {
			m.Text = ""
			continue
		}
		onWide, m.Crowded = append(onWide, m.label), !m.fits(onNarrow, narrow)
		if !m.Crowded {
			onNarrow = append(onNarrow, m.label)
		}
	}
}

// An axis maps a stretch of time onto the width of a picture.
type axis struct{ start, end time.Time }

// axisAround returns an axis that holds some moments, with a margin.
func axisAround(moments []time.Time) axis {
	first, last := slices.MinFunc(moments, time.Time.Compare), slices.MaxFunc(moments, time.Time.Compare)
	margin := max(last.Sub(first)/10, 3*24*time.Hour)
	return axis{first.Add(-margin).UTC(), last.Add(margin).Add(margin / 2).UTC()}
}

func (a axis) holds(t time.Time) bool { return !t.Before(a.start) && !t.After(a.end) }

// place returns where a moment lies, or the nearer end if it is off the axis.
func (a axis) place(t time.Time) percent {
	return percent(min(max(100*float64(t.Unix()-a.start.Unix())/float64(a.end.Unix()-a.start.Unix()), 0), 100))
}

// dates labels the axis in the finest unit that needs no more than eight labels.
func (a axis) dates() (labels []label) {
	const day, month = "2 Jan 2006", "Jan 2006"
	units := []struct {
		months, days int
		layout       string
	}{{0, 2, day}, {0, 7, day}, {0, 14, day}, {1, 0, month}, {2, 0, month}, {3, 0, month}, {6, 0, month}, {12, 0, "2006"}, {24, 0, "2006"}, {120, 0, "2006"}}
	for _, unit := range units {
		labels = nil
		for t := time.Date(a.start.Year(), 1, 1, 0, 0, 0, 0, time.UTC); t.Before(a.end) && len(labels) <= 8; t = t.AddDate(0, unit.months, unit.days) {
			if x := a.place(t); x > 4 && x < 96 {
				labels = append(labels, label{X: x, Text: t.Format(unit.layout)})
			}
		}
		if len(labels) <= 8 {
			break
		}
	}
	for i := range labels {
		labels[i].Crowded = len(labels) > 3 && i%(len(labels)/4+1) != 0
	}
	return labels
}

func date(t time.Time) string {
	if t.IsZero() {
		return "unknown"
	}
	return t.UTC().Format(time.DateOnly)
}
