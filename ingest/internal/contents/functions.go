package contents

import (
	"bufio"
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// tableMagics start the function table, in both byte orders: of Go 1.20 and later, of 1.18, and of 1.16.
var tableMagics = []string{
	"\xf1\xff\xff\xff", "\xf0\xff\xff\xff", "\xfa\xff\xff\xff",
	"\xff\xff\xff\xf1", "\xff\xff\xff\xf0", "\xff\xff\xff\xfa",
}

// linkedPackages returns the packages that have code in a program, or nil if that cannot be told.
//
// They come from the function table, which stack traces need, and so stripping leaves. From
// Go 1.16 on, it has the names of all functions in one block. That includes those that exist
// only inlined in others, which debug/gosym does not list.
func linkedPackages(file *io.SectionReader) []string {
	packages := map[string]bool{}
	budget := int64(maxNameBytes)
	for _, offset := range tableOffsets(file) {
		names := namesOfTable(file, offset)
		if names == nil {
			continue
		}
		if budget -= names.Size(); budget < 0 {
			return nil
		}
		found, err := packagesOfNames(names)
		if err != nil {
			return nil
		}
		if found["runtime"] { // or else the header was some other data
			maps.Copy(packages, found)
		}
	}
	return slices.Collect(maps.Keys(packages))
}

// tableOffsets returns where a function table may start. It has no section of its own
// if the system's linker made a position-independent program, as with cgo.
func tableOffsets(file *io.SectionReader) []int64 {
	if f, err := elf.NewFile(&budgetReader{file, maxHeaderBytes}); err == nil {
		for _, section := range f.Sections {
			if strings.HasSuffix(section.Name, ".gopclntab") {
				return []int64{int64(section.Offset)}
			}
		}
	}
	offsets, _ := findAligned(file, 4, tableMagics...) // with none, the packages are not known
	return offsets
}

// namesOfTable returns the block of names of the table at an offset, or nil if no table is
// there. The header is runtime.pcHeader: eight bytes, two counts, from Go 1.18 on an address,
// and then the offsets of five blocks, of which the names are the first.
func namesOfTable(file *io.SectionReader, offset int64) *io.SectionReader {
	const longestHeader = 8 + 8*8
	header := readAt(file, offset, longestHeader)
	if len(header) < longestHeader || !slices.Contains(tableMagics, string(header[:4])) {
		return nil
	}
	wordSize := int(header[7])
	if !slices.Contains([]int{4, 8}, wordSize) || header[4] != 0 || header[5] != 0 {
		return nil
	}
	var order binary.ByteOrder = binary.LittleEndian
	if header[0] == 0xff {
		order = binary.BigEndian
	}
	word := func(i int) int64 {
		if wordSize == 4 {
			return int64(order.Uint32(header[8+4*i:]))
		}
		return int64(order.Uint64(header[8+8*i:]))
	}
	first := 3
	if isGo116 := order.Uint32(header) == 0xfffffffa; isGo116 {
		first = 2
	}
	start, end := word(first), word(first+1)
	followsHeader := start >= int64(8+(first+5)*wordSize) && start <= 256
	if !followsHeader || end <= start || end > file.Size()-offset {
		return nil
	}
	return io.NewSectionReader(file, offset+start, end-start)
}

func packagesOfNames(names io.Reader) (map[string]bool, error) {
	scanner := bufio.NewScanner(names)
	scanner.Buffer(make([]byte, 256<<10), maxNameSize)
	scanner.Split(func(data []byte, _ bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, 0); end >= 0 {
			return end + 1, data[:end], nil
		}
		return 0, nil, nil
	})
	escaped := map[string]bool{}
	for scanner.Scan() {
		if path := packageOf(scanner.Bytes()); len(path) > 0 && !escaped[string(path)] {
			escaped[string(path)] = true
		}
		if len(escaped) > maxLinkedPackages {
			return nil, errTooMany("packages", maxLinkedPackages)
		}
	}
	packages := map[string]bool{}
	for path := range escaped {
		if plain, err := url.PathUnescape(path); err == nil {
			path = plain
		}
		// In GOPATH mode, a vendored package has its directory's whole path.
		if i := strings.LastIndex(path, "/vendor/"); i >= 0 {
			packages[path[i+len("/vendor/"):]] = true
		}
		packages[path] = true
	}
	return packages, scanner.Err()
}

// packageOf returns the package in a function's name: gopkg.in/yaml%2ev2 of
// "gopkg.in/yaml%2ev2.(*parser).peek". A dot after the last slash of a path is escaped.
// What the compiler makes up, such as "type:.eq.net.Dialer", is of no package.
func packageOf(name []byte) []byte {
	if end := bytes.IndexAny(name, "[( "); end >= 0 {
		name = name[:end] // what follows may name other packages
	}
	lastSlash := max(0, bytes.LastIndexByte(name, '/'))
	dot := bytes.IndexByte(name[lastSlash:], '.')
	isMadeUp := bytes.IndexByte(name, ':') >= 0 || bytes.HasPrefix(name, []byte("type.."))
	if dot < 0 || isMadeUp {
		return nil
	}
	return name[:lastSlash+dot]
}
