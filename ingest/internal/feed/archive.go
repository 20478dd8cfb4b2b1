package feed

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/mholt/archives"
)

var errBomb = fmt.Errorf("it unpacks past the limits of %d times its size in all, and %d GiB a file", maxRatio, maxFile>>30)

// compressions are those that start with a signature. Others would be seen in plain text.
var compressions = []archives.Compression{
	archives.Gz{}, archives.Xz{}, archives.Bz2{}, archives.Lz4{},
	archives.Zstd{DecoderOptions: []zstd.DOption{zstd.WithDecoderMaxWindow(256 << 20)}},
}

// file reads what the user named, which is an archive or a lone file.
func (w *walker) file(f io.Reader, size int64, modified time.Time) error {
	in := bufio.NewReaderSize(counter{f, &w.packed}, 64<<10)
	if w.startsAs(in, archives.Zip{}) {
		w.packed.Store(size)
		return w.extract(archives.Zip{}, f)
	}
	for _, compression := range compressions {
		if !w.startsAs(in, compression) {
			continue
		}
		unpacked, err := compression.OpenReader(in)
		if err != nil {
			return damaged(err)
		}
		defer unpacked.Close()
		return w.stream(bufio.NewReaderSize(boundedReader{counter{unpacked, &w.unpacked}, w}, 64<<10), modified)
	}
	return w.stream(in, modified)
}

func (w *walker) startsAs(in *bufio.Reader, format archives.Format) bool {
	head, _ := in.Peek(headSize) // a shorter file is told by what there is
	match, _ := format.Match(w.ctx, "", bytes.NewReader(head))
	return match.ByStream
}

// stream reads a tar archive, or else one file.
func (w *walker) stream(in *bufio.Reader, modified time.Time) error {
	if !w.startsAs(in, archives.Tar{}) {
		return w.offer(w.source, filepath.Base(w.source), modified, in)
	}
	if err := w.extract(archives.Tar{}, endless{in}); err != nil {
		return err
	}
	_, err := io.Copy(io.Discard, in) // a compressor's checksum comes last
	return damaged(err)
}

func (w *walker) extract(archive archives.Extractor, content io.Reader) error {
	var declared int64 // each member is held to its declared size, so most bombs are seen beforehand
	var refusal error
	err := archive.Extract(w.ctx, content, func(_ context.Context, member archives.FileInfo) error {
		if !member.Mode().IsRegular() || member.LinkTarget != "" {
			return nil
		}
		declared += member.Size()
		_, isZip := archive.(archives.Zip)
		isTooLarge := member.Size() < 0 || member.Size() > maxFile
		if isZipBomb := isZip && w.passesRatio(declared); isTooLarge || isZipBomb {
			refusal = errBomb
		} else {
			refusal = w.member(member)
		}
		return refusal
	})
	if refusal != nil {
		return refusal
	}
	return damaged(err)
}

func (w *walker) member(member archives.FileInfo) error {
	name := strings.TrimPrefix(path.Clean("/"+strings.ReplaceAll(member.NameInArchive, `\`, "/")), "/")
	content, err := member.Open()
	if err != nil {
		return damaged(fmt.Errorf("%s: %w", name, err))
	}
	defer content.Close()
	return w.offer(w.source+": "+name, name, member.ModTime(), content)
}

// damaged words the error of a decompressor or of an archive's reader.
func damaged(err error) error {
	if err == nil || errors.Is(err, errBomb) || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("the archive is cut off or damaged: %w", err)
}

// endless makes the end of its input an error. A tar archive has an end mark, and its reader
// stops there. Without this, one that is cut between two members would pass for whole.
type endless struct{ io.Reader }

func (e endless) Read(p []byte) (int, error) {
	n, err := e.Reader.Read(p)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

type counter struct {
	io.Reader
	total *atomic.Int64
}

func (c counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.total.Add(int64(n))
	return n, err
}

func (w *walker) passesRatio(unpacked int64) bool {
	return unpacked > maxRatio*w.packed.Load()+allowance
}

// boundedReader fails once an archive has unpacked past its limit.
type boundedReader struct {
	counter
	walker *walker
}

func (b boundedReader) Read(p []byte) (int, error) {
	if b.walker.passesRatio(b.total.Load()) {
		return 0, errBomb
	}
	return b.counter.Read(p)
}
