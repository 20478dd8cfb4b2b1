package render

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
)

// oc's document. Its maps are the format's own.
type (
	jsonLog struct {
		From       jsonRelease           `json:"from"`
		To         jsonRelease           `json:"to"`
		Reversed   bool                  `json:"reversed,omitempty"` // only in a complete log
		Components []jsonComponent       `json:"components,omitempty"`
		Gates      []jsonGate            `json:"featureGates,omitempty"`
		New        []jsonImage           `json:"newImages,omitempty"`
		Removed    []jsonImage           `json:"removedImages,omitempty"`
		Rebuilt    []jsonImage           `json:"rebuiltImages,omitempty"`
		Updated    []jsonImage           `json:"updatedImages,omitempty"`
		Packages   []query.PackageChange `json:"packages,omitempty"`
		Contents   []query.ContentChange `json:"contents,omitempty"`
		Closed     []query.CVE           `json:"closedVulnerabilities,omitempty"`
		Gaps       []query.Gap           `json:"gaps,omitempty"`
	}
	jsonRelease struct {
		Version      string    `json:"name"`
		Created      time.Time `json:"created"`
		Digest       string    `json:"digest"`
		PromotedFrom string    `json:"promotedFrom,omitempty"`
	}
	jsonComponent struct {
		Name    string `json:"name"`
		Version string `json:"version"`
		From    string `json:"from,omitempty"`
	}
	jsonGate struct {
		Name   string                       `json:"name"`
		Status map[string]map[string]string `json:"status"` // by profile and feature set
	}
	jsonImage struct {
		Name        string      `json:"name"`
		Path        string      `json:"path"`
		ShortCommit string      `json:"shortCommit,omitempty"`
		Commit      string      `json:"commit,omitempty"`
		ImageRef    string      `json:"imageRef,omitempty"`
		Entries     []jsonEntry `json:"commits,omitempty"`
		Elided      int         `json:"elidedCommits,omitempty"`
		Compare     string      `json:"fullChangeLog,omitempty"`

		Why       string          `json:"why,omitempty"` // it was rebuilt, in a complete log
		Published bool            `json:"published,omitempty"`
		Direction index.Direction `json:"direction,omitempty"`
		Dropped   int             `json:"droppedChanges,omitempty"`
	}
	jsonEntry struct {
		Bugs      map[string]string `json:"bugs,omitempty"` // URLs, by id
		Issues    map[string]string `json:"issues,omitempty"`
		Subject   string            `json:"subject,omitempty"`
		PR        int               `json:"pullID,omitempty"`
		PullURL   string            `json:"pullURL,omitempty"`
		Commit    string            `json:"commitID,omitempty"`
		CommitURL string            `json:"commitURL,omitempty"`
		Merged    time.Time         `json:"commitDate,omitzero"`

		Reverted *query.Ref `json:"revertedBy,omitempty"`
	}
)

// JSON writes a changelog as oc does, with the featureGates key of its versions
// after 4.20.
func JSON(w io.Writer, log *query.Log, links Links) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(jsonOf(log, links, escape))
}

// ComparisonJSON writes a comparison. Its changelog has oc's keys, but its titles are plain text.
func ComparisonJSON(w io.Writer, c *query.Comparison, links Links) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		*query.Comparison
		Changelog jsonLog `json:"changelog"`
	}{c, jsonOf(c.Log, links, document.Printable)})
}

// jsonOf makes oc's document. subject turns a change's title into its subject there.
func jsonOf(log *query.Log, links Links, subject func(title string) string) jsonLog {
	doc := jsonLog{From: jsonRelease(log.From), To: jsonRelease(log.To), New: jsonImages(log.New), Rebuilt: jsonImages(log.Rebuilt), Packages: log.Packages, Closed: log.Closed, Gaps: log.Gaps}
	doc.Reversed, doc.Contents = log.Reversed && log.Complete, log.Contents
	for i, image := range log.Rebuilt {
		doc.Rebuilt[i].Why = WhyRebuilt(log, image.Name)
	}
	for _, c := range log.Components {
		doc.Components = append(doc.Components, jsonComponent(c))
	}
	for _, row := range log.Gates.Rows {
		gate := jsonGate{row.Gate, map[string]map[string]string{}}
		for i, column := range log.Gates.Columns[:min(len(log.Gates.Columns), len(row.Status))] {
			gate.Status[column.Profile] = with(gate.Status[column.Profile], column.FeatureSet, row.Status[i])
		}
		doc.Gates = append(doc.Gates, gate)
	}
	for _, name := range log.Removed {
		doc.Removed = append(doc.Removed, jsonImage{Name: name})
	}
	for _, s := range log.Sections {
		doc.Updated = append(doc.Updated, jsonSection(log, s, links, subject))
	}
	return doc
}

func with(m map[string]string, key, value string) map[string]string {
	if m == nil {
		m = map[string]string{}
	}
	m[key] = value
	return m
}

func jsonImages(images []index.Image) (out []jsonImage) {
	for _, im := range images {
		j := jsonImage{Name: im.Name}
		if repo := repoPageOf(im.Source); repo.onGitHub {
			j.Path, j.Commit, j.ShortCommit = repo.url, im.Commit, short(im.Commit)
		}
		j.ImageRef, _ = imageRef(im)
		out = append(out, j)
	}
	return out
}

func jsonSection(log *query.Log, s query.Section, links Links, subject func(string) string) jsonImage {
	repo := repoPageOf(s.Source)
	j := jsonImage{Name: strings.Join(s.Images, ", "), Elided: s.Elided, Published: s.Published, Direction: s.Direction, Dropped: s.Dropped}
	if repo.onGitHub {
		j.Path, j.Compare = repo.url+"/tree/"+s.To, repo.url+"/compare/"+s.From+"..."+s.To
	}
	for _, e := range s.Entries {
		entry := jsonEntry{Subject: subject(e.Title), PR: e.PR, Merged: e.Merged}
		if log.Complete {
			entry.Subject = document.Printable(entry.Subject)
		}
		if e.Reverted != nil {
			entry.Reverted = new(*e.Reverted)
			entry.Reverted.Title = document.Printable(e.Reverted.Title)
		}
		for _, id := range log.Issues(e) {
			if isBugzilla(id) {
				entry.Bugs = with(entry.Bugs, id, links.URL(id))
			} else {
				entry.Issues = with(entry.Issues, id, links.URL(id))
			}
		}
		if e.PR > 0 {
			entry.PullURL = fmt.Sprint(repo.url, "/pull/", e.PR)
		} else {
			entry.Commit = short(e.Commit)
		}
		if e.PR == 0 && repo.onGitHub {
			entry.CommitURL = repo.url + "/commit/" + entry.Commit
		}
		j.Entries = append(j.Entries, entry)
	}
	return j
}

// BugsJSON writes bugs as `oc adm release info --bugs --skip-bug-check -o json`
// does, which for none is to write nothing.
func BugsJSON(w io.Writer, bugs *query.BugList) error {
	type bug struct {
		ID       string `json:"id"`
		Status   string `json:"status"`
		Priority string `json:"priority"`
		Summary  string `json:"summary"`
		Source   int    `json:"source"` // 0 for Bugzilla, 1 for Jira
		// These are not oc's. Note is where the summary is from.
		Note     *query.Note `json:"note,omitempty"`
		Disputed bool        `json:"disputed,omitempty"`
	}
	list := make([]bug, len(bugs.Details))
	for i, known := range bugs.Details {
		id := known.ID
		list[i].ID, list[i].Disputed = id, known.In.Disputed
		if known.Note != nil {
			list[i].Summary, list[i].Note = known.Note.Summary, known.Note
		}
		if !isBugzilla(id) {
			list[i].Source = 1
		}
	}
	if len(list) == 0 {
		return nil
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(list)
}
