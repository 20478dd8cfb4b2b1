package fact

import "cmp"

// preferBulletin puts a file of vex-feed/ above one of vex/ whatever their dates. Red Hat
// writes both at about the same time, and the older form says less.
func preferBulletin(a, b *Bulletin) int {
	dateA, dateB := dateOfReading(a.Updated, a.reading), dateOfReading(b.Updated, b.reading)
	return cmp.Or(compareBools(a.FromVEXFeed, b.FromVEXFeed), cmp.Compare(dateA.Unix(), dateB.Unix()), cmp.Compare(a.reading, b.reading))
}

// AddBulletins stages bulletins, and counts those that are new or later than what was held.
//
// Of a withdrawn one, the id and the date are kept, even if it was never held and is not
// counted. So a deletion may come before its file, and the index knows which files it has read.
func (w *Writer) AddBulletins(all ...Bulletin) (changed int, err error) {
	for _, b := range all {
		isCounted := true
		if b.Withdrawn {
			held, err := bulletins.Staged(w.stage, bulletins.Key(&b))
			if err != nil {
				return changed, err
			}
			isCounted = held != nil && !held.Withdrawn
			b = Bulletin{ID: b.ID, Updated: b.Updated, Withdrawn: true, FromVEXFeed: b.FromVEXFeed}
		}
		b.reading = presentReading
		n, err := bulletins.Add(w.stage, b)
		if err != nil {
			return changed, err
		}
		if isCounted {
			changed += n
		}
	}
	return changed, nil
}

// HoldsBulletin reports whether reading a file would bring nothing new. Only the
// file's ID, Updated and FromVEXFeed need be set.
func (w *Writer) HoldsBulletin(file Bulletin) (bool, error) {
	held, err := bulletins.Staged(w.stage, bulletins.Key(&file))
	file.reading = presentReading
	return held != nil && preferBulletin(held, &file) >= 0, err
}
