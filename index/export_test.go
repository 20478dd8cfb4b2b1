package index

// Breakable returns options whose writer asks before each step that changes the disk.
func Breakable(before func(step string) error) WriterOptions { return WriterOptions{before: before} }

// WithRules makes the writer publish as another version of the rules would.
func (w *Writer) WithRules(rules int) error {
	w.next.rules = rules
	return w.switchOver()
}
