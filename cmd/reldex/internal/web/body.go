package web

import (
	"fmt"
	"io"
	"net/http"

	"github.com/dustin/go-humanize"
)

func (ro route) isPosted() bool { return ro.maxBody > 0 }

func (ro route) methods() []string {
	if ro.isPosted() {
		return []string{http.MethodPost}
	}
	return []string{http.MethodGet, http.MethodHead}
}

func (ro route) bodyTooLarge() error {
	return fault{http.StatusRequestEntityTooLarge,
		fmt.Sprintf("what was sent is larger than %s: split it, or use the command line", humanize.IBytes(uint64(ro.maxBody)))}
}

func (ro route) readBody(source io.Reader) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(source, ro.maxBody+1))
	switch {
	case err != nil:
		return nil, invalid("what was sent did not arrive whole: %v", err)
	case int64(len(body)) > ro.maxBody:
		return nil, ro.bodyTooLarge()
	}
	return body, nil
}
