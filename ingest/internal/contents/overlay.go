package contents

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/reldex/reldex/index/fact"
)

func hashPath(name string) uint64 {
	sum := sha256.Sum256([]byte(name))
	return binary.BigEndian.Uint64(sum[:])
}

// hides reports whether a layer deletes or replaces a file of a lower one.
func hides(layer *fact.Layer, name string) bool {
	if _, isDirectory := slices.BinarySearch(layer.Directories, hashPath(name)); isDirectory {
		return true
	}
	for ; ; name = path.Dir(name) {
		if _, isCovered := slices.BinarySearch(layer.Covers, hashPath(name)); isCovered {
			return true
		}
		if name == path.Dir(name) {
			return false
		}
	}
}

// Overlay returns what a container would see of an image's layers, the lowest first.
func Overlay(config *v1.ConfigFile, layers []*fact.Layer) fact.Contents {
	visible := map[string]fact.LayerFile{}
	var databases []string // their paths, the likeliest to be current first
	for _, layer := range layers {
		below := maps.Clone(visible)
		maps.DeleteFunc(visible, func(name string, _ fact.LayerFile) bool { return hides(layer, name) })
		for _, file := range layer.Files {
			if name := file.Path; file.LinkTo != "" {
				file = below[file.LinkTo]
				file.Path = name
			}
			visible[file.Path] = file
		}
		databases = append(databasesIn(layer), databases...)
	}

	image := fact.Contents{Built: config.Created.Time, Name: config.Config.Labels["name"]}
	for _, name := range osReleasePaths {
		image.OS = cmp.Or(image.OS, visible[name].OS)
	}
	var installed []fact.InstalledFile
	for _, name := range databases {
		if database := visible[name].Database; database != nil {
			image.RPMDatabase, installed = database.RPMDatabase, database.Executables
			break
		}
	}
	if len(databases) > 0 && !slices.ContainsFunc(databases, func(name string) bool { return visible[name].Database != nil }) {
		image.RPMProblem = "a layer deletes " + databases[0] + ", which need not delete the packages' files"
	}
	if listed := visible[metadataPath].Database; listed != nil && len(image.RPMs) == 0 && hasMetadata(config) {
		image.RPMDatabase = listed.RPMDatabase
	}
	image.Programs = programsAmong(visible, installed)
	return image
}

// databasesIn returns the paths of a layer's RPM databases, in oc's order.
func databasesIn(layer *fact.Layer) []string {
	return slices.DeleteFunc(slices.Clone(databasePaths), func(name string) bool { return databaseAt(layer, name) == nil })
}

func databaseAt(layer *fact.Layer, name string) *fact.RPMDatabase {
	for _, file := range layer.Files {
		if file.Path == name && file.Database != nil {
			return &file.Database.RPMDatabase
		}
	}
	return nil
}

// programsAmong lists each program once, under the first of its paths.
func programsAmong(files map[string]fact.LayerFile, installed []fact.InstalledFile) (programs []fact.Program) {
	var firsts []fact.LayerFile // of each of the programs
	names := slices.Sorted(maps.Keys(files))
	isObject := func(name string) bool { return strings.HasPrefix(name, ostreeObjects) }
	for _, name := range slices.DeleteFunc(names, isObject) {
		file := files[name]
		if file.Program == nil {
			continue
		}
		i := slices.IndexFunc(firsts, func(first fact.LayerFile) bool {
			return first.Size == file.Size && reflect.DeepEqual(first.Program, file.Program)
		})
		if i >= 0 {
			programs[i].OtherPaths = append(programs[i].OtherPaths, name)
		} else {
			i, firsts, programs = len(programs), append(firsts, file), append(programs, *file.Program)
			programs[i].Path = name
		}
		// A later layer may have put another program in the place of a package's.
		if k := slices.IndexFunc(installed, func(f fact.InstalledFile) bool { return f.Path == name && f.Size == file.Size }); k >= 0 {
			programs[i].RPM = installed[k].RPM
		}
	}
	return programs
}
