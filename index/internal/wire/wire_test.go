package wire

import (
	"bytes"
	"reflect"
	"testing"
	"time"
)

type record struct {
	N     int64
	Yes   bool
	Hash  [20]byte
	When  time.Time
	Names []string
}

func fields(c *Codec, r *record) {
	Int(c, &r.N)
	Bool(c, &r.Yes)
	Hash(c, &r.Hash)
	Time(c, &r.When)
	Strings(c, &r.Names)
}

func TestLayoutIsFixed(t *testing.T) {
	r := record{-65, true, [20]byte{19: 7}, time.Unix(1, 0).UTC(), []string{"ab", ""}}
	want := append(append([]byte{0x81, 1, 2}, r.Hash[:]...), 2, 4, 4, 'a', 'b', 0)
	if got := Append(nil, &r, fields); !bytes.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	for size := range len(want) {
		if _, err := Decode(string(want[:size]), fields); err == nil {
			t.Errorf("%d of %d bytes were accepted", size, len(want))
		}
	}
	if got, err := Decode(string(want), fields); err != nil || !reflect.DeepEqual(got, r) {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(string(Append(nil, &record{Names: []string{"a"}}, fields)))
	f.Fuzz(func(t *testing.T, data string) {
		r, err := Decode(data, fields)
		if again, _ := Decode(string(Append(nil, &r, fields)), fields); err == nil && !reflect.DeepEqual(again, r) {
			t.Errorf("%v came back as %v", r, again)
		}
	})
}
