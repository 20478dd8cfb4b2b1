// Package osv reads advisories in the Open Source Vulnerability format, as the Go
// vulnerability database and osv.dev publish them.
package osv

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index/fact"
)

// ErrOtherEcosystem reports an entry that concerns no Go module.
var ErrOtherEcosystem = errors.New("it concerns no Go module")

// Is reports whether a file starts as an entry does. Its keys may come in any order.
func Is(head []byte) bool {
	has := func(key string) bool { return bytes.Contains(head, []byte(`"`+key+`"`)) }
	// CSAF and scanners' reports have some of these keys too, but deeper down.
	decoder := json.NewDecoder(bytes.NewReader(head))
	opening, _ := decoder.Token()
	first, _ := decoder.Token()
	key, _ := first.(string)
	ownKeys := []string{"schema_version", "id", "modified", "published", "withdrawn", "aliases", "summary", "details", "affected", "database_specific"}
	return opening == json.Delim('{') && slices.Contains(ownKeys, key) && slices.ContainsFunc([]string{"schema_version", "modified", "affected"}, has)
}

type entry struct {
	SchemaVersion        string `json:"schema_version"`
	ID, Summary, Details string
	Modified, Published  time.Time
	Withdrawn            *time.Time
	Aliases, Related     []string
	References           []struct{ URL string }
	Affected             []affected
	Database             struct {
		Severity     string
		ReviewStatus string `json:"review_status"`
	} `json:"database_specific"`
}

type affected struct {
	Package  struct{ Name, Ecosystem string }
	Ranges   []events
	Versions []string
	// Specific has another shape in each ecosystem.
	Specific json.RawMessage `json:"ecosystem_specific"`
}

type goSpecific struct {
	Imports      []goImport
	CustomRanges []events `json:"custom_ranges"`
}

type goImport struct {
	Path         string
	GOOS, GOARCH []string
}

func (i goImport) isOfAllPlatforms() bool { return len(i.GOOS)+len(i.GOARCH) == 0 }

type events struct {
	Type   string
	Events []event
}

type event struct {
	Introduced, Fixed string
	LastAffected      string `json:"last_affected"`
}

func (e event) version() string { return canonical(cmp.Or(e.Introduced, e.Fixed, e.LastAffected)) }

// Parse reads an entry.
func Parse(text []byte) (*fact.Advisory, error) {
	var e entry
	if err := json.Unmarshal(text, &e); err != nil {
		return nil, fmt.Errorf("it is no whole OSV entry: %w", err)
	}
	if major, _, _ := strings.Cut(e.SchemaVersion, "."); major != "" && major != "1" {
		return nil, fmt.Errorf("it has version %s of the OSV schema, and only version 1 is read", e.SchemaVersion)
	}
	a := &fact.Advisory{
		ID: fact.VulnerabilityID(e.ID), Summary: summaryOf(&e), Severity: severityOf(e.Database.Severity),
		Published: e.Published, Modified: e.Modified, Withdrawn: e.Withdrawn != nil, Unreviewed: e.Database.ReviewStatus == "UNREVIEWED",
	}
	if a.ID == "" {
		return nil, errors.New("the OSV entry has no id")
	}
	if a.Withdrawn && e.Withdrawn.After(a.Modified) {
		a.Modified = *e.Withdrawn
	}
	for _, alias := range e.Aliases {
		a.Aliases = append(a.Aliases, fact.VulnerabilityID(alias))
	}
	for _, related := range e.Related {
		a.Related = append(a.Related, fact.VulnerabilityID(related))
	}
	a.Referred = referred(&e, slices.Concat([]string{a.ID}, a.Aliases, a.Related))
	for _, affected := range e.Affected {
		if strings.EqualFold(affected.Package.Ecosystem, "Go") {
			a.Modules = append(a.Modules, affected.module())
		}
	}
	bareWithdrawal := a.Withdrawn && len(e.Affected) == 0
	if len(a.Modules) == 0 && !bareWithdrawal {
		return nil, ErrOtherEcosystem
	}
	return a, nil
}

var idInURL = regexp.MustCompile(`(?i)\b(?:CVE-\d{4}-\d{4,}|GHSA(?:-[a-z0-9]{4}){3})\b`)

// referred returns the ids in an entry's links, but for those that it names otherwise.
func referred(e *entry, named []string) (ids []string) {
	for _, reference := range e.References {
		id := fact.VulnerabilityID(idInURL.FindString(reference.URL))
		if id != "" && !slices.Contains(named, id) && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// summaryOf returns an entry's summary, or else the first sentence of its details.
func summaryOf(e *entry) string {
	const maxSummary = 300
	sentence, _, _ := strings.Cut(strings.Join(strings.Fields(e.Details), " "), ". ")
	summary := cmp.Or(strings.Join(strings.Fields(e.Summary), " "), sentence)
	return strings.ToValidUTF8(summary[:min(len(summary), maxSummary)], "")
}

// severityOf puts GitHub's rating in Red Hat's words, which answers use.
func severityOf(rating string) string {
	return map[string]string{"LOW": "low", "MODERATE": "moderate", "MEDIUM": "moderate", "HIGH": "important", "CRITICAL": "critical"}[strings.ToUpper(rating)]
}

// canonical returns a version with its v, and "" for the 0 that stands before all.
func canonical(version string) string {
	version = strings.TrimSpace(version)
	if version == "0" {
		return ""
	}
	return "v" + strings.TrimPrefix(version, "v")
}

func (a *affected) module() fact.AffectedModule {
	m := fact.AffectedModule{Path: strings.TrimSpace(a.Package.Name)}
	var specific goSpecific
	_ = json.Unmarshal(a.Specific, &specific) // without it, the whole module is affected
	for _, imported := range specific.Imports {
		m.Packages = append(m.Packages, imported.Path)
		isEverywhere := func(other goImport) bool { return other.Path == imported.Path && other.isOfAllPlatforms() }
		if !slices.ContainsFunc(specific.Imports, isEverywhere) {
			m.Platforms = append(m.Platforms, fact.AffectedPlatform{Package: imported.Path, OSes: imported.GOOS, Arches: imported.GOARCH})
		}
	}
	for _, r := range a.Ranges {
		if r.Type == "GIT" {
			continue
		}
		ranges, ok := rangesOf(r.Events)
		m.Ranges, m.Vague = append(m.Ranges, ranges...), m.Vague || !ok
	}
	if len(m.Ranges) == 0 {
		for _, version := range a.Versions {
			m.Ranges = append(m.Ranges, fact.AffectedRange{Introduced: canonical(version), LastAffected: canonical(version)})
		}
	}
	// Where the true versions are none of Go's, the database calls every version
	// affected, and notes the true ones beside that.
	endless := slices.ContainsFunc(m.Ranges, func(r fact.AffectedRange) bool { return r.Fixed == "" && r.LastAffected == "" })
	if endless && len(specific.CustomRanges) > 0 {
		m.Vague = true
	}
	m.Vague = m.Vague || len(m.Ranges) == 0
	return m
}

// rangesOf pairs events, which need not be in order. It is not ok if one has no semantic version.
func rangesOf(events []event) (ranges []fact.AffectedRange, ok bool) {
	if slices.ContainsFunc(events, func(e event) bool { return e.version() != "" && !semver.IsValid(e.version()) }) {
		return nil, false
	}
	slices.SortStableFunc(events, func(a, b event) int { return semver.Compare(a.version(), b.version()) })
	open := false
	for _, e := range events {
		switch {
		case e.Introduced != "" && !open:
			ranges, open = append(ranges, fact.AffectedRange{Introduced: e.version()}), true
		case e.Fixed != "" && open:
			ranges[len(ranges)-1].Fixed, open = e.version(), false
		case e.LastAffected != "" && open:
			ranges[len(ranges)-1].LastAffected, open = e.version(), false
		}
	}
	return ranges, len(ranges) > 0
}
