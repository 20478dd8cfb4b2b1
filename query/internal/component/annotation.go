package component

import (
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
)

const (
	keyChars  = "abcdefghijklmnopqrstuvwxyz0123456789-"
	nameChars = keyChars + "ABCDEFGHIJKLMNOPQRSTUVWXYZ:(). \t\n\f\r"
)

// parse reads an image's two lists of key=value pairs. In each, the last pair of
// a key wins. Errors end up in the output, so they are worded as oc's are.
func parse(versions, displayNames string) ([]Version, error) {
	versions = strings.TrimSpace(versions)
	if versions == "" {
		return nil, nil
	}
	names, err := parseNames(displayNames)
	if err != nil {
		return nil, err
	}
	var declared []Version
	for pair := range strings.SplitSeq(versions, ",") {
		key, value, err := cutPair(pair, "version", "VERSION")
		if err != nil {
			return nil, err
		}
		number, err := semver.Parse(value)
		if err != nil {
			return nil, fmt.Errorf("the version pair %q must have a valid semantic version: %w", key+"="+value, err)
		}
		number.Build = nil
		declared = append(declared, Version{Key: key, Version: number.String(), DisplayName: names[key]})
	}
	slices.Reverse(declared)
	slices.SortStableFunc(declared, byKey)
	return slices.CompactFunc(declared, func(a, b Version) bool { return a.Key == b.Key }), nil
}

// parseNames returns display names by key.
func parseNames(list string) (map[string]string, error) {
	if list == "" {
		return nil, nil
	}
	names := map[string]string{}
	for pair := range strings.SplitSeq(list, ",") {
		key, name, err := cutPair(pair, "display name", "DISPLAYNAME")
		if err != nil {
			return nil, err
		}
		if name == "" || strings.Trim(name, nameChars) != "" {
			return nil, fmt.Errorf("the display name %q must only be alphanumerics, spaces, and symbols in [().:-]", name)
		}
		names[key] = name
	}
	return names, nil
}

// cutPair splits a pair and checks its key. The other arguments name the value in errors.
func cutPair(pair, kind, placeholder string) (key, value string, err error) {
	pair = strings.TrimSpace(pair)
	key, value, ok := strings.Cut(pair, "=")
	switch {
	case !ok:
		err = fmt.Errorf("the %s pair %q must be NAME=%s", kind, pair, placeholder)
	case len(key) < 2:
		err = fmt.Errorf("the version name %q must be at least 2 characters", key)
	case strings.Trim(key, keyChars) != "" || strings.Trim(key, "-") != key:
		err = fmt.Errorf("the version name %q must only be ASCII alphanumerics and internal hyphens", key)
	}
	return key, value, err
}
