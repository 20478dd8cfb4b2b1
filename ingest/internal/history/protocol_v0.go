package history

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"

	"github.com/reldex/reldex/index/git"
)

// version0 is git's first protocol, in which a server begins by listing all of its
// references. The messages are go-git's.
type version0 struct {
	offered *capability.List
	refs    refs
}

func readVersion0(in io.Reader) (protocol, error) {
	greeting := packp.NewAdvRefs()
	if err := greeting.Decode(in); err != nil && !errors.Is(err, packp.ErrEmptyAdvRefs) {
		return nil, err
	}
	v := version0{greeting.Capabilities, newRefs()}
	if format := v.offered.Get(capability.ObjectFormat); len(format) > 0 && format[0] != "sha1" {
		return nil, errNotSHA1
	}
	for name, hash := range greeting.References {
		v.refs.add(name, git.Hash(hash))
	}
	for _, link := range v.offered.Get(capability.SymRef) {
		if branch, ok := strings.CutPrefix(link, "HEAD:refs/heads/"); ok {
			v.refs.defaultBranch = branch
		}
	}
	return v, nil
}

func (v version0) canFilter() bool { return v.offered.Supports(capability.Filter) }

func (v version0) givesAny() bool { return v.offered.Supports(capability.AllowReachableSHA1InWant) }

func (v version0) packRequest(wants, haves []git.Hash, skipHistory bool) ([]byte, error) {
	req := packp.NewUploadPackRequest()
	for _, c := range []capability.Capability{capability.OFSDelta, capability.Sideband64k, capability.NoProgress, capability.Filter} {
		if v.offered.Supports(c) {
			if err := req.Capabilities.Set(c); err != nil {
				return nil, err
			}
		}
	}
	if v.canFilter() {
		req.Filter = packp.FilterTreeDepth(0)
	}
	if skipHistory && v.offered.Supports(capability.Shallow) {
		req.Depth = packp.DepthCommits(1)
	}
	for _, hash := range wants {
		req.Wants = append(req.Wants, plumbing.Hash(hash))
	}
	for _, hash := range haves {
		req.Haves = append(req.Haves, plumbing.Hash(hash))
	}
	var message bytes.Buffer
	err := errors.Join(req.UploadRequest.Encode(&message), req.UploadHaves.Encode(&message, false),
		pktline.NewEncoder(&message).EncodeString("done\n"))
	return message.Bytes(), err
}

func (v version0) packIn(reply *bufio.Reader) (io.Reader, error) {
	if _, err := reply.Peek(1); err == io.EOF {
		return nil, errRefused // older servers hang up without a word
	}
	// The reply to a request without history starts by saying where that ends.
	if start, _ := reply.Peek(len("0000shallow")); bytes.HasPrefix(start, pktline.FlushPkt) || bytes.HasSuffix(start, []byte("shallow")) {
		if err := new(packp.ShallowUpdate).Decode(reply); err != nil {
			return nil, explainBreak(err, reply, "reply")
		}
	}
	if err := new(packp.ServerResponse).Decode(reply, false); err != nil {
		return nil, explainBreak(err, reply, "reply")
	}
	if !v.offered.Supports(capability.Sideband64k) {
		return reply, nil
	}
	return newPackBand(reply), nil
}
