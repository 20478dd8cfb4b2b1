package contents

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	rpmdb "github.com/knqyf263/go-rpmdb/pkg"

	"github.com/reldex/reldex/index/fact"
)

// databasePaths are where a database may be, in oc's order. RHEL 9 has SQLite's, and RHEL 8 Berkeley DB's.
var databasePaths = []string{
	"/var/lib/rpm/rpmdb.sqlite", "/var/lib/rpm/Packages",
	"/usr/lib/sysimage/rpm/rpmdb.sqlite", "/usr/lib/sysimage/rpm/Packages",
	"/usr/share/rpm/rpmdb.sqlite", "/usr/share/rpm/Packages",
}

const (
	// ostreeObjects is where an ostree image has each file's content. Its real path is a hard link that comes later.
	ostreeObjects = "/sysroot/ostree/repo/objects/"
	// metadataPath lists the packages of an operating system whose image has the label for that.
	metadataPath = "/usr/share/openshift/base/meta.json"
	// logSuffix ends the name of SQLite's log, which has the changes that the database's own file still lacks.
	logSuffix = "-wal"
)

func mayBeDatabase(name string, head []byte) bool {
	if strings.HasPrefix(name, ostreeObjects) {
		return isSQLite(head) || berkeleyOrder(head) != nil
	}
	return slices.Contains(databasePaths, strings.TrimSuffix(name, logSuffix))
}

// databaseCopies are copies of the files of a layer that may turn out to be its RPM database.
type databaseCopies struct {
	dir    string
	byPath map[string]string // the copies, by their paths in the layer
	all    []string
	size   int64
}

func (d *databaseCopies) add(name string, size int64, content io.Reader) error {
	if d.size += size; size > maxDatabaseSize || d.size > maxDatabaseSize {
		return errTooLarge("the RPM database", maxDatabaseSize)
	}
	if strings.ContainsAny(d.dir, "?#%") {
		d.dir = "" // go-rpmdb puts the path into a URL as it is
	}
	f, err := os.CreateTemp(d.dir, "rpmdb")
	if err != nil {
		return err
	}
	d.byPath[name], d.all = f.Name(), append(d.all, f.Name())
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Close())
}

func (d *databaseCopies) remove() {
	for _, file := range d.all {
		os.Remove(file)
		os.Remove(file + logSuffix)
	}
}

func (d *databaseCopies) read() (files []fact.LayerFile) {
	for _, name := range databasePaths {
		copied, log := d.byPath[name], d.byPath[name+logSuffix]
		if copied == "" && log == "" {
			continue
		}
		database, err := readDatabase(copied, log)
		if err != nil {
			database = unreadable(name, err)
		}
		files = append(files, fact.LayerFile{Path: name, Database: database})
	}
	return files
}

func unreadable(name string, cause error) *fact.LayerDatabase {
	problem := fmt.Sprintf("%s is no RPM database, or is damaged: %.200s", name, cause)
	return &fact.LayerDatabase{RPMDatabase: fact.RPMDatabase{RPMProblem: problem}}
}

// oneDatabase is held while a database is read, for go-rpmdb has all of it in memory.
var oneDatabase sync.Mutex

func readDatabase(file, log string) (_ *fact.LayerDatabase, err error) {
	oneDatabase.Lock()
	defer oneDatabase.Unlock()
	defer func() {
		if failure := recover(); failure != nil { // go-rpmdb trusts the offsets in a package's header
			err = fmt.Errorf("a package's header: %v", failure)
		}
	}()
	expected, err := checkDatabase(file, log)
	if err != nil {
		return nil, err
	}
	if expected > maxPackages {
		return nil, errTooMany("packages", maxPackages)
	}
	db, err := rpmdb.Open(file)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	installed, err := db.ListPackages()
	if err != nil {
		return nil, err
	}
	if len(installed) != expected {
		return nil, fmt.Errorf("only %d of its %d packages can be read", len(installed), expected)
	}
	database := new(fact.LayerDatabase)
	for _, p := range installed {
		rpm := newRPM(p.Name, strconv.Itoa(p.EpochNum()), p.Version, p.Release)
		database.RPMs = append(database.RPMs, fact.InstalledRPM{RPM: rpm, Source: sourceName(p.SourceRpm)})
		database.Executables = append(database.Executables, executablesOf(p)...)
	}
	sortRPMs(database.RPMs)
	return database, nil
}

// sourceName makes python3.9 of python3.9-3.9.18-3.el9.src.rpm.
func sourceName(file string) string {
	parts := strings.Split(file, "-")
	return strings.Join(parts[:max(0, len(parts)-2)], "-")
}

// executablesOf returns those of a package's files that are large enough to be Go programs.
func executablesOf(p *rpmdb.PackageInfo) (files []fact.InstalledFile) {
	const smallestGoProgram, anyoneMayRun = 500_000, 0o111
	names, _ := p.InstalledFileNames() // without them, its programs count as the image's own
	for i := range min(len(names), len(p.FileSizes), len(p.FileModes)) {
		if p.FileSizes[i] >= smallestGoProgram && p.FileModes[i]&anyoneMayRun != 0 {
			files = append(files, fact.InstalledFile{Path: cleanPath(names[i]), RPM: p.Name, Size: int64(p.FileSizes[i])})
		}
	}
	return files
}

func readMetadata(content io.Reader) *fact.LayerDatabase {
	var metadata struct {
		Packages [][5]string `json:"rpmdb.pkglist"`
	}
	text, err := io.ReadAll(io.LimitReader(content, maxMetadataSize))
	if bytes.Count(text, []byte("[")) > maxPackages {
		err = errTooMany("packages", maxPackages)
	}
	if err == nil {
		err = json.Unmarshal(text, &metadata)
	}
	if err != nil {
		return unreadable(metadataPath, err)
	}
	database := new(fact.LayerDatabase)
	for _, p := range metadata.Packages {
		database.RPMs = append(database.RPMs, fact.InstalledRPM{RPM: newRPM(p[0], p[1], p[2], p[3])})
	}
	sortRPMs(database.RPMs)
	return database
}

func newRPM(name, epoch, version, release string) fact.RPM {
	if epoch != "" && epoch != "0" {
		version = epoch + ":" + version
	}
	return fact.RPM{Name: name, Version: version + "-" + release}
}

func sortRPMs(all []fact.InstalledRPM) {
	slices.SortFunc(all, func(a, b fact.InstalledRPM) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Version, b.Version))
	})
}
