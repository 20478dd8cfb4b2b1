package ids

import "testing"

func TestKindOf(t *testing.T) {
	for id, want := range map[string]Kind{
		"2084450": Bugzilla, "OCPBUGS-1": JiraBug, "OCPBUGSM-22": JiraBug, "MON-3421": JiraTask, "K8S2-7": JiraTask,
		"CVE-2023-44487": CVE, "CVE-2023": None, "CVE-23-44487": None, "CVE-2023-1": None,
		"": None, "-": None, "OCPBUGS-": None, "OCPBUGS-1a": None, "mon-1": None, "4X-1": None, "MON-1-2": None,
	} {
		if got := KindOf(id); got != want {
			t.Errorf("KindOf(%q) = %d, want %d", id, got, want)
		}
	}
}
