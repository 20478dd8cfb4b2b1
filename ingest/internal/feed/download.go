package feed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/reldex/reldex/ingest/internal/httpclient"
)

// maxDownload is the limit on one file from a server.
const maxDownload = 8 << 30

// Errors of [Client.Download].
var (
	ErrUnchanged = errors.New("it has not changed")
	ErrNotFound  = errors.New("the server does not have it")
	ErrForbidden = errors.New("the server answered 403 Forbidden")
)

// Client downloads feeds' files.
type Client struct {
	HTTP    *httpclient.Client
	TempDir string
}

// Copy is a file that was downloaded. It must be removed.
type Copy struct {
	Path string // on disk
	// Validator lets a later download ask whether it has changed. It may be empty.
	Validator string
}

// Remove removes the file.
func (c *Copy) Remove() { os.Remove(c.Path) }

// Download fetches a file, with retries. Given an earlier copy's validator, it
// returns [ErrUnchanged] if the server says that this still holds.
func (c *Client) Download(ctx context.Context, url, validator string) (*Copy, error) {
	f, err := os.CreateTemp(c.TempDir, "feed")
	if err != nil {
		return nil, err
	}
	downloaded := &Copy{Path: f.Name()}
	err = c.HTTP.Retry(ctx, func(ctx context.Context) error { return c.get(ctx, url, validator, f, downloaded) })
	if err = errors.Join(err, f.Close()); err != nil {
		downloaded.Remove()
		return nil, err
	}
	return downloaded, nil
}

func (c *Client) get(ctx context.Context, url, validator string, into *os.File, downloaded *Copy) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return errors.New("its address is no URL") // the cause would repeat any password
	}
	etag, modified, _ := strings.Cut(validator, "\n")
	if etag != "" {
		request.Header.Set("If-None-Match", etag)
	} else if modified != "" {
		request.Header.Set("If-Modified-Since", modified)
	}
	reply, err := (&http.Client{Transport: c.HTTP}).Do(request)
	if err != nil {
		return errors.Unwrap(err) // the client's own error only adds the URL
	}
	defer reply.Body.Close()
	switch reply.StatusCode {
	case http.StatusOK:
	case http.StatusNotModified:
		return ErrUnchanged
	case http.StatusNotFound:
		return ErrNotFound
	case http.StatusForbidden:
		return ErrForbidden
	default:
		return fmt.Errorf("the server answered %s", httpclient.Status(reply.StatusCode))
	}
	if err := into.Truncate(0); err != nil {
		return err
	}
	size, err := io.Copy(io.NewOffsetWriter(into, 0), io.LimitReader(reply.Body, maxDownload+1))
	if size > maxDownload {
		return fmt.Errorf("it is larger than the limit of %d GiB", maxDownload>>30)
	}
	downloaded.Validator = reply.Header.Get("ETag") + "\n" + reply.Header.Get("Last-Modified")
	return err
}
