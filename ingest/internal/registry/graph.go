package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/ingest/internal/graph"
	"github.com/reldex/reldex/ingest/internal/httpclient"
)

// MaxGraphBytes limits a graph server's reply. Real ones have up to a few megabytes.
const MaxGraphBytes = 64 << 20

// Node is a release in an update graph.
type Node struct{ Version, Payload string }

func usable(n graph.Node) bool { return n.Version != "" && n.Payload != "" }

// A Graph is a reply, with what was asked for. Of a file that is only what its name says.
type Graph struct {
	*graph.Reply
	Channel, Arch string
	Date          time.Time

	wanted []graph.Node // of a file, less those that name only other channels than were asked for
}

// Graphs reads the update graphs of some channels, or one from a file.
//
// A server is asked for each channel, on arch (amd64 if empty); its URL may name
// a channel instead. A saved file needs no channel and has but one architecture.
func (c *Client) Graphs(ctx context.Context, urlOrFile string, channels []string, arch string) (graphs []Graph, err error) {
	if strings.HasPrefix(urlOrFile, "https://") || strings.HasPrefix(urlOrFile, "http://") {
		graphs, err = c.askGraph(ctx, urlOrFile, channels, arch)
	} else {
		graphs, err = readGraph(urlOrFile, channels)
	}
	if err != nil {
		return nil, fmt.Errorf("update graph: %w", err)
	}
	return graphs, nil
}

// Nodes returns the releases in some graphs, each once, oldest first. A node with
// no payload or no version is passed over, with a warning.
func (c *Client) Nodes(graphs []Graph) []Node {
	var found []graph.Node
	for _, g := range graphs {
		found = append(found, g.wanted...)
	}
	var nodes []Node
	var bare []string
	for _, node := range found {
		if usable(node) {
			nodes = append(nodes, Node{node.Version, node.Payload})
		} else {
			bare = append(bare, fmt.Sprintf("%.40q", cmp.Or(node.Version, node.Payload)))
		}
	}
	if len(bare) > 0 {
		bare = slices.Compact(slices.Sorted(slices.Values(bare)))
		c.warn(fmt.Sprintf("The update graph's nodes that lack a payload or a version are passed over: %.400s.", strings.Join(bare, ", ")))
	}
	slices.SortFunc(nodes, func(a, b Node) int {
		return cmp.Or(release.CompareVersions(a.Version, b.Version), cmp.Compare(a.Payload, b.Payload))
	})
	return slices.Compact(nodes)
}

func readGraph(path string, channels []string) ([]Graph, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	g := Graph{Date: time.Now()}
	if g.Reply, err = parseGraph(text); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	g.Channel, g.Arch = graph.NamedIn(filepath.Base(path))
	if info, err := os.Stat(path); err == nil {
		g.Date = info.ModTime()
	}
	g.wanted = slices.DeleteFunc(slices.Clone(g.Nodes), func(node graph.Node) bool {
		own := node.Channels()
		return len(channels) > 0 && len(own) > 0 && !slices.ContainsFunc(own, func(c string) bool { return slices.Contains(channels, c) })
	})
	return []Graph{g}, nil
}

func (c *Client) askGraph(ctx context.Context, address string, channels []string, arch string) ([]Graph, error) {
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
	usual, _ := release.ParseArch(arch)
	query.Set("arch", cmp.Or(usual, arch, query.Get("arch"), "amd64"))

	graphs := make([]Graph, len(channels))
	group, ctx := errgroup.WithContext(ctx)
	for i, channel := range channels {
		query.Set("channel", channel)
		graphs[i] = Graph{Channel: channel, Arch: query.Get("arch"), Date: time.Now()}
		u := *base
		u.RawQuery = query.Encode()
		group.Go(func() error {
			err := c.http.Retry(ctx, func(ctx context.Context) (err error) {
				graphs[i].Reply, err = c.getGraph(ctx, &u)
				return err
			})
			if err != nil {
				return fmt.Errorf("channel %s: %w", channel, err)
			}
			graphs[i].wanted = graphs[i].Nodes
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return graphs, nil
}

func (c *Client) getGraph(ctx context.Context, u *url.URL) (*graph.Reply, error) {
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

func parseGraph(text []byte) (*graph.Reply, error) {
	reply, err := graph.ParseReply(text)
	if err == nil && len(reply.Nodes) > 0 && !slices.ContainsFunc(reply.Nodes, usable) {
		return nil, errors.New("no node has both a version and a payload")
	}
	return reply, err
}
