package gomod

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index/fact"
)

// vendorFile is a vendor/modules.txt, for which x/mod has no parser. It has an entry
// like this for each module:
//
//	# golang.org/x/net v0.25.0 => github.com/fork/net v0.25.1
//	## explicit; go 1.18
//	golang.org/x/net/html
type vendorFile struct {
	workspace bool // `go work vendor` wrote it
	modules   []fact.Module
}

// A vendorParser remembers each entry by its text, for most stay the same from one
// commit to the next.
type vendorParser map[string]fact.Module

func (known vendorParser) parse(text []byte) (vendorFile, error) {
	file := vendorFile{workspace: bytes.HasPrefix(text, []byte("## workspace"))}
	for start := 0; start < len(text); {
		entry := text[start:]
		if end := bytes.Index(entry, []byte("\n# ")); end >= 0 {
			entry = entry[:end+1]
		}
		m, ok := known[string(entry)]
		if !ok {
			var err error
			key := string(entry)
			if m, err = parseEntry(key, text[:start]); err != nil {
				return vendorFile{}, err
			}
			known[key] = m
		}
		// At its end, the file repeats the replace directives that name no version.
		if m.Version != "" || m.VendorsAny() {
			file.modules = append(file.modules, m)
		}
		start += len(entry)
	}
	file.modules = oneForEachPath(file.modules)
	return file, nil
}

// oneForEachPath sorts entries, and keeps the first of each module. The others are directives for versions
// that are not used. But Kubernetes sorts its file, which can leave a module's packages under one of those.
func oneForEachPath(entries []fact.Module) (modules []fact.Module) {
	slices.SortStableFunc(entries, func(a, b fact.Module) int { return strings.Compare(a.Path, b.Path) })
	modules = entries[:0]
	for _, m := range entries {
		if last := len(modules) - 1; last < 0 || modules[last].Path != m.Path {
			modules = append(modules, m)
		} else if m.VendorsAny() {
			modules[last].SetPackages(slices.AppendSeq(slices.Collect(m.Packages()), modules[last].Packages()))
		}
	}
	return modules
}

// parseEntry reads one entry. The text before it gives an error its line number.
func parseEntry(entry string, before []byte) (m fact.Module, err error) {
	lines := strings.Split(entry, "\n")
	packages := make([]string, 0, len(lines))
	for i, line := range lines {
		line = strings.TrimSpace(line)
		ok := true
		switch {
		case line == "", strings.HasPrefix(line, "##"):
		case i == 0 && strings.HasPrefix(line, "# "):
			m, ok = parseHeading(strings.Fields(line)[1:])
		default:
			packages = append(packages, line)
			ok = m.Path != "" && strings.HasPrefix(line, m.Path)
		}
		if !ok {
			return m, fmt.Errorf("line %d is malformed: %.120q", 1+i+bytes.Count(before, []byte("\n")), line)
		}
	}
	m.SetPackages(packages)
	return m, nil
}

// parseHeading reads the fields "PATH [VERSION] [=> PATH [VERSION]]".
func parseHeading(fields []string) (m fact.Module, ok bool) {
	if arrow := slices.Index(fields, "=>"); arrow >= 0 {
		m.ReplacePath, m.ReplaceVersion, ok = pathAndVersion(fields[arrow+1:])
		if !ok {
			return m, false
		}
		fields = fields[:arrow]
	}
	m.Path, m.Version, ok = pathAndVersion(fields)
	saysSomething := m.Version != "" || m.ReplacePath != ""
	return m, ok && saysSomething
}

func pathAndVersion(fields []string) (path, version string, ok bool) {
	switch len(fields) {
	case 1:
		return fields[0], "", true
	case 2:
		return fields[0], fields[1], semver.IsValid(fields[1])
	}
	return "", "", false
}
