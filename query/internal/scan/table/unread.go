package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reldex/reldex/query/internal/scan"
)

// These fit headers, as [plainName] leaves them.
var (
	namesVersion = regexp.MustCompile(`version|^ver$|(pkg|lib|package|vuln)ver$|^installed|^nvr$`)
	namesPackage = regexp.MustCompile(`package|pkg|component|library|module|dependency|artifact|software`)
	// namesSomethingElse fits "CVSS Version", "Fixed In", "Package Path" and the like.
	namesSomethingElse = regexp.MustCompile(`cvss|epss|score|vector|(^|[^n])(fix|patch|safe)|remediat|upgrade|solution|recommend|suggest|latest|` +
		`path|licen[cs]e|type|manager|inuse|count|link|url|^os|operatingsystem|distro|` +
		`openshift|^ocp|kubernetes|cluster|scanner|schema|^release$|^reldex`)
)

// These fit cells.
var (
	looksLikeVersion = regexp.MustCompile(`^((v|go)\d+\.\d+\S*|(\d+:)?\d+\.\d+\.\d+([-+~]\S+)?|\S+-\S+[.+]el\d\S*)$`)
	looksLikeDate    = regexp.MustCompile(`^(\d\d?\.\d\d?\.\d{4}|\d{4}\.\d\d\.\d\d|\d\d\.\d\d\.\d\d)$`)
	looksLikePackage = regexp.MustCompile(`^(pkg:\w+/\S+|stdlib|[a-z0-9-]+(\.[a-z0-9-]+)*\.[a-z]+(/[\w.~-]+)+([@ ]v\d\S+)?)$`)
)

// doubtOf says what a row has that was not read, and could be its version or its package. Say the
// scanner saw v0.17.0 under "Found Ver.", and the index has v0.33.0: to ignore that cell would call it fixed.
func (h *header) doubtOf(cells []string, row scan.Row) string {
	for column, cell := range cells {
		if cell == "" || h.isTaken(column) {
			continue
		}
		if len(h.names) > 0 && column >= len(h.names) && !h.isOfGrype() {
			return "its row has more cells than the header, so they may have shifted"
		}
		switch name := h.plainNameOf(column); {
		case h.isUnreadVersion(name, cell, row):
			return h.describe(column) + " looks like its version, and was not read"
		case h.isUnreadPackage(name, cell, row):
			return h.describe(column) + " looks like its package, and was not read"
		}
	}
	return ""
}

// unreadFinding says which column may hold a further finding of a row that has some ids: one
// with another CVE, or a second column of images or packages, as where two tables stand side by side.
func (h *header) unreadFinding(cells, ids []string) string {
	isOtherCVE := func(id string) bool { return scan.IsCVE(id) && !slices.Contains(ids, id) }
	for column, cell := range cells {
		if cell == "" || h.isTaken(column) {
			continue
		}
		if !h.isChosen(idField) && scan.IsCVE(cell) && isOnlyIDs(cell) && slices.ContainsFunc(idsIn(cell), isOtherCVE) {
			return fmt.Sprintf("%s has another id, and was not read: %.80q", h.describe(column), cell)
		}
		for _, f := range []field{imageField, digestField, packageField} {
			isSecond := h.has(f) && h.plainNameOf(column) != "" && h.plainNameOf(column) == h.plainNameOf(h.columns[f])
			if isSecond && !h.isChosen(f) && cell != h.cell(cells, f) && !isCount.MatchString(cell) {
				return fmt.Sprintf("%s has another %s, and was not read: %.80q", h.describe(column), fields[f].name, cell)
			}
		}
	}
	return ""
}

func (h *header) isUnreadVersion(name, cell string, row scan.Row) bool {
	if cell == row.Version || h.isChosen(versionField) {
		return false
	}
	byName := h.nameFits(namesVersion, name) && strings.ContainsAny(cell, "0123456789")
	byContent := row.Version == "" && looksLikeVersion.MatchString(cell) && !looksLikeDate.MatchString(cell)
	mayBeVersion := byName || byContent
	return mayBeVersion && !h.nameFits(namesSomethingElse, name)
}

func (h *header) isUnreadPackage(name, cell string, row scan.Row) bool {
	if row.Package != "" || row.PURL != "" || h.isChosen(packageField) {
		return false
	}
	byName := h.nameFits(namesPackage, name) && !isCount.MatchString(cell)
	mayBePackage := byName || looksLikePackage.MatchString(cell)
	return mayBePackage && !h.nameFits(namesSomethingElse, name)
}

// nameFits remembers its answers, as it is asked the same for every row.
func (h *header) nameFits(pattern *regexp.Regexp, name string) bool {
	question := nameQuestion{pattern, name}
	fits, isKnown := h.fits[question]
	if !isKnown {
		fits = pattern.MatchString(name)
		h.fits[question] = fits
	}
	return fits
}

type nameQuestion struct {
	pattern *regexp.Regexp
	name    string
}
