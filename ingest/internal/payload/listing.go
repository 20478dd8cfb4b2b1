package payload

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
)

// listingStart matches how the summary of `oc adm release info` begins.
var listingStart = regexp.MustCompile(`(?m)^Name:[ \t]+\S+\s+(?:Digest|Created):`)

// listing is the summary that `oc adm release info` prints, and release.txt holds.
type listing struct {
	parts
	name, digest, location string
	multi                  bool     // digest names a manifest list
	versions, displayNames []string // component=value
}

func parseListing(text string) (*index.Release, error) {
	if strings.Count(text, "\n") > maxValues {
		return nil, errTooMany("lines", maxValues)
	}
	if strings.Count(text, "\nDigest:") > 1 {
		return nil, fmt.Errorf("%w: another listing begins in the middle of one of its lines", errCutOff)
	}
	start := listingStart.FindStringIndex(text)[0]
	firstLine := 1 + strings.Count(text[:start], "\n")
	head, table, _ := strings.Cut(text[start:], "\nImages:")
	_, table, _ = strings.Cut(table, "\n")
	images, err := parseImageTable(table, firstLine+strings.Count(head, "\n")+2)
	if err != nil {
		return nil, err
	}
	l := listing{parts: parts{Config: &imageConfig{}}}
	if err := l.readHead(head, firstLine); err != nil {
		return nil, err
	}
	r, err := l.release(release.FormListing, l.name)
	if err != nil {
		return nil, err
	}
	if l.multi {
		r.ListDigest = l.digest
	} else {
		r.Digest = l.digest
	}
	// A listing does not say which image has which component. Any can carry them,
	// but kubectl's version counts only on the image of the command line.
	carrier := &images[max(0, slices.IndexFunc(images, func(im index.Image) bool {
		return im.Name == "cli" || im.Name == "cli-artifacts"
	}))]
	carrier.Versions, carrier.DisplayNames = strings.Join(l.versions, ","), strings.Join(l.displayNames, ",")
	r.Location, r.Images = l.location, images
	return r, nil
}

// readHead reads the lines above the images, of which the first has the given
// number. An indented line belongs to the last heading that is not.
func (l *listing) readHead(head string, number int) error {
	section := ""
	for i, line := range strings.Split(head, "\n") {
		key, value, hasKey := strings.Cut(strings.Join(strings.Fields(line), " ")+" ", ": ")
		value = strings.TrimSpace(value)
		switch {
		case strings.TrimSpace(line) == "":
		case !hasKey && !isIndented(line):
			return badLine(number+i, line, errors.New("it is no field, but perhaps the rest of a wrapped one"))
		case !isIndented(line):
			section = key
			if err := l.readField(key, value); err != nil {
				return err
			}
		case section == "Release Metadata":
			l.readMetadata(key, value)
		case section == "Component Versions":
			l.readComponent(strings.Fields(line))
		}
	}
	return nil
}

func (l *listing) readField(key, value string) (err error) {
	switch key {
	case "Name":
		l.name = value
	case "Digest":
		l.digest = value
		return checkDigests(value)
	case "Created":
		if l.Config.Created, err = time.Parse(time.RFC3339, value); err != nil {
			return fmt.Errorf("the time of creation: %w", err)
		}
	case "OS/Arch":
		value, l.multi = strings.CutPrefix(value, "multi ")
		l.Config.OS, l.Config.Architecture, _ = strings.Cut(strings.ReplaceAll(strings.Trim(value, "()"), "unknown", ""), "/")
	case "Pull From":
		l.location = value
	case "Release Metadata":
		l.Metadata = &metadata{Kind: "cincinnati-metadata-v0", Previous: []string{}, Metadata: map[string]any{}}
	}
	return nil
}

func (l *listing) readMetadata(key, value string) {
	switch {
	case value == "" || value == "<none>":
	case key == "Version":
		l.Metadata.Version = value
	case key == "Upgrades":
		l.Metadata.Previous = strings.Split(value, ", ")
	default:
		l.Metadata.Metadata[key] = value
	}
}

func (l *listing) readComponent(fields []string) {
	if len(fields) > 1 {
		l.versions = append(l.versions, fields[0]+"="+fields[1])
	}
	if len(fields) > 2 {
		l.displayNames = append(l.displayNames, fields[0]+"="+strings.Join(fields[2:], " "))
	}
}
