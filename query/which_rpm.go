package query

import (
	"context"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/held"
	"github.com/reldex/reldex/query/internal/subject"
	"github.com/reldex/reldex/query/internal/vuln"
)

const (
	onlySystemRPMs = "Only the operating system's RPMs are known, not those inside other images."
	noRedHatData   = "The index has none of Red Hat's advisories, which alone tell of the operating system and of fixes that no commit shows: " + held.RedHatRemedy + "."
)

// answerRPM says where the operating system and the images that were read first have a package at some version or a later one.
func (w *which) answerRPM(ctx context.Context, s subject.Subject) error {
	lists, err := w.ix.AllRPMLists(s.ID)
	if err != nil {
		return err
	}
	wanted, isKnown := fact.RPM{Name: s.ID, Version: s.Version}, false
	for _, list := range lists {
		if len(list.Packages) > 0 {
			wanted.Name, isKnown = list.Packages[0].Name, true // the subject is in lower case
		}
	}
	engine, err := w.imageEngine(ctx)
	if err != nil {
		return err
	}
	if spelled := engine.InstalledInImages(s.ID); spelled != "" {
		wanted.Name, isKnown = spelled, true
	}
	w.Query, w.Streams, w.Matches, w.Caveat = wanted.Name+"-"+wanted.Version, []Verdict{}, []Match{}, onlySystemRPMs
	judge := func(e *vuln.Engine) (*vuln.Judgement, error) { return e.ShipsRPM(wanted, w.images) }
	if len(lists) > 0 && !isKnown {
		judge = func(e *vuln.Engine) (*vuln.Judgement, error) { return e.Judge(&vuln.Vulnerability{}, nil) }
	}
	ifNone := "No indexed operating system or image is known to have the package " + wanted.Name + "."
	if isKnown {
		ifNone = "Some indexed releases have the package " + wanted.Name + ", but none that this answer is about is known to. Name one with --in."
	}
	return w.answerByImage(ctx, judge, ifNone)
}

// missingOfSystem says what keeps the vulnerabilities of some releases' operating systems from being listed, or returns "".
func missingOfSystem(ix *index.Index, releases ...int) (string, error) {
	if !ix.HasBulletins() {
		return " " + noRedHatData, nil
	}
	var lacking []string
	for _, release := range releases {
		if list, err := ix.RPMs(ix.Releases()[release]); err != nil {
			return "", err
		} else if list == nil {
			lacking = append(lacking, versionOf(ix, release))
		}
	}
	if len(lacking) == 0 {
		return "", nil
	}
	return " The index has no RPMs of " + strings.Join(slices.Compact(lacking), ", ") + ", so the operating system is judged only in part: " + held.RPMRemedy + ".", nil
}
