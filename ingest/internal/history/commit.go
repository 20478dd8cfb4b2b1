package history

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"hash"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/reldex/reldex/index"
)

// commitOverhead is about what a commit costs in memory besides its text.
const commitOverhead = 200

// commitDecoder names and decodes commits, up to MaxHistoryBytes of them. The
// zero value is ready for use.
type commitDecoder struct {
	sha     hash.Hash
	scratch []byte
	total   int
}

// sum returns the name of the commit with this content.
func (d *commitDecoder) sum(raw []byte) index.Hash {
	if d.sha == nil {
		d.sha = sha1.New()
	}
	d.scratch = append(strconv.AppendInt(append(d.scratch[:0], "commit "...), int64(len(raw)), 10), 0)
	d.sha.Reset()
	d.sha.Write(d.scratch)
	d.sha.Write(raw)
	d.scratch = d.sha.Sum(d.scratch[:0])
	return index.Hash(d.scratch)
}

// decode reads a commit as git log does. The result shares no memory with raw.
func (d *commitDecoder) decode(raw []byte) (index.Commit, error) {
	c := index.Commit{Hash: d.sum(raw)}
	raw, _, _ = bytes.Cut(raw, []byte{0})
	line, rest := cutLine(raw)
	if !bytes.HasPrefix(line, []byte("tree ")) {
		return c, fmt.Errorf("commit %s is malformed", c.Hash)
	}
	// Only the parent lines that directly follow the tree count.
	for line, rest = cutLine(rest); bytes.HasPrefix(line, []byte("parent ")); line, rest = cutLine(rest) {
		var parent index.Hash
		if got, err := hex.AppendDecode(parent[:0], line[len("parent "):]); err != nil || len(got) != len(parent) {
			return c, fmt.Errorf("commit %s has a malformed parent", c.Hash)
		}
		c.Parents = append(c.Parents, parent)
	}
	var author []byte
	var encoding string
	// The lines that continue a signature or a merged tag have an empty key.
	for ; len(line) > 0; line, rest = cutLine(rest) {
		switch key, value, _ := bytes.Cut(line, []byte(" ")); string(key) {
		case "author":
			author, c.AuthorTime = splitIdentity(value)
		case "committer":
			_, c.CommitTime = splitIdentity(value)
		case "encoding":
			encoding = string(value)
		}
	}
	c.Author, c.Message = toUTF8(author, encoding), toUTF8(rest, encoding)

	d.total += commitOverhead + len(c.Author) + len(c.Message) + len(c.Parents)*len(c.Hash)
	if d.total > MaxHistoryBytes {
		return c, tooLarge("the history", MaxHistoryBytes)
	}
	return c, nil
}

func cutLine(text []byte) (line, rest []byte) {
	if i := bytes.IndexByte(text, '\n'); i >= 0 {
		return text[:i], text[i+1:]
	}
	return text, nil
}

// splitIdentity splits "Name <email> seconds zone". A time that is missing or
// makes no sense is zero.
func splitIdentity(line []byte) (who []byte, when int64) {
	end := bytes.LastIndexByte(line, '>')
	if end < 0 {
		return bytes.TrimSpace(line), 0
	}
	seconds, _, _ := bytes.Cut(bytes.TrimSpace(line[end+1:]), []byte(" "))
	if n, err := strconv.ParseUint(string(seconds), 10, 63); err == nil {
		when = int64(n)
	}
	return bytes.TrimSpace(line[:end+1]), when
}

// toUTF8 converts text from the encoding that its commit declares. As in git,
// text stays as it is if the encoding is unknown or does not fit it.
func toUTF8(text []byte, label string) string {
	if label == "" {
		return string(text)
	}
	encoding, err := htmlindex.Get(label)
	if err != nil || strings.HasPrefix(strings.ToLower(label), "utf") {
		return string(text)
	}
	if encoding == charmap.Windows1252 && !strings.Contains(label, "1252") {
		encoding = charmap.ISO8859_1 // only browsers take the one for the other
	}
	converted, err := encoding.NewDecoder().Bytes(text)
	if err != nil || bytes.ContainsRune(converted, utf8.RuneError) {
		return string(text)
	}
	return string(converted)
}
