package fact

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/wire"
)

// What images hold is three fact sets. An image's own record is small, and names the rest:
// the linked code of each program, and the list of RPMs. Those are named by their content,
// so an image that was only rebuilt adds none.
var (
	imageContents = factset.Declare(factset.Set[Contents]{
		ID:     factset.ID{Name: "image-contents", Version: 1, Owner: factset.OfIndex},
		Fields: contentsFields,
		// With the time first, a release's images lie together, and a delta resends few others.
		Key: func(c *Contents) factset.Key {
			return factset.Key{Name: c.Built.UTC().Format(time.RFC3339) + c.Digest + c.Arch}
		},
		PerBlock: 16,
		Names:    func(c *Contents) []string { return []string{c.Digest} },
		Rules:    1,
	})
	linkedCode = factset.Declare(factset.Set[shared[Linked]]{
		ID:       factset.ID{Name: "image-programs", Version: 1, Owner: factset.OfIndex},
		Fields:   sharedFields(linkedFields),
		Key:      (*shared[Linked]).key,
		PerBlock: 4,
		Rules:    1,
	})
	imageRPMs = factset.Declare(factset.Set[shared[[]InstalledRPM]]{
		ID:       factset.ID{Name: "image-rpms", Version: 1, Owner: factset.OfIndex},
		Fields:   sharedFields(installedFields),
		Key:      (*shared[[]InstalledRPM]).key,
		PerBlock: 4,
		Rules:    1,
	})
)

// A shared value is stored once, however many records name it by its id.
type shared[T any] struct {
	id    string
	value T
}

func (s *shared[T]) key() factset.Key { return factset.Key{Name: s.id} }

func sharedFields[T any](fields func(*wire.Codec, *T)) func(*wire.Codec, *shared[T]) {
	return func(c *wire.Codec, s *shared[T]) {
		wire.String(c, &s.id)
		fields(c, &s.value)
	}
}

// share names a value by its content. Values of one family lie together, and so compress well.
func share[T any](family string, value T, fields func(*wire.Codec, *T)) shared[T] {
	sum := sha256.Sum256(wire.Append(nil, &value, fields))
	return shared[T]{family + " " + string(sum[:12]), value}
}

func contentsFields(c *wire.Codec, image *Contents) {
	wire.String(c, &image.Digest)
	wire.String(c, &image.Arch)
	wire.Time(c, &image.Built)
	wire.String(c, &image.Name)
	wire.String(c, &image.OS)
	wire.List(c, &image.Programs, programFields)
	databaseFields(c, &image.RPMDatabase)
}

func programFields(c *wire.Codec, p *Program) {
	for _, field := range []*string{&p.Path, &p.Problem, &p.GoVersion, &p.Platform, &p.Package, &p.Module, &p.Version, &p.Commit, &p.RPM, &p.linkedID} {
		wire.String(c, field)
	}
	wire.Strings(c, &p.OtherPaths)
}

func databaseFields(c *wire.Codec, d *RPMDatabase) {
	wire.String(c, &d.rpmsID)
	wire.String(c, &d.RPMProblem)
}

func linkedFields(c *wire.Codec, l *Linked) {
	wire.List(c, &l.Modules, moduleFields)
	wire.Bool(c, &l.HasPackages)
}

func installedFields(c *wire.Codec, all *[]InstalledRPM) {
	wire.List(c, all, func(c *wire.Codec, p *InstalledRPM) {
		wire.String(c, &p.Name)
		wire.String(c, &p.Version)
		wire.String(c, &p.Source)
	})
}

// AddContents stages what an image holds.
func (w *Writer) AddContents(image Contents) error {
	// A publish may come in between, so the shared parts go before the record that names them.
	programs := make([]Program, len(image.Programs))
	err := w.shareRPMs(&image.RPMDatabase)
	for i, p := range image.Programs {
		err = cmp.Or(err, w.shareLinked(&p))
		programs[i] = p
	}
	if err != nil {
		return err
	}
	image.Programs = programs
	_, err = imageContents.Add(w.stage, image)
	return err
}

func (w *Writer) shareLinked(p *Program) error {
	if p.Problem != "" {
		return nil
	}
	code := share(p.Package, p.Linked, linkedFields)
	p.linkedID = code.id
	_, err := linkedCode.Add(w.stage, code)
	return err
}

func (w *Writer) shareRPMs(d *RPMDatabase) error {
	if len(d.RPMs) == 0 {
		return nil
	}
	list := share("", d.RPMs, installedFields)
	d.rpmsID = list.id
	_, err := imageRPMs.Add(w.stage, list)
	return err
}

// errLostPart is for a record that names a part which a forged bundle left out.
var errLostPart = errors.New("the index lacks a part of what an image holds")

// sharedValue reads the value with an id, which is zero if the id is empty.
func sharedValue[T any](sets factset.Readers, set *factset.Set[shared[T]], read map[string]T, id string) (value T, err error) {
	if value, known := read[id]; known || id == "" {
		return value, nil
	}
	found, err := set.Get(sets, factset.Key{Name: id})
	if found == nil {
		return value, cmp.Or(err, errLostPart)
	}
	read[id] = found.value
	return found.value, nil
}
