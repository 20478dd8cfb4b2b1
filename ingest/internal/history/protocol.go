package history

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/gitpack"
	"github.com/reldex/reldex/ingest/internal/httpclient"
)

const (
	// MaxRefsBytes limits a server's list of references.
	MaxRefsBytes = 128 << 20

	wantedProtocol = "version=2"
)

var (
	// errRefused means that a server would not send some object that was wanted.
	errRefused = errors.New("the server refused the request")
	// errThrottled means that a server wants anonymous clients to come back later.
	errThrottled = errors.New("anonymous downloads are being limited: try later, or log in with $GITHUB_TOKEN or .netrc")

	errNotSHA1 = errors.New("only repositories with SHA-1 names are supported")
)

// A protocol is a version of git's protocol, with what one server offers in it.
type protocol interface {
	// canFilter reports whether the server can leave out what was not asked for by name.
	canFilter() bool
	// givesAny reports whether the server takes requests for objects that it has not listed.
	givesAny() bool
	// packRequest asks for the wants, and for the commits between them and the
	// haves. It never asks for a thin pack, whose deltas would build on objects
	// that are not kept. With skipHistory, a commit comes without its ancestors.
	packRequest(wants, haves []git.Hash, skipHistory bool) ([]byte, error)
	// packIn returns the pack in the reply to that request.
	packIn(reply *bufio.Reader) (io.Reader, error)
}

// refs are the references that a server has listed.
type refs struct {
	branches      map[string]git.Hash
	defaultBranch string
	listed        map[git.Hash]bool // what any reference points at
}

func newRefs() refs { return refs{branches: map[string]git.Hash{}, listed: map[git.Hash]bool{}} }

func (r refs) add(name string, hash git.Hash) {
	r.listed[hash] = true
	if branch, ok := strings.CutPrefix(name, "refs/heads/"); ok && branch != "" {
		r.branches[branch] = hash
	}
}

// readGreeting reads what a server says first. A client asks for version 2, and a
// server that does not have it answers in version 0.
func readGreeting(r io.Reader) (protocol, error) {
	limited := &io.LimitedReader{R: r, N: MaxRefsBytes}
	in := bufio.NewReader(limited)
	if nextLineStarts(in, "# service") { // over HTTP, a message that names the service may come first
		if _, err := readLines(in); err != nil {
			return nil, explainRefs(err, limited, in)
		}
	}
	read := readVersion0
	if nextLineStarts(in, "version 2") {
		read = readVersion2
	}
	p, err := read(in)
	return p, explainRefs(err, limited, in)
}

// explainRefs tells why a list of references could not be read.
func explainRefs(err error, limited *io.LimitedReader, rest io.Reader) error {
	switch {
	case err == nil, errors.Is(err, errNotSHA1):
		return err
	case limited.N == 0:
		return gitpack.TooLarge("the list of references", MaxRefsBytes)
	}
	return explainBreak(err, rest, "list of references")
}

// nextLineStarts reports whether the next line has a prefix, and leaves it to be read.
func nextLineStarts(in *bufio.Reader, prefix string) bool {
	// A line begins with its length, in four digits. Nothing need follow an empty one.
	length, _ := in.Peek(len(pktline.FlushPkt))
	if bytes.Equal(length, pktline.FlushPkt) {
		return false
	}
	head, _ := in.Peek(len(pktline.FlushPkt) + len(prefix))
	return bytes.HasSuffix(head, []byte(prefix))
}

// readLines reads the lines of one message, which ends in an empty line.
func readLines(in io.Reader) (lines []string, err error) {
	scanner := pktline.NewScanner(in)
	for scanner.Scan() {
		if len(scanner.Bytes()) == 0 {
			return lines, nil
		}
		lines = append(lines, strings.TrimSuffix(string(scanner.Bytes()), "\n"))
	}
	return nil, cmp.Or(scanner.Err(), io.ErrUnexpectedEOF)
}

// packBand is the channel of a reply that carries the pack.
type packBand struct {
	*sideband.Demuxer
	reply io.Reader
}

func newPackBand(reply io.Reader) packBand {
	return packBand{sideband.NewDemuxer(sideband.Sideband64k, reply), reply}
}

func (b packBand) Read(p []byte) (int, error) {
	n, err := b.Demuxer.Read(p)
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	if said, ok := strings.CutPrefix(err.Error(), "unexpected error: "); ok { // the error channel has no type
		return n, serverError(said)
	}
	return n, explainBreak(err, b.reply, "reply")
}

// serverError sorts an error message of a server by its words, for the protocol
// has no codes.
func serverError(message string) error {
	lower := strings.ToLower(message)
	switch {
	case strings.Contains(lower, "not our ref"): // git, and so GitHub and GitLab
		return fmt.Errorf("%w: %s", errRefused, tidy(message))
	case strings.HasPrefix(lower, "want ") && strings.Contains(lower, " not valid"): // JGit, and so Gerrit
		return fmt.Errorf("%w: %s", errRefused, tidy(message))
	case strings.Contains(lower, "temporarily limiting"): // GitHub
		return errThrottled
	}
	return fmt.Errorf("the server said: %s", tidy(message))
}

// explainBreak tells why a message could not be decoded, by what is left of it.
func explainBreak(err error, rest io.Reader, what string) error {
	if failure, ok := errors.AsType[*httpclient.Failure](err); ok {
		return failure
	}
	if line, ok := errors.AsType[*pktline.ErrorLine](err); ok {
		return serverError(line.Text)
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
