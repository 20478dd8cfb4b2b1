// Package reader reads files into a report, and tells their formats apart by their content.
//
// A file is first unpacked (unpack.go). What comes out is JSON, XML, a workbook or a table
// in text (text.go), which package scanners or package table turns into rows.
package reader

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/query/internal/scan/table"
)

// A Reader adds files to its report. After an error, it is of no use.
type Reader struct {
	*scan.Report
	tables *table.Reader
	text   *textBuffer
}

// New returns a reader with an empty report. All that it reads may have up to maxBytes, packed
// or unpacked. The columns are the user's choices, as [table.NewReader] takes them.
func New(maxBytes int64, columns []string) (*Reader, error) {
	report := scan.New(maxBytes)
	tables, err := table.NewReader(report, columns)
	return &Reader{Report: report, tables: tables}, err
}

// CheckChoices returns an error for a chosen column that no table has.
func (r *Reader) CheckChoices() error { return r.tables.CheckChoices() }

// Read adds a file, which may be compressed or an archive. The name is for messages.
func (r *Reader) Read(ctx context.Context, name string, source io.Reader) error {
	return r.readNamed(func() error { return r.unpack(ctx, name, source, 0) })
}

// ReadDir adds all the files below a directory.
func (r *Reader) ReadDir(ctx context.Context, dir string) error {
	files := os.DirFS(dir)
	return r.readNamed(func() error {
		return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && entry.Name() == ".git" && name != ".":
				return fs.SkipDir
			case entry.IsDir():
				return nil
			}
			return r.readMember(ctx, filepath.Join(dir, name), 0, func() (fs.File, error) { return openRegular(files, name) })
		})
	})
}

// openRegular follows links, and refuses a pipe, which would wait for ever.
func openRegular(files fs.FS, name string) (fs.File, error) {
	info, err := fs.Stat(files, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is no regular file")
	}
	return files.Open(name)
}

// readNamed reads something that the user named. Unlike a member of an archive, it must hold a report.
func (r *Reader) readNamed(read func() error) error {
	files, rows := len(r.Files), len(r.Rows)
	err := read()
	if r.Limits.Err() != nil { // which a decoder may have wrapped in its own words
		return r.Limits.Err()
	}
	if err != nil {
		return err
	}
	hasReport := slices.ContainsFunc(r.Files[files:], func(f *scan.File) bool { return f.Format != "" })
	added := r.Rows[rows:]
	isOnlyAFailedScan := len(r.Files) == files+1 && len(added) == 1 && added[0].Line == nil && added[0].Problem != ""
	switch {
	case !hasReport && len(added) == 0:
		return scan.NotRead("empty")
	case !hasReport:
		return fmt.Errorf("it holds no report: %s: %s", added[0].File.Name, added[0].Problem)
	case isOnlyAFailedScan:
		return errors.New(added[0].Problem)
	}
	return nil
}
