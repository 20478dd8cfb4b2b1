package history

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/gitpack"
	"github.com/reldex/reldex/ingest/internal/httpclient"
)

// A server is git-upload-pack at the other end of HTTP or SSH. Each method makes
// one attempt.
//
// The messages are go-git's, but its sessions are not used: they flatten the
// errors that tell a cut from a refusal, and neither bound what they read nor
// how long an SSH handshake takes.
type server interface {
	// advertise returns the server's references and capabilities.
	advertise(ctx context.Context) (*packp.AdvRefs, error)
	// request sends wants and haves, and returns the reply.
	request(ctx context.Context, message []byte) (io.ReadCloser, error)
	close()
}

// MaxRefsBytes limits a server's list of references.
const MaxRefsBytes = 128 << 20

// errRefused means that a server would not send some commit that was wanted.
var errRefused = errors.New("the server refused the request")

// readRefs decodes an advertisement, which for an empty repository is empty.
func readRefs(r io.Reader) (*packp.AdvRefs, error) {
	refs, limited := packp.NewAdvRefs(), &io.LimitedReader{R: r, N: MaxRefsBytes}
	err := refs.Decode(limited)
	switch line, said := errors.AsType[*pktline.ErrorLine](err); {
	case err == nil, errors.Is(err, packp.ErrEmptyAdvRefs):
	case said:
		return nil, fmt.Errorf("the server said: %s", tidy(line.Text))
	case limited.N == 0:
		return nil, gitpack.TooLarge("the list of references", MaxRefsBytes)
	default:
		return nil, explainBreak(err, r, "list of references")
	}
	if format := refs.Capabilities.Get(capability.ObjectFormat); len(format) > 0 && format[0] != "sha1" {
		return nil, errors.New("only repositories with SHA-1 names are supported")
	}
	return refs, nil
}

// encodeRequest asks for commits only, if the server can filter. It never asks
// for a thin pack, whose deltas would build on commits that are not kept whole.
func encodeRequest(offered *capability.List, wants, haves []index.Hash) ([]byte, error) {
	req := packp.NewUploadPackRequest()
	for _, c := range []capability.Capability{capability.OFSDelta, capability.Sideband64k, capability.NoProgress, capability.Filter} {
		if offered.Supports(c) {
			if err := req.Capabilities.Set(c); err != nil {
				return nil, err
			}
		}
	}
	if offered.Supports(capability.Filter) {
		req.Filter = packp.FilterTreeDepth(0)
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

// readPack spools the pack in the reply to a request.
func readPack(reply io.Reader, offered *capability.List, dir string) (*gitpack.Spool, error) {
	in := bufio.NewReader(reply)
	if _, err := in.Peek(1); err == io.EOF {
		return nil, errRefused // older servers hang up without a word
	}
	if err := new(packp.ServerResponse).Decode(in, false); err != nil {
		if line, ok := errors.AsType[*pktline.ErrorLine](err); ok {
			return nil, fmt.Errorf("%w: %s", errRefused, tidy(line.Text))
		}
		return nil, explainBreak(err, in, "reply")
	}
	if !offered.Supports(capability.Sideband64k) {
		return gitpack.NewSpool(dir, in)
	}
	return gitpack.NewSpool(dir, packBand{sideband.NewDemuxer(sideband.Sideband64k, in), in})
}

// packBand is the channel of a reply that carries the pack.
type packBand struct {
	*sideband.Demuxer
	reply io.Reader
}

func (b packBand) Read(p []byte) (int, error) {
	n, err := b.Demuxer.Read(p)
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	if said, ok := strings.CutPrefix(err.Error(), "unexpected error: "); ok { // the error channel has no type
		return n, fmt.Errorf("the server gave up: %s", tidy(said))
	}
	return n, explainBreak(err, b.reply, "reply")
}

// explainBreak tells why a message could not be decoded, by what is left of it.
func explainBreak(err error, rest io.Reader, what string) error {
	if failure, ok := errors.AsType[*httpclient.Failure](err); ok {
		return failure
	}
	switch _, err := io.ReadFull(rest, make([]byte, 1)); err {
	case nil:
		return fmt.Errorf("the server's %s is not in git's protocol", what)
	case io.EOF:
		return gitpack.ErrIncomplete
	default:
		return err
	}
}

// tidy makes a server's words fit to show: one short line with no control codes.
func tidy(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	return fmt.Sprintf("%.160s", strings.Join(words, " "))
}
