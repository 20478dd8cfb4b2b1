package graph

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/reldex/reldex/index/update"
)

// keyPrefix starts the keys of a release's metadata that an update service acts on.
const keyPrefix = "io.openshift.upgrades.graph."

// addRaw reads raw/metadata.json, which adds and removes single edges.
func (c *Copy) addRaw(text []byte) error {
	var releases map[string]map[string]string
	if err := json.Unmarshal(text, &releases); err != nil {
		return fmt.Errorf("it is no JSON object of versions and their metadata: %w", err)
	}
	for name, metadata := range releases {
		version, _, _ := strings.Cut(name, "+") // an update service applies it to every architecture
		for key, value := range metadata {
			if err := c.amend(version, strings.TrimPrefix(key, keyPrefix), value); err != nil {
				return fmt.Errorf("%.40s: %w", name, err)
			}
		}
	}
	return nil
}

func (c *Copy) amend(version, action, value string) error {
	if action == "previous.remove_regex" {
		c.data.Removed = append(c.data.Removed, update.Block{To: version, From: value})
		return c.checkPattern(value)
	}
	for other := range strings.FieldsSeq(strings.ReplaceAll(value, ",", " ")) {
		other, _, _ = strings.Cut(other, "+")
		switch action {
		case "previous.add":
			c.data.Added = append(c.data.Added, update.Edge{From: other, To: version})
		case "next.add":
			c.data.Added = append(c.data.Added, update.Edge{From: version, To: other})
		case "previous.remove":
			c.data.Removed = append(c.data.Removed, update.Block{To: version, From: patternOf(other)})
		case "next.remove":
			c.data.Removed = append(c.data.Removed, update.Block{To: other, From: patternOf(version)})
		}
	}
	return nil
}

// patternOf returns the pattern that matches one version, or for "*" all.
func patternOf(version string) string {
	if version == "*" {
		return ".*"
	}
	return "^" + regexp.QuoteMeta(version+"+")
}
