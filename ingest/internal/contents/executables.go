package contents

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path"

	"github.com/klauspost/compress/gzip"

	"github.com/reldex/reldex/index/fact"
)

const (
	headSize  = 16 // enough to tell what kind a file is
	gzipMagic = "\x1f\x8b"
)

// A spool is a temporary file that holds one executable after another.
type spool struct{ file *os.File }

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
		os.Remove(s.file.Name())
	}
}

// addGzipped keeps a program that is shipped compressed, as /usr/bin/k8s-tests-ext.gz is.
func (l *layerFiles) addGzipped(name string, content io.Reader) error {
	unpacked, err := gzip.NewReader(content)
	if err != nil {
		return nil //nolint:nilerr // it only starts like a gzip file, so it is no program
	}
	buffered := bufio.NewReader(unpacked)
	if head, _ := buffered.Peek(headSize); !IsExecutable(head) {
		return nil
	}
	return l.addExecutable(name, buffered)
}

// addExecutable keeps a Go program, and those that it embeds. Their paths lie below its own,
// so whatever hides it hides them.
func (l *layerFiles) addExecutable(name string, content io.Reader) error {
	file, err := l.addProgram(name, content, &l.outer)
	if file == nil {
		return err
	}
	all, err := EmbeddedIn(file)
	if err != nil {
		return l.keepUnreadable(path.Join(name, "embedded"), err)
	}
	for _, embedded := range all {
		if err := l.addEmbedded(name, embedded); err != nil {
			return err
		}
	}
	return nil
}

func (l *layerFiles) addEmbedded(host string, embedded Embedded) error {
	name := path.Join(host, cleanPath(embedded.Name))
	if len(name) > maxPathSize {
		return errTooMany("bytes in the path of an embedded program", maxPathSize)
	}
	for l.kept[name].Program != nil { // two archives may have the same name
		name += "+"
	}
	content, err := embedded.open()
	if err != nil {
		return l.keepUnreadable(name, err)
	}
	defer content.Close()
	_, err = l.addProgram(name, content, &l.inner)
	return err
}

// addProgram copies an executable to a spool. If it is a Go program that can be read, it returns the copy.
func (l *layerFiles) addProgram(name string, content io.Reader, to *spool) (_ *io.SectionReader, err error) {
	if to.file == nil {
		if to.file, err = os.CreateTemp(l.tempDir, "program"); err != nil {
			return nil, err
		}
	}
	source := &stickyReader{ctx: context.Background(), from: io.LimitReader(content, maxProgramSize+1)}
	size, err := io.CopyBuffer(io.NewOffsetWriter(to.file, 0), source, l.buffer)
	l.spooled += size
	switch {
	case err != nil && errors.Is(err, source.err): // if the layer itself is damaged, its next read says so
		return nil, l.keepUnreadable(name, err)
	case err != nil:
		return nil, err
	case l.spooled > maxUnpackedSize:
		return nil, errTooLarge("the size of its executables", maxUnpackedSize)
	case size > maxProgramSize:
		return nil, l.keepUnreadable(name, errTooLarge("it may be a Go program, but", maxProgramSize))
	}
	file := io.NewSectionReader(to.file, 0, size)
	program := ReadProgram(file)
	if program == nil {
		return nil, nil
	}
	if err := l.keepProgram(fact.LayerFile{Path: name, Size: size, Program: program}); err != nil || program.Problem != "" {
		return nil, err
	}
	return file, nil
}

func (l *layerFiles) keepUnreadable(name string, cause error) error {
	return l.keepProgram(fact.LayerFile{Path: name, Program: &fact.Program{Problem: cause.Error()}})
}

func (l *layerFiles) keepProgram(file fact.LayerFile) error {
	if l.programs++; l.programs > maxPrograms {
		return errTooMany("Go programs", maxPrograms)
	}
	l.kept[file.Path] = file
	return nil
}
