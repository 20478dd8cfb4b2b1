package reader

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/mholt/archives"

	"github.com/reldex/reldex/query/internal/scan"
)

var (
	// packings are told by their first bytes. Brotli and zlib have none that plain text could not have.
	packings = []archives.Format{
		archives.Gz{}, archives.Bz2{}, archives.Xz{}, archives.Lz4{}, archives.Sz{}, archives.Zip{}, archives.Tar{},
		archives.Zstd{DecoderOptions: []zstd.DOption{zstd.WithDecoderMaxWindow(128 << 20), zstd.WithDecoderConcurrency(1)}},
	}
	// unboundedPackings take as much memory as their headers ask for. They are read from disk, and never from an upload.
	unboundedPackings = []archives.Format{archives.SevenZip{}, archives.Rar{}, archives.Lzip{}}
)

// packingOf returns the one of some formats that a file starts as, or nil.
func packingOf(ctx context.Context, head []byte, formats []archives.Format) archives.Format {
	for _, format := range formats {
		if match, err := format.Match(ctx, "", bytes.NewReader(head)); err == nil && match.ByStream {
			return format
		}
	}
	return nil
}

// unpack reads a file that lies inside depth others.
func (r *Reader) unpack(ctx context.Context, name string, source io.Reader, depth int) error {
	if depth >= scan.MaxNesting {
		return fmt.Errorf("it is packed %d times or more", scan.MaxNesting)
	}
	file, isOnDisk := regularFile(source)
	if isOnDisk && !r.Limits.AllowBytes(file.Size()) {
		return r.Limits.Err()
	}
	stream := bufio.NewReader(r.Limits.Counting(source, depth))
	head, err := stream.Peek(stream.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	packing := packingOf(ctx, head, packings)
	if unbounded := packingOf(ctx, head, unboundedPackings); unbounded != nil {
		if !isOnDisk {
			return fmt.Errorf("a %s file is read only from disk: unpack it, or use zip", unbounded.Extension())
		}
		packing = unbounded
	}

	switch packing := packing.(type) {
	case archives.Decompressor:
		unpacked, err := packing.OpenReader(stream)
		if err != nil {
			return err
		}
		defer unpacked.Close()
		return r.unpack(ctx, name, unpacked, depth+1)
	case archives.Zip:
		if !isOnDisk {
			if file, err = r.Limits.InMemory(stream); err != nil {
				return err
			}
		}
		return r.readZip(ctx, name, file, depth)
	case archives.SevenZip:
		return r.readArchive(ctx, name, packing, file, depth)
	case archives.Extractor:
		return r.readArchive(ctx, name, packing, stream, depth)
	}
	r.StartFile(name)
	return r.readText(stream)
}

// regularFile returns all of a source, if it is a file on disk.
func regularFile(source io.Reader) (whole *io.SectionReader, is bool) {
	file, isFile := source.(*os.File)
	if !isFile {
		return nil, false
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	return io.NewSectionReader(file, 0, info.Size()), true
}

// readZip tells an archive from the documents that are zips too.
func (r *Reader) readZip(ctx context.Context, name string, file *io.SectionReader, depth int) error {
	directory, err := zip.NewReader(file, file.Size())
	if err != nil {
		return fmt.Errorf("its zip is damaged or cut off: %w", err)
	}
	has := func(part string) bool {
		return slices.ContainsFunc(directory.File, func(f *zip.File) bool { return f.Name == part })
	}
	switch {
	case has("xl/workbook.xml"):
		return r.tables.ReadWorkbook(name, directory, depth+1)
	case has("word/document.xml"):
		return scan.NotRead("a Word document")
	case has("mimetype") && has("content.xml"):
		return errors.New("it is an OpenDocument file: save its sheet as .xlsx or CSV")
	}
	return r.readArchive(ctx, name, archives.Zip{}, file, depth)
}

func (r *Reader) readArchive(ctx context.Context, name string, format archives.Extractor, source io.Reader, depth int) error {
	return format.Extract(ctx, source, func(ctx context.Context, member archives.FileInfo) error {
		if member.IsDir() || !r.Limits.AllowBytes(member.Size()) {
			return r.Limits.Err()
		}
		return r.readMember(ctx, name+"/"+path.Clean(member.NameInArchive), depth+1, member.Open)
	})
}

// readMember reads one file of an archive or a directory. If it cannot be read, it
// counts as not understood, and the others are still read.
func (r *Reader) readMember(ctx context.Context, name string, depth int, open func() (fs.File, error)) error {
	if !r.Limits.AllowFile() || isSystemLitter(name) {
		return r.Limits.Err()
	}
	member, err := open()
	if err == nil {
		defer member.Close()
		err = r.unpack(ctx, name, member, depth)
	}
	r.AddUnreadFile(name, err)
	return cmp.Or(r.Limits.Err(), ctx.Err())
}

// isSystemLitter reports whether macOS, Windows or Excel made a file for its own use.
func isSystemLitter(name string) bool {
	base := filepath.Base(name)
	return base == ".DS_Store" || base == "Thumbs.db" || strings.HasPrefix(base, "._") || strings.HasPrefix(base, "~$")
}
