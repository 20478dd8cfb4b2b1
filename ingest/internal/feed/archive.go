package feed

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/zstd"
)

var errBomb = fmt.Errorf("it unpacks past the limits of %d times its size in all, and %d GiB a file", maxRatio, maxFile>>30)

// file reads what the user named, which is an archive or a lone file.
func (w *walker) file(f *os.File, info fs.FileInfo) error {
	in := bufio.NewReaderSize(counter{f, &w.packed}, 64<<10)
	head, _ := in.Peek(512) // a shorter file is told by what there is
	switch {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		w.packed.Store(info.Size())
		return damaged(w.zip(f, info.Size()))
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		unpacked, err := gzip.NewReader(in)
		if err != nil {
			return damaged(err)
		}
		return damaged(w.stream(w.bounded(unpacked), info))
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")):
		unpacked, err := zstd.NewReader(in, zstd.WithDecoderMaxWindow(256<<20))
		if err != nil {
			return damaged(err)
		}
		defer unpacked.Close()
		return damaged(w.stream(w.bounded(unpacked), info))
	}
	return damaged(w.stream(in, info))
}

// damaged words the errors of an archive that ends too soon.
func damaged(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, zip.ErrFormat) {
		return fmt.Errorf("the archive is cut off or damaged: %w", err)
	}
	return err
}

func (w *walker) zip(f io.ReaderAt, size int64) error {
	archive, err := zip.NewReader(f, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is written
		return err
	}
	// The reader holds each member to its declared size, so a bomb is seen beforehand.
	var total uint64
	for _, member := range archive.File {
		total += member.UncompressedSize64
		if member.UncompressedSize64 > maxFile || total > uint64(maxRatio*size+allowance) {
			return errBomb
		}
	}
	for _, member := range archive.File {
		if !member.Mode().IsRegular() {
			continue
		}
		content, err := member.Open()
		if err != nil {
			return fmt.Errorf("%s: %w", member.Name, err)
		}
		err = w.member(member.Name, member.Modified, content)
		if err = errors.Join(err, content.Close()); err != nil {
			return err
		}
	}
	return nil
}

// stream reads a tar archive, or else one file.
func (w *walker) stream(r io.Reader, info fs.FileInfo) error {
	const magicAt = 257
	in := bufio.NewReaderSize(r, 64<<10)
	if head, _ := in.Peek(512); !bytes.HasPrefix(head[min(magicAt, len(head)):], []byte("ustar")) {
		return w.offer(w.source, info.Name(), info.ModTime(), in)
	}
	for archive := tar.NewReader(in); ; {
		switch header, err := archive.Next(); {
		case errors.Is(err, io.EOF):
			_, err := io.Copy(io.Discard, in) // a compressor's checksum comes last
			return err
		case err != nil:
			return err
		case header.Size > maxFile:
			return errBomb
		case header.Typeflag == tar.TypeReg:
			if err := w.member(header.Name, header.ModTime, archive); err != nil {
				return err
			}
		}
	}
}

func (w *walker) member(name string, modified time.Time, content io.Reader) error {
	name = strings.TrimPrefix(path.Clean("/"+strings.ReplaceAll(name, `\`, "/")), "/")
	return w.offer(w.source+": "+name, name, modified, content)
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

// boundedReader fails once an archive has unpacked past its limit.
type boundedReader struct {
	counter
	packed *atomic.Int64
}

func (w *walker) bounded(r io.Reader) io.Reader {
	return boundedReader{counter{r, &w.unpacked}, &w.packed}
}

func (b boundedReader) Read(p []byte) (int, error) {
	if b.total.Load() > maxRatio*b.packed.Load()+allowance {
		return 0, errBomb
	}
	return b.counter.Read(p)
}
