package contents

import (
	"bytes"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/ncruces/go-sqlite3/driver"
)

// checkDatabase counts a database's packages, and refuses one that is damaged. go-rpmdb
// would pass a part of such a one off as the whole, loop, or panic on a goroutine of its own.
// log is SQLite's log, or empty.
func checkDatabase(file, log string) (packages int, err error) {
	if file == "" {
		return 0, errors.New("a layer changes only its log")
	}
	f, err := os.Open(file)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	content := io.NewSectionReader(f, 0, info.Size())
	switch head := readAt(content, 0, berkeleyHeaderSize); {
	case isSQLite(head):
		return checkSQLite(file, log)
	case berkeleyOrder(head) != nil && len(head) == berkeleyHeaderSize:
		return checkBerkeley(content, head)
	}
	return 0, errors.New("it is neither SQLite's nor Berkeley DB's")
}

func isSQLite(head []byte) bool { return bytes.HasPrefix(head, []byte("SQLite format 3\x00")) }

// checkSQLite also moves the changes in a log into the database.
func checkSQLite(file, log string) (packages int, err error) {
	// go-rpmdb opens its driver by this name. This SQLite needs no cgo.
	if !slices.Contains(sql.Drivers(), "sqlite") {
		sql.Register("sqlite", &driver.SQLite{})
	}
	if log != "" {
		if err := os.Rename(log, file+logSuffix); err != nil {
			return 0, err
		}
	}
	// With an exclusive lock, the log needs no shared memory. Closing applies it.
	db, err := sql.Open("sqlite", "file:"+file+"?mode=rw&_pragma=locking_mode(exclusive)")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	var rootPage int // a view or a virtual table has none, and might never end
	if err := db.QueryRow(`SELECT rootpage FROM sqlite_schema WHERE name = 'Packages' AND rootpage > 0`).Scan(&rootPage); err != nil {
		return 0, fmt.Errorf("the table of packages: %w", err)
	}
	err = db.QueryRow(`SELECT count(*) FROM (SELECT 1 FROM Packages LIMIT ?)`, maxPackages+1).Scan(&packages)
	return packages, err
}

// The layout of Berkeley DB's hash files, from its db_page.h. A hash page lists keys and
// values, and a package's value names the first of a chain of overflow pages.
const (
	berkeleyHeaderSize = 512
	berkeleyMagic      = 0x061561
	pageHeaderSize     = 26

	unsortedHashPage, overflowPage, hashPage = 2, 7, 13
	offPageValue, offPageValueSize           = 3, 12
)

// berkeleyOrder returns the byte order of a Berkeley DB hash file, or nil if it is none.
func berkeleyOrder(head []byte) binary.ByteOrder {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(head) >= 16 && order.Uint32(head[12:]) == berkeleyMagic {
			return order
		}
	}
	return nil
}

type berkeleyFile struct {
	content  *io.SectionReader
	order    binary.ByteOrder
	pageSize int64
	seen     map[uint32]bool // the overflow pages
}

func checkBerkeley(content *io.SectionReader, head []byte) (packages int, err error) {
	order := berkeleyOrder(head)
	b := berkeleyFile{content, order, int64(order.Uint32(head[20:])), map[uint32]bool{}}
	lastPage := order.Uint32(head[32:])
	if b.pageSize < berkeleyHeaderSize || b.pageSize > 64<<10 || (int64(lastPage)+1)*b.pageSize > content.Size() {
		return 0, errors.New("it is cut off, or its header is wrong")
	}
	for number := range lastPage + 1 {
		header := readAt(content, int64(number)*b.pageSize, pageHeaderSize)
		if header[25] != hashPage && header[25] != unsortedHashPage {
			continue
		}
		n, ok := b.checkHashPage(readAt(content, int64(number)*b.pageSize, b.pageSize))
		if !ok {
			return 0, fmt.Errorf("page %d is damaged", number)
		}
		packages += n
	}
	return packages, nil
}

func (b berkeleyFile) checkHashPage(page []byte) (packages int, ok bool) {
	entries := int(b.order.Uint16(page[20:]))
	if pageHeaderSize+2*entries >= len(page) {
		return 0, false
	}
	for i := 1; i < entries; i += 2 { // the even ones are keys
		at := int(b.order.Uint16(page[pageHeaderSize+2*i:]))
		if at >= len(page) {
			return 0, false
		}
		if page[at] != offPageValue {
			continue
		}
		if at+offPageValueSize >= len(page) || !b.checkChain(b.order.Uint32(page[at+4:])) {
			return 0, false
		}
		packages++
	}
	return packages, true
}

func (b berkeleyFile) checkChain(number uint32) bool {
	for number != 0 {
		header := readAt(b.content, int64(number)*b.pageSize, pageHeaderSize)
		if b.seen[number] || len(header) < pageHeaderSize || header[25] != overflowPage {
			return false
		}
		if used := int64(b.order.Uint16(header[22:])); pageHeaderSize+used > min(b.pageSize, 1<<16-1) {
			return false
		}
		b.seen[number] = true
		number = b.order.Uint32(header[16:])
	}
	return true
}
