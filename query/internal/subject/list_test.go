package subject

import (
	"strings"
	"testing"
)

func TestListsAsPeopleSaveThem(t *testing.T) {
	long := strings.Repeat("word ", MaxLength)
	for name, c := range map[string]struct {
		text, want string
		notes      int
	}{
		"bullets":         {"- OCPBUGS-1\n* MON-2\n3. org/repo#3\n•\tCVE-2031-1234\n", "OCPBUGS-1 MON-2 org/repo#3 CVE-2031-1234", 0},
		"a bug's number":  {"# from the ticket\n#2001001\n#12\n", "2001001 invalid", 0},
		"any line end":    {"OCPBUGS-1\rOCPBUGS-2\r\nOCPBUGS-3", "OCPBUGS-1 OCPBUGS-2 OCPBUGS-3", 0},
		"rows alone":      {"OCPBUGS-1,\"Leaks, sometimes\",Closed\n│ yaml │ CVE-2031-1234 │ LOW │", "OCPBUGS-1 CVE-2031-1234", 0},
		"a spreadsheet":   {"sep=;\nWeek 3 of 2031\n\nSummary;Issue key\n\"After OCPBUGS-9,\nit leaks\";OCPBUGS-1\nCVE-2031-1234 in yaml;OCPBUGS-2\nTotal;2\n", "OCPBUGS-1 OCPBUGS-2", 4},
		"a drawn table":   {"┌──┬──┐\n│ Title │ Vulnerability │\n├──┼──┤\n│ A 5\" disk │ CVE-2031-1234 │\n│ is full │  │\n└──┴──┘", "CVE-2031-1234", 1},
		"a row with none": {"Key,Summary\nOCPBUGS-1,Leak\n,Crash\n", "OCPBUGS-1 invalid", 1},
		"a mistyped id":   {"CVE-2031,high\nName,Key\nCVE-2031-1234", "invalid invalid CVE-2031-1234", 0},
		"only words":      {"what fixed it\n", "invalid", 0},
		"a long row":      {"CVE-2031-1234," + long + "\nOCPBUGS-1", "CVE-2031-1234 OCPBUGS-1", 0},
		"an endless line": {"OCPBUGS-1\n" + strings.Repeat("x", 3*maxLine) + "\nOCPBUGS-2", "OCPBUGS-1 invalid OCPBUGS-2", 0},
	} {
		var got []string
		notes := 0
		for entry, err := range List(strings.NewReader(c.text), func(string, string) { notes++ }) {
			if err != nil {
				t.Fatal(err)
			}
			s, err := Parse(entry)
			if err != nil {
				s.ID = "invalid"
			}
			got = append(got, s.String())
		}
		if strings.Join(got, " ") != c.want || notes != c.notes {
			t.Errorf("%s: got %q with %d notes, want %q with %d", name, got, notes, c.want, c.notes)
		}
	}
}
