package derive

import (
	"fmt"
	"testing"
)

// Existing indexes hold these numbers. To change one changes their answers.
func TestStoredNumbersKeepTheirMeanings(t *testing.T) {
	for number, want := range []string{"title", "branch", "commit"} {
		if got := Place(number).String(); got != want {
			t.Errorf("place %d is %q, want %q", number, got, want)
		}
	}
	meanings := []string{
		"cherry-pick branch false", "cherry-pick trailer false", "same commit false", "named pull request false",
		"same title false", "same issue false", "revert trailer true", "revert branch true", "revert title true",
		"same subjects false", "similar title false",
	}
	for number, want := range meanings {
		if got := fmt.Sprint(Evidence(number), " ", Evidence(number).IsRevert()); got != want {
			t.Errorf("evidence %d is %q, want %q", number, got, want)
		}
	}
	if len(kinds) != len(meanings) {
		t.Errorf("%d kinds of evidence, of which %d are pinned here", len(kinds), len(meanings))
	}
}
