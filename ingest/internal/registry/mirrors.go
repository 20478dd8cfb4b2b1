package registry

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v2"
)

// mirrorRule says where else the repositories below a source are to be had.
type mirrorRule struct {
	Source  string   `yaml:"source"` // HOST[/NAMESPACE], or *.DOMAIN
	Mirrors []string `yaml:"mirrors"`
	Policy  string   `yaml:"mirrorSourcePolicy"`
}

// mirrorSet holds rules with the most specific source first.
type mirrorSet []mirrorRule

// mirrorDocument is a mirror set of any kind, or a List of them.
type mirrorDocument struct {
	Spec struct {
		Digests []mirrorRule `yaml:"imageDigestMirrors"`
		Tags    []mirrorRule `yaml:"imageTagMirrors"`
		Legacy  []mirrorRule `yaml:"repositoryDigestMirrors"`
	} `yaml:"spec"`
	Items []mirrorDocument `yaml:"items"`
}

func (d mirrorDocument) rules() []mirrorRule {
	rules := slices.Concat(d.Spec.Digests, d.Spec.Legacy, d.Spec.Tags)
	for _, item := range d.Items {
		rules = append(rules, item.rules()...)
	}
	return rules
}

func loadMirrors(paths []string) (mirrorSet, error) {
	var set mirrorSet
	for _, path := range paths {
		text, err := readText(path)
		if err != nil {
			return nil, fmt.Errorf("mirror set: %w", err)
		}
		rules, err := parseMirrors(text)
		if err != nil {
			return nil, fmt.Errorf("mirror set %s: %w", path, err)
		}
		set = append(set, rules...)
	}
	slices.SortStableFunc(set, func(a, b mirrorRule) int { return cmp.Compare(len(b.Source), len(a.Source)) })
	return set, nil
}

// parseMirrors reads the rules of any number of YAML or JSON documents.
func parseMirrors(text []byte) (rules []mirrorRule, err error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var doc mirrorDocument
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			break
		} else if _, ok := errors.AsType[*yaml.TypeError](err); ok { // its text is about Go types
			return nil, errNoMirrors
		} else if err != nil {
			return nil, err
		}
		rules = append(rules, doc.rules()...)
	}
	if len(rules) == 0 {
		return nil, errNoMirrors
	}
	for _, rule := range rules {
		for _, place := range append([]string{rule.Source}, rule.Mirrors...) {
			if !hasRegistry(place + "/repository") {
				return nil, fmt.Errorf("%q is not of the form HOST[/NAMESPACE]", place)
			}
		}
	}
	return rules, nil
}

var errNoMirrors = errors.New("it holds no rules of an ImageDigestMirrorSet or ImageContentSourcePolicy")

// places returns the repositories to try for one, in order.
func (set mirrorSet) places(repository string) (places []string) {
	contactSource := true
	for _, rule := range set {
		rest, ok := rule.match(repository)
		if !ok {
			continue
		}
		contactSource = contactSource && rule.Policy != "NeverContactSource"
		for _, mirror := range rule.Mirrors {
			if place := strings.TrimRight(mirror, "/") + rest; !slices.Contains(places, place) {
				places = append(places, place)
			}
		}
	}
	if contactSource && !slices.Contains(places, repository) {
		places = append(places, repository)
	}
	return places
}

// match returns what a repository's name has beyond the rule's source.
func (r mirrorRule) match(repository string) (rest string, ok bool) {
	repository, source := scopeOf(repository), scopeOf(r.Source)
	if domain, wild := strings.CutPrefix(source, "*"); wild {
		host, _, _ := strings.Cut(repository, "/")
		return repository[len(host):], strings.HasSuffix(host, domain)
	}
	return strings.TrimPrefix(repository, source), within(repository, source)
}
