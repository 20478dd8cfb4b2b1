package scan

import "testing"

func TestSeverityIsReadFromAnyScannersWord(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"High": "important", " HIGH. ": "important", "High (7.5)": "important", "High(7.5)": "important",
		"IMPORTANT_VULNERABILITY_SEVERITY": "important", "medium": "moderate", "Negligible": "low", "Defcon1": "critical",
		"": "unrated", "7.5": "unrated", "Highest": "unrated",
	} {
		if got := SeverityOf(text).String(); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}
