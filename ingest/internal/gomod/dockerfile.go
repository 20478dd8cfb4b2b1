package gomod

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// payloadImage matches the addresses under which builds know the images of a payload.
var payloadImage = regexp.MustCompile(`(?:` +
	`/(?:ocp|origin)(?:-\w+)?/(?:scos-)?\d+\.\d+:|` + // registry.ci.openshift.org/ocp/4.14:cli
	`/origin-v4\.0:|` + // registry.svc.ci.openshift.org/openshift/origin-v4.0:cli
	`(?:^|/)openshift/origin-|` + // quay.io/openshift/origin-cli:4.14
	`/openshift\d/ose-` + // registry.redhat.io/openshift4/ose-cli-rhel9
	`)([a-z0-9-]+?)(?:-rhel\d+)?(?:[:@].*)?$`)

// comments and continuations are all that spreads an instruction over several lines.
var (
	comments      = regexp.MustCompile(`(?m)^[ \t]*#.*\n?`)
	continuations = regexp.MustCompile(`\\[ \t]*\r?\n`)
)

// A stage is what a FROM starts.
type stage struct {
	name    string
	sources []string // the images of the payload that its files come from
}

// A build is a Dockerfile as far as it has been read.
type build struct {
	arguments map[string]string
	stages    []stage
}

// parseDockerfile returns the images of the payload that end up in what a Dockerfile
// makes: those that its last stage starts from or copies from, also through earlier stages.
func parseDockerfile(text []byte) ([]string, error) {
	b := build{arguments: map[string]string{}}
	for line := range strings.Lines(continuations.ReplaceAllString(comments.ReplaceAllString(string(text), ""), " ")) {
		if words := strings.Fields(strings.TrimPrefix(line, "\ufeff")); len(words) > 1 {
			b.read(strings.ToUpper(words[0]), words[1:])
		}
	}
	if len(b.stages) == 0 {
		return nil, nil
	}
	sources := slices.Sorted(slices.Values(b.stages[len(b.stages)-1].sources))
	return slices.Compact(sources), nil
}

func (b *build) read(instruction string, words []string) {
	switch instruction {
	case "ARG":
		for _, word := range words {
			if name, value, hasValue := strings.Cut(word, "="); hasValue {
				b.arguments[name] = b.expand(value)
			}
		}
	case "FROM":
		b.startStage(slices.DeleteFunc(words, func(word string) bool { return strings.HasPrefix(word, "--") }))
	case "COPY":
		for _, word := range words {
			if from, isFrom := strings.CutPrefix(word, "--from="); isFrom && len(b.stages) > 0 {
				last := &b.stages[len(b.stages)-1]
				last.sources = append(last.sources, b.sourcesOf(from)...)
			}
		}
	}
}

// startStage reads IMAGE [AS NAME].
func (b *build) startStage(words []string) {
	if len(words) == 0 {
		return
	}
	s := stage{sources: b.sourcesOf(words[0])}
	if len(words) == 3 {
		s.name = words[2]
	}
	b.stages = append(b.stages, s)
}

// sourcesOf takes an earlier stage's name or number, or an image.
func (b *build) sourcesOf(reference string) []string {
	reference = b.expand(reference)
	for number, s := range b.stages {
		if reference == strconv.Itoa(number) || strings.EqualFold(reference, s.name) {
			return slices.Clone(s.sources)
		}
	}
	// Every image starts from base, which is in no payload.
	if match := payloadImage.FindStringSubmatch(reference); match != nil && match[1] != "base" {
		return []string{match[1]}
	}
	return nil
}

// expand fills in $NAME, ${NAME} and ${NAME:-DEFAULT}.
func (b *build) expand(text string) string {
	return os.Expand(strings.Trim(text, `"'`), func(variable string) string {
		name, fallback, _ := strings.Cut(variable, ":-")
		return cmp.Or(b.arguments[name], fallback)
	})
}
