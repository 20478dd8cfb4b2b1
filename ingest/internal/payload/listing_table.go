package payload

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
)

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
	if !looksWhole(header, last, images) {
		return nil, fmt.Errorf("%w: it stops at the image %s, without the empty line that ends the table", errCutOff, images[len(images)-1].Name)
	}
	return images, nil
}

// looksWhole judges a table that lacks its closing empty line, which an editor
// may have dropped.
func looksWhole(header, lastRow string, images []index.Image) bool {
	names, sources, openShift := len("NAME"), len("REPO"), false
	for _, im := range images {
		names, sources = max(names, len(im.Name)), max(sources, len(im.Source))
		openShift = openShift || strings.HasPrefix(im.Name, "cluster-")
	}
	last := images[len(images)-1]
	if _, pinned := index.ParseHash(last.Commit); !pinned && !strings.HasSuffix(lastRow, "\n") {
		return false
	}
	// The rows that set the widths of the columns must be there.
	if strings.Index(header, "COMMIT")-strings.Index(header, "NAME") > names+1+sources+1 {
		return false
	}
	// Rows are sorted, and OpenShift's always go on to telemeter and tests.
	return !openShift || last.Name >= "t"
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
