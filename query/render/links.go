// Package render writes the formats that other programs define: oc's changelog, OpenVEX,
// oc-mirror's image sets, and a scanner's own rows as CSV. All else is worded in package report.
//
// [Markdown] and [JSON] are byte for byte those of `oc adm release info --changelog`, with
// one more section or key if there are gaps. Only what equals oc's output keeps the control
// characters of a title: a complete log has none.
package render

import (
	"bytes"
	"cmp"
	"net/url"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/document"
)

// Links says where ids lead. The zero value links as oc does.
type Links struct {
	// Jira is the base URL of Jira, such as https://redhat.atlassian.net.
	Jira     string
	Trackers []Tracker
}

// Tracker is where the keys of one project lead, if not to Jira.
type Tracker struct {
	Project string `json:"project"` // such as ACME, for ACME-12; or CVE, or BZ for Bugzilla's numbers
	URL     string `json:"url"`     // with {id} for the whole key, or {number} for what follows the project
}

// URL returns the page of an id.
func (l Links) URL(id string) string {
	project, number, isKey := strings.Cut(id, "-")
	if !isKey {
		project, number = "BZ", id
	}
	for _, t := range l.Trackers {
		if strings.EqualFold(t.Project, project) {
			return strings.NewReplacer("{id}", id, "{number}", number).Replace(t.URL)
		}
	}
	switch {
	case !isKey:
		return "https://bugzilla.redhat.com/show_bug.cgi?id=" + id
	case project == "CVE" && strings.Contains(number, "-"):
		return "https://access.redhat.com/security/cve/" + id
	case index.KindOfID(id).IsVulnerability():
		return "https://osv.dev/vulnerability/" + id
	}
	return strings.TrimSuffix(strings.TrimRight(cmp.Or(l.Jira, "https://issues.redhat.com"), "/"), "/browse") + "/browse/" + id
}

// Piece is a piece of a title. If it is an id, it has a URL.
type Piece struct {
	Text string
	URL  string
}

// Title cuts a title at the ids that stand in it. The pieces are [document.Printable].
func (l Links) Title(title string) (pieces []Piece) {
	title = document.Printable(title)
	at := 0
	for _, issue := range index.FindIssues(title) {
		// An id inside an address is a link already.
		if word := title[strings.LastIndexByte(title[:issue.Start], ' ')+1 : issue.Start]; issue.Start >= at && !strings.Contains(word, "://") {
			pieces = append(pieces, Piece{Text: title[at:issue.Start]}, Piece{title[issue.Start:issue.End], l.URL(issue.ID)})
			at = issue.End
		}
	}
	return append(pieces, Piece{Text: title[at:]})
}

func isBugzilla(id string) bool { return !strings.Contains(id, "-") }

// A repoPage is a repository's location as oc links to it.
type repoPage struct {
	url      string
	onGitHub bool
}

func repoPageOf(source string) repoPage {
	var host, path string
	if user, rest, isSCP := strings.Cut(source, "@"); isSCP && !strings.ContainsAny(user, ":/") && strings.Contains(rest, ":") {
		host, path, _ = strings.Cut(rest, ":")
	} else if u, err := url.Parse(source); err == nil {
		host, path = u.Host, u.Path
	}
	return repoPage{"https://" + host + path, host == "github.com"}
}

func short(commit string) string { return commit[:min(len(commit), 8)] }

// statesCommit reports whether an image has the annotation for its commit,
// which oc links even if it is empty.
func statesCommit(im index.Image) bool {
	return im.Commit != "" || bytes.Contains(im.Tag, []byte(`"io.openshift.build.commit.id":`))
}

// imageRef returns an image's digest, else its tag, else its whole pull spec.
func imageRef(im index.Image) (ref string, isTag bool) {
	if digest := im.Digest(); digest != "" {
		return digest, false
	}
	if at := strings.LastIndexAny(im.PullSpec, ":/"); at >= 0 && im.PullSpec[at] == ':' {
		return im.PullSpec[at+1:], true
	}
	return im.PullSpec, false
}
