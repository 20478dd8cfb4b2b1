package rpms

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	rpmdb "github.com/knqyf263/go-rpmdb/pkg"
	"github.com/ncruces/go-sqlite3/driver"

	"github.com/reldex/reldex/index"
)

// databasePaths are where a database may be, in oc's order. RHEL 9 has SQLite's, and RHEL 8 Berkeley DB's.
var databasePaths = []string{
	"var/lib/rpm/rpmdb.sqlite", "var/lib/rpm/Packages",
	"usr/lib/sysimage/rpm/rpmdb.sqlite", "usr/lib/sysimage/rpm/Packages",
	"usr/share/rpm/rpmdb.sqlite", "usr/share/rpm/Packages",
}

// ostreeObjects is where an ostree image has each file's content. Its real path is a hard link that comes later.
const ostreeObjects = "sysroot/ostree/repo/objects/"

// databases are copies of the files of a layer that may turn out to be its RPM database.
type databases struct {
	dir    string
	copies map[string]string // on disk, by their paths in the layer
	size   int64
}

func (d *databases) offer(name string, size int64, content io.Reader) error {
	mayBeOne := slices.Contains(databasePaths, name) || strings.HasPrefix(name, ostreeObjects)
	head := make([]byte, 16)
	if !mayBeOne || size < int64(len(head)) {
		return nil
	}
	if _, err := io.ReadFull(content, head); err != nil {
		return err
	}
	isSQLite, isBerkeley := string(head) == "SQLite format 3\x00", slices.Contains([]string{"\x61\x15\x06\x00", "\x00\x06\x15\x61"}, string(head[12:]))
	if !isSQLite && !isBerkeley {
		return nil
	}
	d.size += size
	if d.size > maxDatabaseSize {
		return fmt.Errorf("its databases are larger than the limit of %d GiB", maxDatabaseSize>>30)
	}
	f, err := os.CreateTemp(d.dir, "rpmdb")
	if err != nil {
		return err
	}
	os.Remove(d.copies[name]) // an archive may name a file twice
	d.copies[name] = f.Name()
	_, err = io.Copy(f, io.MultiReader(bytes.NewReader(head), content))
	return errors.Join(err, f.Close())
}

func (d *databases) link(name, target string) {
	if file, copied := d.copies[target]; copied && d.copies[name] == "" {
		d.copies[name] = file
	}
}

func (d *databases) remove() {
	for _, file := range d.copies {
		os.Remove(file)
	}
}

// packages reads the database, if the layer has one.
func (d *databases) packages() ([]index.RPM, error) {
	for _, name := range databasePaths {
		if file, copied := d.copies[name]; copied {
			packages, err := readDatabase(file)
			if err != nil {
				return nil, fmt.Errorf("%s is no RPM database, or is damaged: %w", name, err)
			}
			return packages, nil
		}
	}
	return nil, nil
}

// registerDriver gives rpmdb the driver that it opens by name, unless the program has one.
// This SQLite needs no cgo, and does nothing at start-up.
var registerDriver = sync.OnceFunc(func() {
	if !slices.Contains(sql.Drivers(), "sqlite") {
		sql.Register("sqlite", &driver.SQLite{})
	}
})

func readDatabase(file string) (packages []index.RPM, err error) {
	registerDriver()
	db, err := rpmdb.Open(file)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	installed, err := db.ListPackages()
	for _, p := range installed {
		packages = append(packages, newRPM(p.Name, strconv.Itoa(p.EpochNum()), p.Version, p.Release))
	}
	return packages, err
}
