package payload

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
)

// isListing reports whether a text opens as the summary of `oc adm release info`
// does, perhaps after a prompt or a warning.
func isListing(text []byte) bool {
	head := text[:min(len(text), 2048)]
	return hasField(head, "Name", "") && hasField(head, "Digest", "")
}

// listing is the output of `oc adm release info --commits`.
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
	head, table, _ := strings.Cut(text, "\nImages:")
	images, err := parseImageTable(table)
	if err != nil {
		return nil, err
	}
	l := listing{parts: parts{Config: &imageConfig{}}}
	if err := l.readHead(head); err != nil {
		return nil, err
	}
	r, err := l.release(index.FormListing, l.name)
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

// readHead reads the lines above the images. An indented line belongs to the
// last heading that is not.
func (l *listing) readHead(head string) error {
	section := ""
	for line := range strings.Lines(head) {
		key, value, _ := strings.Cut(strings.TrimSpace(line)+" ", ": ")
		value = strings.TrimSpace(value)
		switch {
		case strings.TrimSpace(line) == "":
		case line[0] != ' ' && line[0] != '\t':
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

// parseImageTable reads what follows "Images:", and returns at least one image.
func parseImageTable(table string) (images []index.Image, err error) {
	_, table, _ = strings.Cut(table, "\n")
	header, rows, ok := strings.Cut(table, "\n")
	if !ok || strings.TrimSpace(rows) == "" {
		return nil, fmt.Errorf("%w: it stops before the images", errCutOff)
	}
	if !slices.Equal(strings.Fields(header), []string{"NAME", "REPO", "COMMIT"}) {
		return nil, fmt.Errorf("%w: this output of `oc adm release info` lists no commits; save it with `--commits` or `-o json`", ErrNotRelease)
	}
	last := ""
	for row := range strings.Lines(rows) {
		fields := strings.Fields(row)
		if len(fields) == 0 && len(images) > 0 && strings.HasSuffix(row, "\n") {
			return images, nil
		}
		if len(images) == maxTags {
			return nil, errTooMany("images", maxTags)
		}
		im, err := parseImageRow(fields)
		if err != nil {
			return nil, fmt.Errorf("image %d: %w", len(images)+1, err)
		}
		images, last = append(images, im), row
	}

	// oc ends the table with a blank line, but editors drop those. The table is
	// whole, as far as can be told, if its last row is, and if the rows that set
	// the widths of its columns are there.
	names, sources := len("NAME"), len("REPO")
	for _, im := range images {
		names, sources = max(names, len(im.Name)), max(sources, len(im.Source))
	}
	final := images[len(images)-1]
	_, pinned := index.ParseHash(final.Commit)
	if !pinned && !strings.HasSuffix(last, "\n") || strings.Index(header, "COMMIT") > strings.Index(header, "NAME")+names+1+sources+1 {
		return nil, fmt.Errorf("%w: it stops at the image %s", errCutOff, final.Name)
	}
	return images, nil
}

// parseImageRow reads an image's name, and its source and commit if it has them.
func parseImageRow(fields []string) (im index.Image, err error) {
	switch len(fields) {
	case 0:
		return im, errCutOff
	case 1:
	case 2:
		if _, ok := index.ParseHash(fields[1]); ok {
			im.Commit = fields[1]
		} else {
			im.Source = fields[1]
		}
	case 3:
		im.Source, im.Commit = fields[1], fields[2]
	default:
		return im, fmt.Errorf("%.200q is more than a name, a repository and a commit", strings.Join(fields, " "))
	}
	im.Name = fields[0]
	return im, checkName("name", im.Name)
}
