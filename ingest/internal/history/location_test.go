package history

import (
	"path/filepath"
	"testing"
)

func TestLocate(t *testing.T) {
	rewrites := []Rewrite{
		{"https://a.test/", "https://mirror.test/a/"},
		{"https://a.test/special/", "git@mirror.test:special/"},
		{"https://b.test", "https://me:secret@mirror.test"},
		{"https://c.test/org", "/srv/clones"},
		{"http://", "ssh://git@"},
	}
	const refused = ""
	for source, want := range map[string]string{
		"https://a.test/org/repo":      "https://mirror.test/a/org/repo",
		" https://a.test/org/repo/ ":   "https://mirror.test/a/org/repo",
		"https://a.test/special/repo":  "ssh://git@mirror.test/special/repo",
		"https://b.test/repo":          "https://me:secret@mirror.test/repo",
		"https://c.test/org/repo.git":  filepath.FromSlash("/srv/clones/repo"),
		"https://c.test/org-2/repo":    filepath.FromSlash("/srv/clones/-2/repo"),
		"http://d.test/repo":           "ssh://git@d.test/repo",
		"git@d.test:org/repo.git":      "ssh://git@d.test/org/repo.git",
		"https://who:what@D.test/repo": "https://d.test/repo",

		"":                              refused,
		"/srv/private":                  refused,
		"../private":                    refused,
		`C:\private`:                    refused,
		"file:///srv/private":           refused,
		"file://localhost/srv/private":  refused,
		"ext::sh -c date":               refused,
		"git://d.test/repo":             refused,
		"git@d.test:--upload-pack=x":    refused,
		"https://a.test/../private":     refused,
		"https://a.test/%2e%2e/private": refused,
		"https://a.test/repo?x=":        refused,
		"https://c.test/org/../private": refused,
		"https://c.test/org../private":  refused,
		`https://c.test/org/..\private`: refused,
		"https://b.test.d.test/repo":    refused,
		"https://b.test@d.test/repo":    refused,
		"https://b.test:8443/repo":      refused,
	} {
		loc, err := locate(source, rewrites)
		got := loc.dir
		if loc.url != nil {
			got = loc.url.String()
		}
		if got != want || (err != nil) != (want == refused) {
			t.Errorf("%q leads to %q (%v), want %q", source, got, err, want)
		}
	}
}

func TestPayloadCannotNameLocalRepository(t *testing.T) {
	t.Parallel()
	up := newUpstream(t)
	opts := Options{Offline: true, Dir: filepath.Join(up.root, "clones"), Rewrites: []Rewrite{{"https://git.test/", filepath.Join(up.root, "mirror")}}}
	for _, source := range []string{
		up.dir, "file://" + up.dir, "file://localhost" + up.dir,
		"https://git.test/../org/repo", "https://other.test/../../org/repo", "https://../org/repo", "git@..:org/repo",
	} {
		expectError(t, fetchError(t, opts, source), "not")
	}
}

func TestIsRelease(t *testing.T) {
	for branch, want := range map[string]bool{
		"release-4.17": true, "openshift-4.2": true, "release/v1.30": true, "enterprise-3.11": true, "rhaos-4.1": true,
		"main": false, "4.17": false, "release-4": false, "release-4.17.1": false, "release-4.17-fix": false,
		"cherry-pick-12-to-release-4.17": false, "dependabot/go_modules/lib-1.2": false,
	} {
		if isRelease(branch) != want {
			t.Errorf("isRelease(%q) = %t", branch, !want)
		}
	}
}
