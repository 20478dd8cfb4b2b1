// Package rpms reads the list of an operating system's packages from the output of rpm and oc.
package rpms

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
)

// The limits on a list. A real one has 600 packages.
const (
	MaxTextMiB  = 4
	maxPackages = 20_000
)

const ocHeading = "Package contents:"

var (
	// packageLine matches NAME-[EPOCH:]VERSION-RELEASE, where RELEASE may end in an architecture.
	packageLine = regexp.MustCompile(`^(\w[\w.+-]*)-((?:\d+:)?\w[\w.+~^]*-\w[\w.+~^]*)$`)
	// builtPackage matches a line or a JSON value that ends as the releases of Red Hat's and Fedora's packages do.
	builtPackage = regexp.MustCompile(`(?m)^\s*(?:[\w.+:~^-]+|"[\w.+-]+": *"[\w.+:~^-]+)\.(?:el\d+[\w.+]*|fc\d+[\w.+]*|x86_64|aarch64|ppc64le|s390x|noarch)"?,?\s*$`)
)

// Recognises tells by a file's first kilobytes whether it is a list of packages.
func Recognises(head []byte) bool {
	if bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) {
		head = []byte(strings.NewReplacer("{", "", "}", "", ",", "\n").Replace(string(head)))
	}
	var lines, packages int
	for line := range bytes.FieldsFuncSeq(head, isLineEnd) {
		line = bytes.TrimSpace(line)
		switch {
		case string(line) == ocHeading:
			return true
		case builtPackage.Match(line):
			packages++
		case len(line) > 0:
			lines++
		}
	}
	return packages > 0 && packages >= lines
}

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' }

// ParseText reads the output of `rpm -qa`, or of `oc adm release info --rpmdb` as text
// or JSON. None of them names its release.
func ParseText(text []byte) (list fact.RPMList, err error) {
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		list, err = parseJSON(text)
	} else {
		list, err = parseLines(string(text))
	}
	switch {
	case err != nil:
		return list, err
	case len(list.Packages) == 0:
		return list, errors.New("the list has no packages")
	case len(list.Packages) > maxPackages:
		return list, fmt.Errorf("the list has more than the limit of %d packages", maxPackages)
	}
	return list, nil
}

func parseJSON(text []byte) (list fact.RPMList, err error) {
	var versions map[string]string
	if err := json.Unmarshal(text, &versions); err != nil {
		return list, fmt.Errorf("the list of packages is cut off or damaged: %w", err)
	}
	list.HasEpochs = true
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		p, ok := parsePackage(name + "-" + versions[name])
		if !ok || p.Name != name {
			return list, fmt.Errorf("the package %.80q has no VERSION-RELEASE, but %.80q", name, versions[name])
		}
		list.Packages = append(list.Packages, p)
	}
	return list, nil
}

// parseLines passes over what precedes the first package, such as a prompt, and the
// lines with which `oc debug node` ends. Any other line is an error, for a package
// that went missing would look as if it were not installed.
func parseLines(text string) (list fact.RPMList, err error) {
	isRPMs := false // its packages have architectures, so one without is cut off
	for number, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line = strings.TrimSpace(line)
		bare, arch := cutArch(line)
		p, isPackage := parsePackage(bare)
		isWhole := !isRPMs || bare != line || p.Name == "gpg-pubkey"
		switch {
		case line == ocHeading && len(list.Packages) > 0:
			return list, fmt.Errorf("line %d starts a second list: give each release a file", number+1)
		case line == ocHeading:
			list.HasEpochs = true
		case isPackage && isWhole:
			list.Packages, isRPMs = append(list.Packages, p), isRPMs || bare != line
			list.HasEpochs = list.HasEpochs || strings.Contains(p.Version, ":")
			if arch != "" {
				list.Arch = arch
			}
		case line == "", len(list.Packages) == 0, strings.HasPrefix(line, "Removing debug pod"):
		default:
			return list, fmt.Errorf("line %d is no package, or is cut off: %.80q", number+1, line)
		}
	}
	return list, nil
}

// cutArch removes the architecture that ends a line of rpm's. It returns the index's
// name for it, unless releases of several architectures can have such a package.
func cutArch(line string) (bare, arch string) {
	dot := strings.LastIndexByte(line, '.')
	switch suffix := line[dot+1:]; {
	case dot < 0:
	case slices.Contains([]string{"noarch", "i686", "(none)"}, suffix):
		return line[:dot], ""
	case slices.Contains([]string{"x86_64", "aarch64", "ppc64le", "s390x"}, suffix):
		arch, _ = release.ParseArch(suffix)
		return line[:dot], arch
	}
	return line, ""
}

func parsePackage(text string) (fact.RPM, bool) {
	match := packageLine.FindStringSubmatch(text)
	if match == nil {
		return fact.RPM{}, false
	}
	return fact.RPM{Name: match[1], Version: strings.TrimPrefix(match[2], "0:")}, true
}
