package fact

import (
	"cmp"
	"slices"

	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/wire"
)

// Layer is what reading one layer of an image found. It is kept so that no layer is read
// twice. No answer needs it, so it stays out of bundles.
type Layer struct {
	Digest string
	Files  []LayerFile
	// Covers and Directories are the sorted hashes of the paths at which it hides the files
	// of lower layers. A file, a link or a whiteout covers its path and all below it. A
	// directory hides only a file of its own name.
	Covers, Directories []uint64
}

// LayerFile is a file that tells what an image holds. One of the fields after Size is set.
type LayerFile struct {
	Path string // with a leading slash
	Size int64

	Program  *Program
	Database *LayerDatabase
	OS       string // what an os-release says
	LinkTo   string // the path in a lower layer that it is a hard link to
}

// LayerDatabase is an RPM database.
type LayerDatabase struct {
	RPMDatabase
	// Executables are those of the packages' files that may be Go programs.
	Executables []InstalledFile
}

// InstalledFile is a file that a package installed.
type InstalledFile struct {
	Path, RPM string
	Size      int64
}

var imageLayers = factset.Declare(factset.Set[Layer]{
	ID:       factset.ID{Name: "image-layers", Version: 1, Owner: factset.OfIndex},
	Fields:   layerFields,
	Key:      func(l *Layer) factset.Key { return factset.Key{Name: l.Digest} },
	PerBlock: 4,
	Rules:    1,
})

// StaysInIndex reports whether a set is left out of bundles.
func StaysInIndex(id factset.ID) bool { return id == imageLayers.ID }

func layerFields(c *wire.Codec, l *Layer) {
	wire.String(c, &l.Digest)
	wire.List(c, &l.Files, func(c *wire.Codec, f *LayerFile) {
		wire.String(c, &f.Path)
		wire.Int(c, &f.Size)
		optional(c, &f.Program, programFields)
		optional(c, &f.Database, layerDatabaseFields)
		wire.String(c, &f.OS)
		wire.String(c, &f.LinkTo)
	})
	wire.List(c, &l.Covers, wire.Int)
	wire.List(c, &l.Directories, wire.Int)
}

func layerDatabaseFields(c *wire.Codec, d *LayerDatabase) {
	databaseFields(c, &d.RPMDatabase)
	wire.List(c, &d.Executables, func(c *wire.Codec, f *InstalledFile) {
		wire.String(c, &f.Path)
		wire.String(c, &f.RPM)
		wire.Int(c, &f.Size)
	})
}

// optional codes a pointer that may be nil.
func optional[T any](c *wire.Codec, pointer **T, fields func(*wire.Codec, *T)) {
	isSet := *pointer != nil
	wire.Bool(c, &isSet)
	if !isSet {
		return
	}
	if *pointer == nil {
		*pointer = new(T)
	}
	fields(c, *pointer)
}

// AddLayer stages what was found in a layer.
func (w *Writer) AddLayer(layer Layer) (err error) {
	layer.Files = slices.Clone(layer.Files)
	for i := range layer.Files {
		switch f := &layer.Files[i]; {
		case f.Program != nil:
			f.Program = new(*f.Program)
			err = cmp.Or(err, w.shareLinked(f.Program))
		case f.Database != nil:
			f.Database = new(*f.Database)
			err = cmp.Or(err, w.shareRPMs(&f.Database.RPMDatabase))
		}
	}
	if err != nil {
		return err
	}
	_, err = imageLayers.Add(w.stage, layer)
	return err
}

// Layer returns what was found in the layer with a digest, or nil if it was never read.
func (r *ContentsReader) Layer(digest string) (*Layer, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	layer, err := imageLayers.Get(r.sets, factset.Key{Name: digest})
	if layer == nil {
		return nil, err
	}
	for _, f := range layer.Files {
		switch {
		case f.Program != nil:
			err = cmp.Or(err, r.fillLinked(f.Program))
		case f.Database != nil:
			err = cmp.Or(err, r.fillRPMs(&f.Database.RPMDatabase))
		}
	}
	return layer, err
}
