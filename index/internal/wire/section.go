package wire

import "strings"

// Section codes fields that were added to a record after its format was released.
// It writes a tag, a length and the fields, or nothing if they are all zero. So a
// record from before the section reads as one whose new fields are zero.
//
// Sections end a whole record, not an item of a list. They stand in the order of
// their tags, which start at 1 and are never used again, and [Unknown] follows them.
func Section(c *Codec, tag int, fields func(*Codec)) {
	if !c.decoding {
		var inner Codec
		fields(&inner)
		if content := string(inner.out); strings.Trim(content, "\x00") != "" {
			sectionFields(c, &tag, &content)
		}
		return
	}
	if c.in == "" {
		return
	}
	var found int
	var content string
	after := *c
	sectionFields(&after, &found, &content)
	if found != tag {
		return
	}
	c.in = content
	fields(c)
	if c.bad || c.in != "" {
		c.fail()
		return
	}
	*c = after
}

// Unknown codes the sections that a later version added. They are kept as they
// stand, so a record that is read and written again loses nothing.
func Unknown(c *Codec, sections *string) {
	if !c.decoding {
		c.out = append(c.out, *sections...)
		return
	}
	*sections = c.in
	for c.in != "" {
		sectionFields(c, new(int), new(string))
	}
}

// Skip is [Unknown] for a record that is derived, and so is never written again.
func Skip(c *Codec) { Unknown(c, new(string)) }

func sectionFields(c *Codec, tag *int, content *string) {
	Int(c, tag)
	String(c, content)
	if *tag < 1 {
		c.fail()
	}
}
