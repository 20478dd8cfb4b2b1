package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/reldex/reldex/ingest/internal/httpclient"
)

// Limits on a list of tags. Quay's of OpenShift has about 14,000, in pages of 100.
const (
	MaxTags         = 1_000_000
	MaxTagPages     = 10_000
	MaxTagPageBytes = 64 << 20

	// maxIdlePages is how many pages in a row may bring no new tag. A registry that
	// encrypts its place in the list can loop without ever repeating a link.
	maxIdlePages = 3
)

// Tags lists a repository's tags in order, from the first of its mirrors that
// answers, else from the repository itself. It may leave out signatures' tags.
func (c *Client) Tags(ctx context.Context, repository string) (tags []string, err error) {
	repo, err := c.parseRepository(repository)
	if err != nil {
		return nil, err
	}
	err = c.fromAny(ctx, repo, func(ctx context.Context, s *session) (err error) {
		tags, err = c.listTags(ctx, s)
		return err
	})
	return tags, err
}

// listTags retries each page by itself. The library's lister cannot go on after a
// failure, follows a loop for ever, and refuses an https link from a registry that
// it would also try over plain HTTP.
func (c *Client) listTags(ctx context.Context, s *session) ([]string, error) {
	var client *http.Client
	err := c.http.Retry(ctx, func(ctx context.Context) (err error) {
		client, err = s.logIn(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	next := &url.URL{Scheme: s.repo.Scheme(), Host: s.repo.RegistryStr(), Path: "/v2/" + s.repo.RepositoryStr() + "/tags/list", RawQuery: "n=1000"}
	tags, visited, idlePages := map[string]bool{}, map[string]bool{}, 0
	triedShortcut := false
	for next != nil {
		switch {
		case visited[next.String()], idlePages == maxIdlePages:
			return nil, fmt.Errorf("%s: the pages of tags go round in a loop", next.Host)
		case len(visited) == MaxTagPages, len(tags) > MaxTags:
			return nil, fmt.Errorf("the list of tags is %w: the limits are %d tags and %d pages", ErrTooLarge, MaxTags, MaxTagPages)
		}
		visited[next.String()] = true
		var page tagPage
		err := c.http.Retry(ctx, func(ctx context.Context) (err error) {
			page, err = getTagPage(ctx, client, next)
			return err
		})
		if err != nil {
			return nil, err
		}
		if shortcut := page.pastSignatures(); shortcut != nil && !triedShortcut {
			triedShortcut = true
			// Not every registry can start from a tag that it lacks. Its own link then stands.
			if landing, err := getTagPage(ctx, client, shortcut); err == nil && landing.startsAtLastSignatures() {
				page = tagPage{Tags: append(page.Tags, landing.Tags...), next: landing.next}
			}
		}
		idlePages++
		for _, tag := range page.Tags {
			if !tags[tag] {
				tags[tag], idlePages = true, 0
			}
		}
		next = page.next
	}
	return slices.Sorted(maps.Keys(tags)), nil
}

type tagPage struct {
	Tags []string
	next *url.URL // nil on the last page
}

// Signatures have tags such as sha256-3fa9….sig, and are half of a signed repository's.
// In the order of names they stand together, and those from lastSignatures on come last.
const signatures, lastSignatures = "sha256-", "sha256-f"

// pastSignatures returns a link that passes over most signatures, if the registry lists
// tags by name and the page ends among them. Otherwise it returns nil.
func (p tagPage) pastSignatures() *url.URL {
	if p.next == nil || len(p.Tags) == 0 {
		return nil
	}
	query, last := p.next.Query(), p.Tags[len(p.Tags)-1]
	listsByName := query.Get("last") == last && slices.IsSorted(p.Tags)
	if !listsByName || !strings.HasPrefix(last, signatures) || last >= lastSignatures {
		return nil
	}
	query.Set("last", lastSignatures)
	link := *p.next
	link.RawQuery = query.Encode()
	return &link
}

func (p tagPage) startsAtLastSignatures() bool {
	return len(p.Tags) > 0 && strings.HasPrefix(p.Tags[0], lastSignatures)
}

func getTagPage(ctx context.Context, client *http.Client, at *url.URL) (page tagPage, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, at.String(), nil)
	if err != nil {
		return page, err
	}
	reply, err := client.Do(req)
	if err != nil {
		return page, err
	}
	defer reply.Body.Close()
	if err := transport.CheckError(reply, http.StatusOK); err != nil {
		return page, err
	}
	body := &io.LimitedReader{R: reply.Body, N: MaxTagPageBytes}
	switch err := json.NewDecoder(body).Decode(&page); {
	case body.N == 0:
		return page, fmt.Errorf("a page of tags is %w: the limit is %d MiB", ErrTooLarge, MaxTagPageBytes>>20)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return page, httpclient.CutShort(at.Host)
	case err != nil:
		return page, fmt.Errorf("%s: a page of tags: %w", at.Host, err)
	}
	page.next, err = nextPage(at, reply.Header)
	return page, err
}

// nextPage returns where the header `Link: <URL>; rel="next"` leads, or nil.
//
// Only the link's path and query are taken. A registry behind a load balancer may
// know itself by another scheme or port than the one that it is reached at.
func nextPage(at *url.URL, header http.Header) (*url.URL, error) {
	for link := range strings.SplitSeq(strings.Join(header.Values("Link"), ","), "<") {
		target, parameters, _ := strings.Cut(link, ">")
		leadsElsewhere := strings.Contains(parameters, "rel=") && !strings.Contains(parameters, "next")
		if strings.TrimSpace(target) == "" || leadsElsewhere {
			continue
		}
		next, err := at.Parse(target)
		if err != nil {
			return nil, fmt.Errorf("%s: the link to the next page of tags is malformed", at.Host)
		}
		if !strings.EqualFold(next.Hostname(), at.Hostname()) {
			return nil, fmt.Errorf("%s: the next page of tags is on another host, %.80q", at.Host, next.Host)
		}
		return &url.URL{Scheme: at.Scheme, Host: at.Host, Path: next.Path, RawQuery: next.RawQuery}, nil
	}
	return nil, nil
}
