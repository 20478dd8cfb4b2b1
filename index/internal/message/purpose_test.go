package message

import "testing"

func TestWhatATitleIsFor(t *testing.T) {
	for name, c := range map[string]struct {
		is      func(string) bool
		yes, no []string
	}{
		"housekeeping": {
			IsHousekeeping,
			[]string{"WIDGET-1: add Ann to OWNERS", "Update reviewers", "e2e: skip the gear test", "Unblock CI", "Updating the image to be consistent with ART"},
			[]string{"machine-approver: renew requests", "Look up the owners of a pod by their UID", "Oil the gears and add a test"},
		},
		"generated": {
			testProjects.IsGenerated,
			[]string{"assets: regenerate", "go mod tidy", "vendor: revendor", "Run make update-codegen"},
			[]string{"vendor: bump gears to 1.2.3", "Regenerate the certificate when it expires", "Update files"},
		},
		"dependency": {
			UpdatesDependency,
			[]string{"Bump gears", "Update gears to v1.2.3", "Upgraded the gears dependency"},
			[]string{"Update the status when a gear stops", "Support gears 1.2"},
		},
		"changelog": {
			testProjects.isChangelog,
			[]string{"changelog: note the fix for CVE-2031-1234", "WIDGET-1: Update CHANGELOG"},
			[]string{"Stop the crash in the changelog viewer", "Update gears and the changelog"},
		},
	} {
		for want, titles := range map[bool][]string{true: c.yes, false: c.no} {
			for _, title := range titles {
				if c.is(title) != want {
					t.Errorf("%s of %q is not %t", name, title, want)
				}
			}
		}
	}
}
