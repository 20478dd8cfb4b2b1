package wire

import (
	"errors"
	"testing"
)

// growing is a record as three versions of a program see it.
type growing struct {
	name, colour string
	sizes        []int32
	unknown      string
}

func firstFields(c *Codec, g *growing) {
	String(c, &g.name)
	Unknown(c, &g.unknown)
}

func thirdFields(c *Codec, g *growing) {
	String(c, &g.name)
	Section(c, 1, func(c *Codec) { String(c, &g.colour) })
	Section(c, 2, func(c *Codec) { Ints(c, &g.sizes) })
	Unknown(c, &g.unknown)
}

func TestAnOlderReaderKeepsTheSectionsThatItDoesNotKnow(t *testing.T) {
	for _, written := range []growing{{name: "a"}, {name: "b", colour: "red"}, {name: "c", sizes: []int32{7}}, {name: "d", colour: "red", sizes: []int32{7}}} {
		record := string(Append(nil, &written, thirdFields))
		old, err := Decode(record, firstFields)
		if err != nil || old.name != written.name {
			t.Fatalf("%+v: the older reader got %+v, %v", written, old, err)
		}
		again, err := Decode(string(Append(nil, &old, firstFields)), thirdFields)
		if err != nil || again.colour != written.colour || len(again.sizes) != len(written.sizes) || again.unknown != "" {
			t.Errorf("%+v came back as %+v, %v", written, again, err)
		}
	}
}

func TestEmptySectionsAddNoBytes(t *testing.T) {
	g := growing{name: "a"}
	if old, now := Append(nil, &g, firstFields), Append(nil, &g, thirdFields); string(old) != string(now) {
		t.Errorf("the record is %q, and was %q", now, old)
	}
}

func TestACutSectionIsMalformed(t *testing.T) {
	record := string(Append(nil, &growing{name: "a", colour: "red"}, thirdFields))
	for _, fields := range []func(*Codec, *growing){firstFields, thirdFields} {
		if _, err := Decode(record[:len(record)-1], fields); !errors.Is(err, ErrMalformed) {
			t.Errorf("got %v, want ErrMalformed", err)
		}
	}
}
