// Package wire is the binary encoding of the index's records and of bundles.
//
// A record is its fields in order: integers as zigzag varints, strings and lists
// behind their length. Tagged sections may follow, with fields that were added
// later. It is the same on every architecture.
// One function describes a type to a [Codec] for both directions, so a reader
// cannot drift from its writer.
package wire

import (
	"encoding/binary"
	"errors"
	"time"
)

// ErrMalformed reports a record that is not what its description says.
var ErrMalformed = errors.New("malformed record")

// A Codec writes the fields that it is shown, or fills them.
type Codec struct {
	out      []byte
	in       string
	decoding bool
	bad      bool
}

// Append appends the record of v to dst.
func Append[T any](dst []byte, v *T, fields func(*Codec, *T)) []byte {
	c := Codec{out: dst}
	fields(&c, v)
	return c.out
}

// Decode reads a whole record. The strings in the result share its memory.
func Decode[T any](record string, fields func(*Codec, *T)) (v T, err error) {
	err = DecodeInto(new(Codec), record, &v, fields)
	return v, err
}

// DecodeInto is [Decode] with nothing to allocate: it uses c, and fills a zero v.
func DecodeInto[T any](c *Codec, record string, v *T, fields func(*Codec, *T)) error {
	*c = Codec{in: record, decoding: true}
	fields(c, v)
	if c.bad || c.in != "" {
		return ErrMalformed
	}
	return nil
}

// Int codes an integer.
func Int[T ~int | ~int32 | ~int64 | ~uint8 | ~uint32 | ~uint64](c *Codec, v *T) {
	if !c.decoding {
		c.out = binary.AppendVarint(c.out, int64(*v))
		return
	}
	if c.in != "" && c.in[0] < 0x80 { // most take one byte
		*v, c.in = T(int64(c.in[0]>>1)^-int64(c.in[0]&1)), c.in[1:]
		return
	}
	n, size := binary.Varint([]byte(c.in[:min(len(c.in), binary.MaxVarintLen64)]))
	if size <= 0 {
		c.fail()
		return
	}
	*v, c.in = T(n), c.in[size:]
}

// Bool codes a truth value.
func Bool(c *Codec, v *bool) {
	n := 0
	if *v {
		n = 1
	}
	Int(c, &n)
	if c.decoding {
		*v = n != 0
	}
}

// String codes text or bytes. Empty bytes come back nil.
func String[T ~string | ~[]byte](c *Codec, v *T) {
	n := c.length(len(*v))
	if !c.decoding {
		c.out = append(c.out, *v...)
	} else if n > 0 {
		*v, c.in = T(c.in[:n]), c.in[n:]
	}
}

// Hash codes twenty bytes.
func Hash[T ~[20]byte](c *Codec, v *T) {
	switch {
	case !c.decoding:
		c.out = append(c.out, (*v)[:]...)
	case len(c.in) < len(*v):
		c.fail()
	default:
		c.in = c.in[copy((*v)[:], c.in):]
	}
}

// Time codes an instant to the second. It comes back in UTC.
func Time(c *Codec, v *time.Time) {
	seconds := v.Unix()
	Int(c, &seconds)
	if c.decoding {
		*v = Instant(seconds)
	}
}

// Instant returns the time that is some seconds from 1970, in UTC. git takes any
// number for a date. One that JSON cannot write, as after the year 9999, is unknown.
func Instant(seconds int64) time.Time {
	const yearOne, yearTenThousand = -62135596800, 253402300800
	if seconds < yearOne || seconds >= yearTenThousand {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}

// List codes a slice. An empty one comes back nil.
func List[T any](c *Codec, v *[]T, item func(*Codec, *T)) {
	n := c.length(len(*v))
	if c.decoding && n > 0 {
		*v = make([]T, n)
	}
	for i := 0; i < len(*v) && !c.bad; i++ {
		item(c, &(*v)[i])
	}
}

// Strings codes a list of strings.
func Strings(c *Codec, v *[]string) { List(c, v, String) }

// Ints codes a list of integers.
func Ints(c *Codec, v *[]int32) { List(c, v, Int) }

// length codes a count of things that each take a byte at least.
func (c *Codec) length(n int) int {
	Int(c, &n)
	fits := !c.bad && 0 <= n && n <= len(c.in)
	if c.decoding && !fits {
		c.fail()
		return 0
	}
	return n
}

func (c *Codec) fail() { c.bad, c.in = true, "" }
