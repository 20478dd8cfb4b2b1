package notes

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The limits on a text once its includes and attributes are filled in. Real notes
// have under 1 MiB, two levels of includes, and attributes of some dozen bytes.
const maxExpanded, maxDepth, maxAttribute = 16 << 20, 8, 1 << 10

var (
	attributeLine = regexp.MustCompile(`^:([\w-]+): *(.*)$`)
	includeLine   = regexp.MustCompile(`^include::([^\[]+)\[(?:.*leveloffset=\+?(\d))?.*\]$`)
	conditionLine = regexp.MustCompile(`^(ifdef|ifndef|ifeval|endif)::([^\[]*)\[(.*)\]$`)
	titleLine     = regexp.MustCompile(`^(={1,6}) +(\S.*)$`)
	markupLine    = regexp.MustCompile(`^(?:\[.*\]|:!?[\w-]+!?:|toc::.*|--|={4,})$`)
)

// PlainText turns the AsciiDoc of a stream's notes into the text that [Parse] reads.
// It knows the part of AsciiDoc that the notes use. included returns the file that an
// include names. If there is none, the name is listed in missing.
func PlainText(source, stream string, included func(name string) (string, bool)) (text string, missing []string, err error) {
	c := &converter{included: included, attributes: predefined(stream)}
	// The file of one release includes no attributes, for its assembly does.
	err = c.file("include::"+AttributesFile+"[]\n"+source, 0, 0)
	return c.text.String(), c.missing, err
}

type converter struct {
	included   func(name string) (string, bool)
	attributes map[string]string
	text       strings.Builder
	missing    []string
	read       int // bytes

	conditions        []bool // whether each open ifdef holds
	inComment, inCode bool
}

// file converts a file whose headings stand some levels deeper than they are written.
func (c *converter) file(source string, offset, depth int) error {
	c.read += len(source)
	for line := range lines(source) {
		if depth > maxDepth || c.read+c.text.Len() > 2*maxExpanded {
			return fmt.Errorf("its includes pass the limits of %d levels and %d MiB", maxDepth, maxExpanded>>20)
		}
		if c.leavesOut(line) {
			continue
		}
		include := includeLine.FindStringSubmatch(line)
		if include == nil {
			c.line(line, offset)
			continue
		}
		_, name := InCheckout(path.Clean(c.inline(include[1])))
		inner, found := c.included(name)
		if !found && !slices.Contains(c.missing, name) {
			c.missing = append(c.missing, name)
		}
		deeper, _ := strconv.Atoi(include[2]) // zero if there is none
		if err := c.file(inner, offset+deeper, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// leavesOut follows comments and conditions, and reports whether a line is no part of the
// product's notes. Writers comment out the bugs whose fixes have slipped.
func (c *converter) leavesOut(line string) bool {
	if len(line) >= 4 && strings.Trim(line, "/") == "" {
		c.inComment = !c.inComment
		return true
	}
	isComment := strings.HasPrefix(line, "//") && !c.inCode
	if isComment || c.inComment {
		return true
	}
	condition := conditionLine.FindStringSubmatch(line)
	if condition == nil {
		return slices.Contains(c.conditions, false)
	}
	directive, names, inline := condition[1], strings.Split(condition[2], ","), condition[3]
	switch {
	case directive == "endif":
		c.conditions = c.conditions[:max(0, len(c.conditions)-1)]
	case directive == "ifeval":
		c.conditions = append(c.conditions, false)
	case inline == "" && len(c.conditions) < 100:
		c.conditions = append(c.conditions, slices.ContainsFunc(names, c.isSet) == (directive == "ifdef"))
	}
	return true
}

func (c *converter) isSet(attribute string) bool {
	_, isSet := c.attributes[strings.ToLower(attribute)]
	return isSet
}

func (c *converter) line(line string, offset int) {
	attribute, title := attributeLine.FindStringSubmatch(line), titleLine.FindStringSubmatch(line)
	switch {
	case line == "----", line == "....":
		c.inCode, line = !c.inCode, "```"
	case c.inCode:
	case attribute != nil:
		if value := c.inline(attribute[2]); len(value) <= maxAttribute {
			c.attributes[strings.ToLower(attribute[1])] = value
		}
		return
	case markupLine.MatchString(line):
		return
	case line == "+":
		line = ""
	case title != nil:
		line = strings.Repeat("#", min(len(title[1])+offset, 6)) + " " + c.inline(title[2])
	case strings.HasPrefix(line, "* "):
		line = "* " + c.inline(line[2:])
	case strings.HasPrefix(line, "** "):
		line = "  * " + c.inline(line[3:])
	default:
		line = c.inline(line)
	}
	c.text.WriteString(line + "\n")
}
