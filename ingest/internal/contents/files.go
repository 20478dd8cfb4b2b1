package contents

import (
	"archive/tar"
	"bytes"
	"cmp"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/fact"
)

// An entry named ".wh.NAME" deletes NAME from the layers below, and an opaque one empties its directory.
const (
	whiteoutPrefix = ".wh."
	opaqueWhiteout = ".wh..wh..opq"
)

// layerFiles gathers what matters of a layer's entries.
type layerFiles struct {
	tempDir string
	buffer  []byte
	// outer holds a file of the layer, and inner one that it embeds.
	outer, inner spool
	spooled      int64 // bytes, in all

	kept        map[string]fact.LayerFile // by path
	programs    int
	databases   databaseCopies
	covers      map[uint64]bool
	directories []uint64
}

func newLayerFiles(tempDir string) *layerFiles {
	return &layerFiles{
		tempDir: tempDir, buffer: make([]byte, bufferSize), kept: map[string]fact.LayerFile{}, covers: map[uint64]bool{},
		databases: databaseCopies{dir: tempDir, byPath: map[string]string{}},
	}
}

func (l *layerFiles) close() {
	l.databases.remove()
	l.outer.close()
	l.inner.close()
}

func cleanPath(name string) string { return path.Clean("/" + name) }

func (l *layerFiles) add(header *tar.Header, content io.Reader) error {
	name := cleanPath(header.Name)
	dir, base := path.Dir(name), path.Base(name)
	switch {
	case max(len(name), len(header.Linkname)) > maxPathSize:
		return errTooMany("bytes in its path", maxPathSize)
	case len(l.kept) > maxKeptFiles:
		return errTooMany("programs and links", maxKeptFiles)
	case header.Typeflag == tar.TypeXGlobalHeader:
		return nil
	case base == opaqueWhiteout:
		l.covers[hashPath(dir)] = true
		return nil
	case strings.HasPrefix(base, whiteoutPrefix):
		l.covers[hashPath(path.Join(dir, strings.TrimPrefix(base, whiteoutPrefix)))] = true
		return nil
	}

	// An archive may name a file twice, and then the later one counts.
	delete(l.kept, name)
	delete(l.databases.byPath, name)
	if header.Typeflag == tar.TypeDir {
		l.directories = append(l.directories, hashPath(name))
		return nil
	}
	l.covers[hashPath(name)] = true
	switch header.Typeflag {
	case tar.TypeLink:
		l.addLink(name, cleanPath(header.Linkname))
	case tar.TypeReg, tar.TypeGNUSparse:
		return l.addFile(fact.LayerFile{Path: name, Size: header.Size}, content)
	}
	return nil
}

func (l *layerFiles) addLink(name, target string) {
	if copied, isDatabase := l.databases.byPath[target]; isDatabase {
		l.databases.byPath[name] = copied
	} else if file, isKept := l.kept[target]; isKept {
		file.Path = name
		l.kept[name] = file
	} else if !l.covers[hashPath(target)] {
		l.kept[name] = fact.LayerFile{Path: name, LinkTo: target}
	}
}

func (l *layerFiles) addFile(file fact.LayerFile, content io.Reader) error {
	head := make([]byte, min(file.Size, headSize))
	if _, err := io.ReadFull(content, head); err != nil || file.Size == 0 {
		return err
	}
	content = io.MultiReader(bytes.NewReader(head), content)
	switch {
	case mayBeDatabase(file.Path, head):
		return l.databases.add(file.Path, file.Size, content)
	case file.Path == metadataPath:
		file.Database = readMetadata(content)
	case slices.Contains(osReleasePaths, file.Path):
		file.OS = readOSRelease(content)
	case bytes.HasPrefix(head, []byte(gzipMagic)):
		return l.addGzipped(file.Path, content)
	case IsExecutable(head):
		return l.addExecutable(file.Path, content)
	default:
		return nil
	}
	l.kept[file.Path] = file
	return nil
}

// finish is called once the layer is known to match its digest.
func (l *layerFiles) finish() *fact.Layer {
	files := slices.AppendSeq(l.databases.read(), maps.Values(l.kept))
	slices.SortFunc(files, func(a, b fact.LayerFile) int { return strings.Compare(a.Path, b.Path) })
	slices.Sort(l.directories)
	return &fact.Layer{Files: files, Covers: slices.Sorted(maps.Keys(l.covers)), Directories: slices.Compact(l.directories)}
}

// osReleasePaths are in the order in which they count. The first is mostly a link to the second.
var osReleasePaths = []string{"/etc/os-release", "/usr/lib/os-release"}

// readOSRelease returns a system's ID and VERSION_ID, such as "rhel 9.4".
func readOSRelease(content io.Reader) string {
	text, _ := io.ReadAll(io.LimitReader(content, 16<<10)) // the archive's next read repeats an error
	values := map[string]string{}
	for line := range strings.Lines(string(text)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		values[key] = strings.Trim(value, `"'`)
	}
	return strings.TrimSpace(cmp.Or(values["ID"], "linux") + " " + values["VERSION_ID"])
}
