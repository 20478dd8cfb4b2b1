package contents

import (
	"archive/zip"
	"bytes"
	"debug/buildinfo"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"path"
)

// An Embedded executable is one that a program carries, to unpack and run it. openshift-install
// has Terraform as it is, and its providers, etcd and kube-apiserver in zip archives.
type Embedded struct {
	Name string
	open func() (io.ReadCloser, error)
}

const (
	elfMagic    = "\x7fELF"
	zipEndMagic = "PK\x05\x06" // starts the last record of an archive
	zipEndSize  = 22           // without the comment that follows it
)

// EmbeddedIn returns the executables that a program carries.
func EmbeddedIn(file *io.SectionReader) (all []Embedded, err error) {
	marks, err := findAnywhere(file, elfMagic, zipEndMagic)
	if err != nil {
		return nil, err
	}
	for _, offset := range marks[elfMagic] {
		rest := io.NewSectionReader(file, offset, file.Size()-offset)
		if info, err := buildinfo.Read(&budgetReader{rest, maxHeaderBytes}); err == nil && offset > 0 {
			all = append(all, Embedded{path.Base(info.Path), func() (io.ReadCloser, error) { return io.NopCloser(rest), nil }})
		}
	}
	entries, err := zipEntries(file, marks[zipEndMagic])
	for _, entry := range entries {
		if isExecutableEntry(entry) {
			all = append(all, Embedded{entry.Name, entry.Open})
		}
	}
	return all, err
}

// zipEntries lists the archives that end at some offsets. Most of those are only the
// same four bytes, as in the code of package zip.
func zipEntries(file *io.SectionReader, ends []int64) (entries []*zip.File, err error) {
	budget := &budgetReader{file, maxZipDirectoryBytes}
	for _, offset := range ends {
		record := readAt(file, offset, zipEndSize)
		if len(record) < zipEndSize {
			continue
		}
		commentSize := int64(binary.LittleEndian.Uint16(record[zipEndSize-2:]))
		archive, err := zip.NewReader(budget, offset+zipEndSize+commentSize)
		switch {
		case budget.left < 0:
			return nil, errTooLarge("the list of its archives' files", maxZipDirectoryBytes)
		case err == nil, errors.Is(err, zip.ErrInsecurePath): // no path is ever written to
			entries = append(entries, archive.File...)
		}
	}
	budget.left = math.MaxInt // the entries' content is streamed
	return entries, nil
}

func isExecutableEntry(entry *zip.File) bool {
	content, err := entry.Open()
	if err != nil {
		return false
	}
	defer content.Close()
	head, _ := io.ReadAll(io.LimitReader(content, headSize))
	return IsExecutable(head)
}

// findAnywhere returns the offsets at which a file has each of some four-byte magics.
func findAnywhere(file *io.SectionReader, magics ...string) (map[string][]int64, error) {
	const overlap = 3
	offsets, chunk := map[string][]int64{}, make([]byte, bufferSize+overlap)
	for start := int64(0); start < file.Size(); start += bufferSize {
		n, err := file.ReadAt(chunk, start)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		for _, magic := range magics {
			for at := 0; ; at += len(magic) {
				i := bytes.Index(chunk[at:n], []byte(magic))
				if i < 0 {
					break
				}
				at += i
				offsets[magic] = append(offsets[magic], start+int64(at))
			}
			if len(offsets[magic]) > maxEmbeddedMarks {
				return nil, errTooMany("marks of embedded files", maxEmbeddedMarks)
			}
		}
	}
	return offsets, nil
}
