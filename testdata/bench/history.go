//go:build unix

package main

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zlib"
)

// word returns the nth word of an invented language.
func word(n int) string {
	var text []byte
	for n += 70; n > 0; n /= 70 {
		text = append(text, "bdfgklmnprstvz"[n%14], "aeiou"[n%70/14])
	}
	return string(text)
}

// A history writes commits straight into a pack. Like the corpus's, they have
// about 24 words of message each besides their trailers, and two in five are changes.
type history struct {
	random *rand.Rand
	words  *rand.Zipf
	pack   bytes.Buffer
	packer *zlib.Writer
	count  int
	clock  int64
	pr     int
}

// A fix is a pull request on the default branch.
type fix struct {
	pr       int
	title    string
	authored int64
	commits  []string
}

func (h *history) text(words int) string {
	parts := make([]string, words)
	for i := range parts {
		parts[i] = word(int(h.words.Uint64()))
	}
	return strings.Join(parts, " ")
}

func (h *history) commit(message string, authored int64, parents ...string) string {
	h.count, h.clock = h.count+1, h.clock+600
	object := []byte("tree 4b825dc642cb6eb9a060e54bf8d69288fbee4904\n")
	for _, parent := range parents {
		object = fmt.Appendf(object, "parent %s\n", parent)
	}
	object = fmt.Appendf(object, "author %[1]s <%[1]s@example.com> %d +0000\ncommitter bot <bot@example.com> %d +0000\n\n%s\n", word(int(authored%97)), authored, h.clock, message)
	header := []byte{0x10 | byte(len(object)&15)}
	for size := len(object) >> 4; size > 0; size >>= 7 {
		header[len(header)-1] |= 0x80
		header = append(header, byte(size&127))
	}
	h.pack.Write(header)
	h.packer.Reset(&h.pack)
	must(h.packer.Write(object))
	check(h.packer.Close())
	return fmt.Sprintf("%x", sha1.Sum(append(fmt.Appendf(nil, "commit %d\x00", len(object)), object...)))
}

func (h *history) merge(base, head, bug string, f fix) string {
	tip := base
	for i, message := range f.commits {
		tip = h.commit(message, f.authored+int64(i), tip)
	}
	h.pr++
	return h.commit(fmt.Sprintf("Merge pull request #%d from %s\n\n%s%s", h.pr, head, bug, f.title), h.clock, base, tip)
}

func (h *history) bug() string { return fmt.Sprintf("OCPBUGS-%d: ", 2+h.random.IntN(900_000)) }

// writeRepo writes a repository's refs and pack, and returns the first-parent
// line of each stream's branch. A sixth of it is backports.
func writeRepo(site string, number, size int) (lines [streams][]string) {
	h := &history{random: rand.New(rand.NewPCG(uint64(number), 0)), clock: 1_500_000_000, packer: must(zlib.NewWriterLevel(nil, zlib.BestSpeed))}
	h.words = rand.NewZipf(h.random, 1.2, 8, 60_000)
	main := h.commit(fmt.Sprint("Start repository ", number), h.clock)
	for stream := range streams {
		for marked := number == 0 && stream == markedStream; h.count < size*(stream+1)/streams; marked = false {
			f, bug, depth := fix{pr: h.pr + 1, title: h.text(7), authored: h.clock}, "", 0
			for range 1 + h.random.IntN(2) {
				f.commits = append(f.commits, h.text(6)+"\n\n"+h.text(h.random.IntN(44))+"\n\nSigned-off-by: somebody <somebody@example.com>")
			}
			if marked {
				bug, depth = markedBug+": ", 5
			} else if h.random.IntN(3) == 0 {
				bug, depth = h.bug(), max(0, h.random.IntN(5)-2)
			}
			main = h.merge(main, "fork/"+word(h.pr), bug, f)
			for older := stream - 1; older >= max(0, stream-depth); older-- {
				head := fmt.Sprintf("cherrypick-robot/cherry-pick-%d-to-release-4.%d", h.pr, older)
				lines[older] = append(lines[older], h.merge(lines[older][len(lines[older])-1], head, h.bug(), f))
			}
		}
		lines[stream] = []string{main}
	}

	line := func(text string) string { return fmt.Sprintf("%04x%s", 4+len(text), text) }
	refs := line("# service=git-upload-pack\n") + "0000" +
		line(main+" HEAD\x00filter allow-reachable-sha1-in-want symref=HEAD:refs/heads/main\n") + line(main+" refs/heads/main\n")
	for stream, commits := range lines {
		refs += line(fmt.Sprintf("%s refs/heads/release-4.%d\n", commits[len(commits)-1], stream))
	}
	pack := append(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(h.count)), h.pack.Bytes()...)
	sum := sha1.Sum(pack)
	path := filepath.Join(site, fmt.Sprint("repo-", number))
	check(os.WriteFile(path+".refs", []byte(refs+"0000"), 0o644))
	check(os.WriteFile(path+".pack", append(append([]byte(line("NAK\n")), pack...), sum[:]...), 0o644))
	return lines
}
