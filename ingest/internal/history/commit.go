package history

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/gitpack"
)

const (
	// MaxHistoryBytes limits the commits of one fetch, in memory. It is several
	// times what Kubernetes, the largest repository in a release, needs.
	MaxHistoryBytes = 512 << 20
	// commitOverhead is about what a commit costs in memory besides its text.
	commitOverhead = 200
)

// commitDecoder decodes commits, up to MaxHistoryBytes of them. The zero value is
// ready for use.
type commitDecoder struct{ total int }

// decode reads a commit as git log does. The result shares no memory with the object.
func (d *commitDecoder) decode(object gitpack.Object) (git.Commit, error) {
	c := git.Commit{Hash: object.Name}
	raw, _, _ := bytes.Cut(object.Content, []byte{0})
	line, rest := cutLine(raw)
	if !bytes.HasPrefix(line, []byte("tree ")) {
		return c, fmt.Errorf("commit %s is malformed", c.Hash)
	}
	// Only the parent lines that directly follow the tree count.
	for line, rest = cutLine(rest); bytes.HasPrefix(line, []byte("parent ")); line, rest = cutLine(rest) {
		var parent git.Hash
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
		return c, gitpack.TooLarge("the history", MaxHistoryBytes)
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
