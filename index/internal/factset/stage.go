package factset

// Known are the fact sets that this version knows.
var Known Kinds

// Declare makes a fact set known. Package fact calls it once for each, from a package variable.
func Declare[T any](set Set[T]) *Set[T] {
	Known = append(Known, &set)
	return &set
}

// A Stage gives work one set as the next publish would have it, and keeps others from it meanwhile.
type Stage func(id ID, work func(*Staged) error) error

// Add stages records by their set's merge rule, and counts those that changed it.
func (stage Stage) Add(id ID, records []Record) (changed int, err error) {
	if len(records) == 0 {
		return 0, nil
	}
	err = stage(id, func(staged *Staged) error {
		for _, r := range records {
			if isNews, err := staged.Add(r); err != nil {
				return err
			} else if isNews {
				changed++
			}
		}
		return nil
	})
	return changed, err
}

// Add is [Stage.Add] for facts that are not encoded yet.
func (s *Set[T]) Add(stage Stage, all ...T) (changed int, err error) {
	records := make([]Record, len(all))
	for i := range all {
		records[i] = s.Encode(&all[i])
	}
	return stage.Add(s.ID, records)
}

// Staged returns the fact with a key as the next publish would have it, or nil.
func (s *Set[T]) Staged(stage Stage, key Key) (fact *T, err error) {
	err = stage(s.ID, func(staged *Staged) (err error) {
		if value, ok := staged.Value(key); ok {
			fact = new(T)
			*fact, err = s.Decode(value)
		}
		return err
	})
	return fact, err
}

// AllStaged returns all of the set's facts as the next publish would have them.
func (s *Set[T]) AllStaged(stage Stage) (all []T, err error) {
	err = stage(s.ID, func(staged *Staged) error {
		for _, r := range staged.Records() {
			fact, err := s.Decode(r.Value)
			if err != nil {
				return err
			}
			all = append(all, fact)
		}
		return nil
	})
	return all, err
}
