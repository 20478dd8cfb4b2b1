package release

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/blang/semver/v4"
)

// Versions is a set of versions. The zero value holds them all.
type Versions struct {
	anyOf [][]bound
}

// A bound compares a version with a whole one, or with its leading numbers.
type bound struct {
	op      string
	numbers []uint64
	whole   *version
}

// ParseVersions reads a range such as ">=4.14 <4.18", "4.17", "4.17.x" or
// "4.16.3 || >=4.17.2". Of the terms apart by spaces or commas, every comparison
// must hold, and one of the plain versions: "4.16.3, 4.17.2" is a list. A term
// of fewer than three numbers stands for whole streams, with their candidates:
// 4.18.0-rc.1 is in ">=4.18" and not in "<4.18", where semver has it the other
// way round. The empty range holds every version.
func ParseVersions(text string) (Versions, error) {
	var set Versions
	if strings.TrimSpace(text) == "" {
		return set, nil
	}
	for alternative := range strings.SplitSeq(text, "||") {
		var all []bound
		pending := ""
		for term := range strings.FieldsSeq(strings.NewReplacer(",", " ", ";", " ").Replace(alternative)) {
			if strings.Trim(term, "<>=!") == "" {
				pending += term
				continue
			}
			b, ok := parseBound(pending + term)
			if !ok {
				return set, fmt.Errorf("version range %q: %q is not a term like 4.17, >=4.14 or <4.18.2", text, pending+term)
			}
			all, pending = append(all, b), ""
		}
		if pending != "" || len(all) == 0 {
			return set, fmt.Errorf("version range %q: a version is missing", text)
		}
		set.anyOf = append(set.anyOf, all)
	}
	return set, nil
}

func parseBound(term string) (bound, bool) {
	text := strings.TrimLeft(term, "<>=!")
	b := bound{op: term[:len(term)-len(text)]}
	switch b.op {
	case "", "==":
		b.op = "="
	case "!=":
		b.op = "<>"
	case "=", "<", "<=", ">", ">=":
	default:
		return b, false
	}
	text = strings.TrimPrefix(strings.ToLower(text), "v")
	if _, err := semver.Parse(text); err == nil {
		whole := parseVersion(text)
		b.whole = &whole
		return b, true
	}
	for part := range strings.SplitSeq(strings.TrimRight(text, ".xz*"), ".") {
		n, err := strconv.ParseUint(part, 10, 32)
		if err != nil {
			return b, false
		}
		b.numbers = append(b.numbers, n)
	}
	return b, len(b.numbers) < 3
}

// Has reports whether the set holds a version.
func (set Versions) Has(text string) bool {
	if len(set.anyOf) == 0 {
		return true
	}
	v := parseVersion(text)
	allHold := func(all []bound) bool {
		hasList := slices.ContainsFunc(all, bound.isPlain)
		isListed := slices.ContainsFunc(all, func(b bound) bool { return b.isPlain() && b.holds(v) })
		if hasList && !isListed {
			return false
		}
		return !slices.ContainsFunc(all, func(b bound) bool { return !b.isPlain() && !b.holds(v) })
	}
	return v.stream.Product != "" && slices.ContainsFunc(set.anyOf, allHold)
}

func (b bound) isPlain() bool { return b.op == "=" }

// holds reports whether the bound's operator has the sign of the comparison, as
// "<=" has "<" and "=". That is why "!=" is kept as "<>".
func (b bound) holds(v version) bool {
	sign := "<=>"[b.compare(v)+1]
	return strings.IndexByte(b.op, sign) >= 0
}

// compare returns -1, 0 or 1 as v is below, within or above the bound.
func (b bound) compare(v version) int {
	switch {
	case b.whole != nil && b.whole.stream == v.stream:
		return v.compare(*b.whole)
	case b.whole != nil:
		return v.compareAcrossStreams(*b.whole)
	case len(b.numbers) == 1:
		return cmp.Compare(v.number.Major, b.numbers[0])
	}
	return cmp.Or(cmp.Compare(v.number.Major, b.numbers[0]), cmp.Compare(v.number.Minor, b.numbers[1]))
}
