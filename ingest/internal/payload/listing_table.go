package payload

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/git"
)

// An imageTable is the table that ends a listing. It is read whole or refused:
// a row that was wrapped, cut short or left out would give the release wrong images.
type imageTable struct {
	header    string
	readCells func(cells []string) (index.Image, error) // those after a row's name
	images    []index.Image
}

// parseImageTable reads the lines below "Images:", of which the first has the
// given number in its file. It returns at least one image.
func parseImageTable(text string, number int) ([]index.Image, error) {
	header, rows, _ := strings.Cut(strings.TrimLeft(text, "\n"), "\n")
	number += strings.Count(text, "\n") - strings.Count(rows, "\n") - 1
	if strings.TrimSpace(rows) == "" {
		return nil, fmt.Errorf("%w: it stops before the images", errCutOff)
	}
	t := &imageTable{header: header}
	switch strings.Join(strings.Fields(header), " ") {
	case "NAME REPO COMMIT":
		t.readCells = readSourceAndCommit
	case "NAME URL":
		t.readCells = readCommitURL
	case "NAME DIGEST", "NAME PULL SPEC":
		t.readCells = readPullSpec
	default:
		return nil, badLine(number, header, errors.New("these columns name neither commits nor digests"))
	}
	if err := t.readRows(rows, number+1); err != nil {
		return nil, err
	}
	return t.images, nil
}

func badLine(number int, line string, cause error) error {
	return fmt.Errorf("line %d, %.100q: %w; save the output of `oc adm release info` straight to a file, with `--commits` or `-o json`",
		number, strings.Join(strings.Fields(line), " "), cause)
}

// readRows reads up to the text that follows the table, such as oc's warnings.
// Empty lines among the rows are passed over.
func (t *imageTable) readRows(rest string, number int) error {
	afterEmptyLine, lastHasBreak := false, false
	for ; rest != ""; number++ {
		line, below, hasBreak := strings.Cut(rest, "\n")
		if strings.TrimSpace(line) == "" {
			afterEmptyLine, rest = hasBreak || afterEmptyLine, below
			continue
		}
		im, err := t.readRow(line)
		switch {
		case err == nil:
		case afterEmptyLine && t.endsBefore(line, rest):
			return nil
		case !hasBreak:
			return fmt.Errorf("%w in line %d: %w", errCutOff, number, err)
		default:
			return badLine(number, line, err)
		}
		if len(t.images) == maxTags {
			return errTooMany("images", maxTags)
		}
		t.images = append(t.images, im)
		afterEmptyLine, lastHasBreak, rest = false, hasBreak, below
	}
	if afterEmptyLine || t.looksWhole(lastHasBreak) {
		return nil
	}
	return fmt.Errorf("%w: it stops at the image %s, without the empty line that ends the table", errCutOff, t.images[len(t.images)-1].Name)
}

var imageName = regexp.MustCompile(`^[a-z0-9][\w.-]{0,254}$`)

func (t *imageTable) readRow(line string) (index.Image, error) {
	cells := strings.Fields(line)
	lostIndent := isIndented(t.header) && !isIndented(line)
	if lostIndent || !imageName.MatchString(cells[0]) || isCommit(cells[0]) {
		return index.Image{}, errors.New("it is no image's row, but perhaps the rest of a wrapped one")
	}
	im, err := t.readCells(cells[1:])
	im.Name = cells[0]
	return im, err
}

// endsBefore reports whether a line that is no row begins some other text, as
// opposed to standing among the rows. rest is the text from that line on.
func (t *imageTable) endsBefore(line, rest string) bool {
	if len(t.images) == 0 || isIndented(line) {
		return false
	}
	for later := range strings.Lines(rest) {
		if strings.TrimSpace(later) == "" {
			continue
		}
		if im, err := t.readRow(" " + later); err == nil && isPinned(im) {
			return false
		}
	}
	return true
}

// looksWhole judges a table that lacks its closing empty line, which an editor
// may have dropped.
func (t *imageTable) looksWhole(lastHasBreak bool) bool {
	names, sources, openShift := len("NAME"), len("REPO"), false
	for _, im := range t.images {
		names, sources = max(names, len(im.Name)), max(sources, len(im.Source))
		openShift = openShift || strings.HasPrefix(im.Name, "cluster-")
	}
	last := t.images[len(t.images)-1]
	if !lastHasBreak && !isPinned(last) {
		return false
	}
	// The rows that set the widths of the columns must be there.
	if strings.Index(t.header, "COMMIT")-strings.Index(t.header, "NAME") > names+1+sources+1 {
		return false
	}
	// Rows are sorted, and OpenShift's always go on to telemeter and tests.
	return !openShift || last.Name >= "t"
}

// readSourceAndCommit reads the cells of --commits. Either may be empty.
func readSourceAndCommit(cells []string) (im index.Image, err error) {
	if len(cells) > 0 && strings.ContainsAny(cells[0], "/:") {
		im.Source, cells = cells[0], cells[1:]
	}
	im.Commit = strings.Join(cells, " ")
	if im.Commit != "" && !isCommit(im.Commit) {
		return im, errors.New("it does not end in a whole commit, so it was wrapped or cut short")
	}
	return im, nil
}

// readCommitURL reads the cells of --commit-urls, which links only to GitHub.
func readCommitURL(cells []string) (index.Image, error) {
	return readSourceAndCommit(strings.Fields(strings.Replace(strings.Join(cells, " "), "/commit/", " ", 1)))
}

// readPullSpec reads a digest or a pull spec.
func readPullSpec(cells []string) (im index.Image, err error) {
	if len(cells) != 1 || !strings.ContainsAny(cells[0], "/:") {
		return im, errors.New("it does not end in one digest or pull spec, so it was wrapped or cut short")
	}
	im.PullSpec = cells[0]
	return im, checkDigests(im.Digest())
}

func isCommit(text string) bool {
	_, ok := git.ParseHash(text)
	return ok
}

func isPinned(im index.Image) bool { return im.Commit != "" || im.Digest() != "" }

func isIndented(line string) bool {
	return strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t")
}
