package scanners

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reldex/reldex/query/internal/scan"
)

// A sarifLog is a report in SARIF 2.1. The standard has no place for a package or an
// image, so each scanner puts them into its messages in a way of its own.
type sarifLog struct {
	Runs []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name  string      `json:"name"`
			Rules []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations []struct {
		Succeeded *bool `json:"executionSuccessful"`
	} `json:"invocations"`
	Results    []sarifResult `json:"results"`
	Properties struct {
		ImageName   string   `json:"imageName"`
		RepoDigests []string `json:"repoDigests"`
	} `json:"properties"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID          string    `json:"id"`
	Description sarifText `json:"fullDescription"`
	Help        sarifText `json:"help"`
	Properties  struct {
		Score looseText `json:"security-severity"`
	} `json:"properties"`
}

type sarifResult struct {
	RuleID    string    `json:"ruleId"`
	RuleIndex *int      `json:"ruleIndex"`
	Kind      string    `json:"kind"`
	Message   sarifText `json:"message"`
	Locations []struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
		} `json:"physicalLocation"`
	} `json:"locations"`
}

func (s *sarifLog) addTo(r *scan.Report) error {
	if len(s.Runs) == 0 {
		r.AddFailedScan("its SARIF has no run")
	}
	for _, run := range s.Runs {
		run.addRows(r)
	}
	return nil
}

func (run *sarifRun) addRows(r *scan.Report) {
	failed := run.Results == nil // a run that found nothing has an empty list
	for _, invocation := range run.Invocations {
		if invocation.Succeeded != nil && !*invocation.Succeeded {
			failed = true
		}
	}
	if failed {
		r.AddFailedScan("the run of " + run.Tool.Driver.Name + " has no results, or did not succeed")
	}
	rules, ofRule := run.Tool.Driver.Rules, map[string]sarifFacts{}
	for _, rule := range rules {
		ofRule[rule.ID] = rule.facts()
	}
	image := scan.ImageOf(slices.Concat([]string{run.Properties.ImageName}, run.Properties.RepoDigests)...)
	for _, result := range run.Results {
		if i := result.RuleIndex; result.RuleID == "" && i != nil && *i >= 0 && *i < len(rules) {
			result.RuleID = rules[*i].ID
		}
		if result.Kind == "pass" || result.Kind == "notApplicable" {
			r.File.OtherChecks++
			continue
		}
		result.addRows(r, ofRule[result.RuleID], run.imageOf(result, image))
	}
}

// imageOf returns the image that a result's location names, or else the run's.
func (run *sarifRun) imageOf(result sarifResult, ofRun scan.Image) scan.Image {
	if ofRun.Name != "" || len(result.Locations) == 0 {
		return ofRun
	}
	uri := result.Locations[0].Physical.Artifact.URI
	if run.Tool.Driver.Name == "roxctl" || scan.ImageOf(uri).HasDigest() {
		return scan.ImageOf(uri)
	}
	return ofRun
}

func (result *sarifResult) addRows(r *scan.Report, ofRule sarifFacts, image scan.Image) {
	facts := factsIn(result.Message.Text)
	// A rule's package is that of its first result, so it stands in only if the message names none.
	if facts.pkg == "" {
		facts.pkg, facts.version, facts.kind = ofRule.pkg, cmp.Or(facts.version, ofRule.version), ofRule.kind
	}
	if image.Name == "" {
		image = scan.ImageOf(facts.image)
	}
	row := scan.Row{
		Image: image, Package: facts.pkg, Version: facts.version, Kind: scan.KindOf(facts.kind),
		FixedVersion: cmp.Or(facts.fixed, ofRule.fixed), Severity: cmp.Or(facts.severity, ofRule.severity),
	}
	isVersionUnread := facts.version == "" && !strings.Contains(facts.pkg, "@") && versionInText.MatchString(result.Message.Text)
	if isVersionUnread {
		row.Doubt = "its message seems to name a version, in words that are not known"
	}
	ids := scan.KnownID.FindAllString(cmp.Or(scan.KnownID.FindString(result.RuleID), ofRule.ids, facts.ids), -1)
	if len(ids) == 0 && facts.pkg != "" && facts.version != "" { // another database's
		ids = []string{cmp.Or(facts.ids, result.RuleID)}
	}
	if len(ids) == 0 {
		r.AddProblem(nil, fmt.Sprintf("the result %.60q names no vulnerability", result.RuleID))
	}
	for _, row.ID = range ids {
		r.Add(row)
	}
}

var versionInText = regexp.MustCompile(`\d+\.\d+\.\d+`)

func (rule *sarifRule) facts() sarifFacts {
	facts := factsIn(rule.Description.Text + "\n" + rule.Help.Text)
	facts.severity = cmp.Or(facts.severity, ratingOfScore(string(rule.Properties.Score)))
	return facts
}

// ratingOfScore returns CVSS's word for a score such as "7.5", or "".
func ratingOfScore(text string) string {
	switch score, _ := strconv.ParseFloat(text, 64); { // what is no number is 0
	case score >= 9:
		return "critical"
	case score >= 7:
		return "high"
	case score >= 4:
		return "medium"
	case score > 0:
		return "low"
	}
	return ""
}
