package release

// Outcome is what adding a release did.
type Outcome string

// The outcomes of adding a release to an index.
const (
	Added     Outcome = "added"
	Completed Outcome = "completed" // it was known in part, or had been misread
	Known     Outcome = "known"
)
