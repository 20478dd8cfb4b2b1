package web

import (
	"bytes"
	"errors"
	"io"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/info"
)

// apiRPMs gives what info gives with --rpmdb or, from another release, with --rpmdb-diff.
func apiRPMs(r *request) (reply, error) {
	if err := r.require("to"); err != nil {
		return reply{}, err
	}
	var body bytes.Buffer
	err := r.writeRPMs(&body)
	if errors.Is(err, info.ErrNotHeld) {
		return reply{}, notFound("%v", err)
	}
	return content(jsonType, body.Bytes()), err
}

func (r *request) writeRPMs(w io.Writer) error {
	o := info.Options{Output: "json"}
	to, err := r.wholeRelease("to")
	if err != nil {
		return err
	}
	if r.text("from") == "" {
		return info.WriteRPMs(w, r.ix, to, o)
	}
	from, err := r.wholeRelease("from")
	if err != nil {
		return err
	}
	return info.WriteRPMDiff(w, r.ix, from, to, o)
}

// wholeRelease reads the release that a parameter names.
func (r *request) wholeRelease(param string) (*index.Release, error) {
	position, err := query.Find(r.ix, r.text(param), r.text("arch"))
	if err != nil {
		return nil, err
	}
	return r.ix.Release(position)
}
