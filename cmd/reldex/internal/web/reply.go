package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/reldex/reldex/query"
)

const (
	htmlType     = "text/html; charset=utf-8"
	textType     = "text/plain; charset=utf-8"
	markdownType = "text/markdown; charset=utf-8"
	csvType      = "text/csv; charset=utf-8"
	jsonType     = "application/json"
)

// A reply is a whole response. It does not refer to the index.
type reply struct {
	status      int
	contentType string
	body        []byte
	location    string
	etag        string // if it is empty, the reply may not be stored
	anyOrigin   bool   // scripts on other sites may read it
}

func content(contentType string, body []byte) reply {
	return reply{status: http.StatusOK, contentType: contentType, body: body}
}

func redirect(address string) reply { return reply{status: http.StatusSeeOther, location: address} }

func written(contentType string, write func(io.Writer) error) (reply, error) {
	var body bytes.Buffer
	err := write(&body)
	return content(contentType, body.Bytes()), err
}

// asJSON replies with the outcome of a query.
func asJSON[T any](answer T, err error) (reply, error) {
	if err != nil {
		return reply{}, err
	}
	return written(jsonType, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(answer)
	})
}

func (re reply) send(w http.ResponseWriter) {
	h := w.Header()
	h.Set("Cache-Control", "no-store")
	if re.etag != "" {
		h.Set("Cache-Control", "no-cache") // store it, and ask whether it still holds
		h.Set("ETag", re.etag)
	}
	if re.anyOrigin {
		h.Set("Access-Control-Allow-Origin", "*")
	}
	switch re.status {
	case http.StatusSeeOther:
		h.Set("Location", re.location)
	case http.StatusServiceUnavailable:
		h.Set("Retry-After", "5")
	}
	if re.contentType != "" {
		h.Set("Content-Type", re.contentType)
		h.Set("Content-Length", strconv.Itoa(len(re.body)))
	}
	w.WriteHeader(re.status)
	_, _ = w.Write(re.body) // if the client has gone, there is no one to tell
}

// A fault is why a request has no answer, as its client is told.
type fault struct {
	Status  int    `json:"status"`
	Message string `json:"error"`
}

func (f fault) Error() string { return f.Message }

var errBusy error = fault{http.StatusServiceUnavailable, "the server is busy: try again shortly"}

func invalid(format string, args ...any) error {
	return fault{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

func notFound(format string, args ...any) error {
	return fault{http.StatusNotFound, fmt.Sprintf(format, args...)}
}

func faultOf(err error) fault {
	if f, ok := errors.AsType[fault](err); ok {
		return f
	}
	switch {
	case errors.Is(err, query.ErrNotIndexed):
		return fault{http.StatusNotFound, err.Error()}
	case errors.Is(err, query.ErrAmbiguous), errors.Is(err, query.ErrInvalid):
		return fault{http.StatusBadRequest, err.Error()}
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return fault{http.StatusGatewayTimeout, "the answer took too long: ask a narrower question, or use the command line"}
	}
	// The cause names the server's files, so only its log gets it.
	return fault{http.StatusInternalServerError, "the index cannot be read: see the server's log, and run `reldex check`"}
}

func refuseAsJSON(_ *request, f fault) reply {
	re, _ := asJSON(f, nil) // a number and a string always encode
	re.status = f.Status
	return re
}

func refuseAsText(_ *request, f fault) reply {
	return reply{status: f.Status, contentType: textType, body: []byte(f.Message + "\n")}
}
