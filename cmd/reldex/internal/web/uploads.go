package web

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"slices"
	"sync"
	"time"
)

const (
	keptFor      = time.Hour
	maxKeptBytes = 2 * maxReportBytes
	maxKept      = 256
)

type uploadedFile struct {
	name    string
	content []byte
}

// keptUploads holds the files of recent forms in memory, so that the page made of them
// has an address: it can be filtered, downloaded and gone back to. The oldest make room for new ones.
type keptUploads struct {
	mu   sync.Mutex
	kept []keptUpload // oldest first
}

type keptUpload struct {
	key   string // which cannot be guessed
	files []uploadedFile
	size  int
	timer *time.Timer
}

// keep returns the key by which some files are found for the next hour.
func (u *keptUploads) keep(files []uploadedFile) (key string) {
	upload := keptUpload{key: rand.Text(), files: files}
	for _, file := range files {
		upload.size += len(file.content)
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	upload.timer = time.AfterFunc(keptFor, func() { u.forget(upload.key) })
	u.kept = append(u.kept, upload)
	for len(u.kept) > maxKept || u.size() > maxKeptBytes {
		u.kept[0].timer.Stop()
		u.kept = slices.Delete(u.kept, 0, 1)
	}
	return upload.key
}

func (u *keptUploads) size() (bytes int) {
	for _, upload := range u.kept {
		bytes += upload.size
	}
	return bytes
}

func (u *keptUploads) forget(key string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.kept = slices.DeleteFunc(u.kept, func(upload keptUpload) bool { return upload.key == key })
}

// find returns nil if the files are no longer kept.
func (u *keptUploads) find(key string) []uploadedFile {
	u.mu.Lock()
	defer u.mu.Unlock()
	if i := slices.IndexFunc(u.kept, func(upload keptUpload) bool { return upload.key == key }); i >= 0 {
		return u.kept[i].files
	}
	return nil
}

// readForm returns the files of a posted form, and takes its other fields as parameters.
func (r *request) readForm(maxFiles int) (files []uploadedFile, err error) {
	const maxFields, maxFieldBytes = 32, 1 << 10
	_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // without a boundary, no part can be read
	form := multipart.NewReader(bytes.NewReader(r.body), params["boundary"])
	for {
		part, err := form.NextPart()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		var content []byte
		if err == nil {
			content, err = io.ReadAll(part)
		}
		switch {
		case err != nil:
			return nil, invalid("the form cannot be read: %v", err)
		case len(content) > maxFieldBytes && part.FileName() == "", len(r.params) > maxFields:
			return nil, invalid("the form's fields are too long, or too many")
		case part.FileName() == "":
			r.params.Set(part.FormName(), string(content))
		case len(files) == maxFiles:
			return nil, invalid("the page takes at most %d files: zip them, or use the command line", maxFiles)
		default:
			files = append(files, uploadedFile{part.FileName(), content})
		}
	}
}
