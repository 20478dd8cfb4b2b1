package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/httpclient"
)

// MaxGraphBytes limits a graph server's reply. Real ones have up to a few megabytes.
const MaxGraphBytes = 64 << 20

// Node is a release in an update graph.
type Node struct{ Version, Payload string }

func (n Node) usable() bool { return n.Version != "" && n.Payload != "" }

// graphNode is a node as Cincinnati writes it.
type graphNode struct {
	Node
	Metadata struct {
		Channels string `json:"io.openshift.upgrades.graph.release.channels"`
	}
}

// Graph returns the releases in an update graph, each once, oldest first. A node
// with no payload or no version is passed over, with a warning.
//
// A server is asked for each channel, on arch (amd64 if empty); its URL may name
// a channel instead. A saved file needs no channel and has but one architecture.
// If channels are given, its nodes that name other channels only are left out.
func (c *Client) Graph(ctx context.Context, urlOrFile string, channels []string, arch string) ([]Node, error) {
	var found []graphNode
	var err error
	if strings.HasPrefix(urlOrFile, "https://") || strings.HasPrefix(urlOrFile, "http://") {
		found, err = c.askGraph(ctx, urlOrFile, channels, arch)
	} else {
		found, err = readGraph(urlOrFile, channels)
	}
	if err != nil {
		return nil, fmt.Errorf("update graph: %w", err)
	}
	var nodes []Node
	var bare []string
	for _, node := range found {
		if node.usable() {
			nodes = append(nodes, node.Node)
		} else {
			bare = append(bare, fmt.Sprintf("%.40q", cmp.Or(node.Version, node.Payload)))
		}
	}
	if len(bare) > 0 {
		bare = slices.Compact(slices.Sorted(slices.Values(bare)))
		c.warn(fmt.Sprintf("The update graph's nodes that lack a payload or a version are passed over: %.400s.", strings.Join(bare, ", ")))
	}
	slices.SortFunc(nodes, func(a, b Node) int {
		return cmp.Or(index.CompareVersions(a.Version, b.Version), cmp.Compare(a.Payload, b.Payload))
	})
	return slices.Compact(nodes), nil
}

func readGraph(path string, channels []string) ([]graphNode, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	nodes, err := parseGraph(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return slices.DeleteFunc(nodes, func(node graphNode) bool {
		own := strings.FieldsFunc(node.Metadata.Channels, func(r rune) bool { return r == ',' || r == ' ' })
		return len(channels) > 0 && len(own) > 0 && !slices.ContainsFunc(own, func(c string) bool { return slices.Contains(channels, c) })
	}), nil
}

func (c *Client) askGraph(ctx context.Context, address string, channels []string, arch string) ([]graphNode, error) {
	base, err := url.Parse(address)
	if err != nil {
		return nil, errors.New("malformed URL") // it may hold a password
	}
	query := base.Query()
	if len(channels) == 0 {
		channels = query["channel"]
	}
	if len(channels) == 0 {
		return nil, errors.New("a server must be asked for a channel, such as stable-4.17")
	}
	usual, _ := index.ParseArch(arch)
	query.Set("arch", cmp.Or(usual, arch, query.Get("arch"), "amd64"))

	graphs := make([][]graphNode, len(channels))
	group, ctx := errgroup.WithContext(ctx)
	for i, channel := range channels {
		query.Set("channel", channel)
		u := *base
		u.RawQuery = query.Encode()
		group.Go(func() error {
			err := c.http.Retry(ctx, func(ctx context.Context) (err error) {
				graphs[i], err = c.getGraph(ctx, &u)
				return err
			})
			if err != nil {
				return fmt.Errorf("channel %s: %w", channel, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(graphs...), nil
}

func (c *Client) getGraph(ctx context.Context, u *url.URL) ([]graphNode, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", userAgent)
	// Plain HTTP is for those who ask for it, not for a redirect to impose.
	reply, err := (&http.Client{Transport: guard{c.http, c.insecure || u.Scheme == "http"}}).Do(req)
	if err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err) // without the URL
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", u.Host, httpclient.Status(reply.StatusCode))
	}
	text, err := io.ReadAll(io.LimitReader(reply.Body, MaxGraphBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > MaxGraphBytes {
		return nil, fmt.Errorf("the reply is %w: the limit is %d MiB", ErrTooLarge, MaxGraphBytes>>20)
	}
	return parseGraph(text)
}

func parseGraph(text []byte) ([]graphNode, error) {
	var graph struct{ Nodes []graphNode }
	err := json.Unmarshal(text, &graph)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("not valid JSON: %w", syntax)
	} else if err != nil || graph.Nodes == nil {
		return nil, errors.New(`not a graph: it has no list of "nodes"`)
	}
	if len(graph.Nodes) > 0 && !slices.ContainsFunc(graph.Nodes, graphNode.usable) {
		return nil, errors.New("no node has both a version and a payload")
	}
	return graph.Nodes, nil
}
