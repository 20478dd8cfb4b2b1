package history

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"

	"github.com/reldex/reldex/index/git"
)

// version2 is the protocol of gitprotocol-v2(5), which go-git does not have. A
// server lists only the references that it is asked for, and git's own gives any
// object that it holds.
type version2 struct{ filter bool }

func readVersion2(in io.Reader) (protocol, error) {
	capabilities, err := readLines(in)
	var v version2
	for _, line := range capabilities {
		name, value, _ := strings.Cut(line, "=")
		if name == "fetch" {
			v.filter = slices.Contains(strings.Fields(value), "filter")
		}
		if name == "object-format" && value != "sha1" {
			return nil, errNotSHA1
		}
	}
	return v, err
}

func (v version2) canFilter() bool { return v.filter }

func (version2) givesAny() bool { return true }

// command encodes a request.
func (version2) command(name string, arguments []string) []byte {
	var message bytes.Buffer
	line := func(text string) { fmt.Fprintf(&message, "%04x%s\n", len("0000\n")+len(text), text) }
	line("command=" + name)
	message.WriteString("0001") // the arguments begin
	for _, argument := range arguments {
		line(argument)
	}
	message.Write(pktline.FlushPkt)
	return message.Bytes()
}

// refsRequest asks for HEAD, and for the branches that chooseBranches may want.
func (v version2) refsRequest() []byte {
	arguments := []string{"symrefs", "ref-prefix HEAD", "ref-prefix refs/heads/main", "ref-prefix refs/heads/master"}
	for _, word := range releaseWords() {
		arguments = append(arguments, "ref-prefix refs/heads/"+word)
	}
	return v.command("ls-refs", arguments)
}

// refsIn reads the reply to that request, whose lines are "HASH NAME [ATTRIBUTE…]".
func (version2) refsIn(reply io.Reader) (refs, error) {
	limited := &io.LimitedReader{R: reply, N: MaxRefsBytes}
	lines, err := readLines(limited)
	found := newRefs()
	for _, line := range lines {
		fields := strings.Fields(line)
		if len(fields) < 2 {
			return found, errNotRefs
		}
		hash, ok := git.ParseHash(fields[0])
		if !ok {
			return found, errNotRefs
		}
		found.add(fields[1], hash)
		for _, attribute := range fields[2:] {
			if branch, ok := strings.CutPrefix(attribute, "symref-target:refs/heads/"); ok && fields[1] == "HEAD" {
				found.defaultBranch, found.branches[branch] = branch, hash
			}
		}
	}
	return found, explainRefs(err, limited, reply)
}

var errNotRefs = errors.New("the server's list of references is not in git's protocol")

func (v version2) packRequest(wants, haves []git.Hash, skipHistory bool) ([]byte, error) {
	arguments := []string{"ofs-delta", "no-progress"}
	if v.filter {
		arguments = append(arguments, "filter tree:0")
	}
	if skipHistory {
		arguments = append(arguments, "deepen 1")
	}
	for _, hash := range wants {
		arguments = append(arguments, "want "+hash.String())
	}
	for _, hash := range haves {
		arguments = append(arguments, "have "+hash.String())
	}
	return v.command("fetch", append(arguments, "done")), nil
}

// packIn passes over the sections before the pack, such as the one in which a
// shallow repository lists where its history ends.
func (version2) packIn(reply *bufio.Reader) (io.Reader, error) {
	const endOfSection = "0001" // go-git's scanner does not know it
	lines := pktline.NewScanner(io.LimitReader(reply, MaxRefsBytes))
	for {
		if next, _ := reply.Peek(len(endOfSection)); string(next) == endOfSection {
			_, _ = reply.Discard(len(endOfSection)) // cannot fail after Peek
		}
		if !lines.Scan() {
			return nil, explainBreak(lines.Err(), reply, "reply")
		}
		if strings.TrimSpace(string(lines.Bytes())) == "packfile" {
			return newPackBand(reply), nil
		}
	}
}
