package fact

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/wire"
)

// Go modules are two fact sets. Most commits leave their modules as they were, so a
// pin's record only names a list, and each list is stored once for its repository.
var (
	modulePins = factset.Declare(factset.Set[modulePin]{
		ID:     factset.ID{Name: "go-module-pins", Version: 1, Owner: factset.OfRepository},
		Fields: modulePinFields,
		Key:    func(p *modulePin) factset.Key { return modulePinKey(p.repo, p.commit) },
		// A reading beats a failure that is to be tried again.
		Prefer: func(a, b *modulePin) int {
			return cmp.Or(cmp.Compare(a.finality(), b.finality()), cmp.Compare(a.dockerfiles.State, b.dockerfiles.State))
		},
		PerBlock: 64,
		Derive:   deriveRepoPins,
		Rules:    1,
	})
	moduleLists = factset.Declare(factset.Set[storedList]{
		ID:        factset.ID{Name: "go-module-lists", Version: 1, Owner: factset.OfRepository},
		Fields:    storedListFields,
		Key:       func(l *storedList) factset.Key { return moduleListKey(l.repo, l.id) },
		PerBlock:  8, // a repository's lists are much alike
		Derive:    deriveModuleUses,
		Documents: moduleDocuments,
		Rules:     1,
	})
)

// modulePin is what was found at a pinned commit.
type modulePin struct {
	repo   string
	commit git.Hash
	moduleFinding
	dockerfiles Dockerfiles
}

// moduleFinding is a [ModuleList] whose main modules are stored apart.
type moduleFinding struct {
	list               uint64 // their id, or zero if there are none
	unversioned, retry bool
	problem            string
}

func (f moduleFinding) with(mains []MainModule) *ModuleList {
	return &ModuleList{Mains: mains, Unversioned: f.unversioned, Problem: f.problem, Retry: f.retry}
}

func (f moduleFinding) finality() int {
	if f.retry {
		return 0
	}
	return 1
}

type storedList struct {
	repo  string
	id    uint64 // from the SHA-256 of mains
	mains []MainModule
}

func modulePinKey(repo string, commit git.Hash) factset.Key {
	return factset.Key{Owner: repo, Name: string(commit[:])}
}

func moduleListKey(repo string, id uint64) factset.Key {
	return factset.Key{Owner: repo, Name: string(binary.BigEndian.AppendUint64(nil, id))}
}

func modulePinFields(c *wire.Codec, p *modulePin) {
	wire.String(c, &p.repo)
	wire.Hash(c, &p.commit)
	moduleFindingFields(c, &p.moduleFinding)
	wire.Section(c, 1, func(c *wire.Codec) { dockerfilesFields(c, &p.dockerfiles) })
}

func moduleFindingFields(c *wire.Codec, f *moduleFinding) {
	wire.Int(c, &f.list)
	wire.Bool(c, &f.unversioned)
	wire.Bool(c, &f.retry)
	wire.String(c, &f.problem)
}

func storedListFields(c *wire.Codec, l *storedList) {
	wire.String(c, &l.repo)
	wire.Int(c, &l.id)
	mainsFields(c, &l.mains)
}

func mainsFields(c *wire.Codec, mains *[]MainModule) {
	wire.List(c, mains, func(c *wire.Codec, m *MainModule) {
		wire.String(c, &m.Dir)
		wire.String(c, &m.Path)
		wire.Bool(c, &m.Vendored)
		wire.Bool(c, &m.Partial)
		wire.List(c, &m.Modules, moduleFields)
	})
}

func moduleFields(c *wire.Codec, m *Module) {
	wire.String(c, &m.Path)
	wire.String(c, &m.Version)
	wire.String(c, &m.ReplacePath)
	wire.String(c, &m.ReplaceVersion)
	wire.String(c, &m.packages)
}

// AddModules stages the Go modules of some of a repository's commits.
func (w *Writer) AddModules(repo string, lists map[git.Hash]*ModuleList) error {
	var distinct []storedList
	var encoded []byte
	idOf := func(mains []MainModule) uint64 {
		if len(mains) == 0 {
			return 0
		}
		// To compare is much quicker than to encode.
		if i := slices.IndexFunc(distinct, func(l storedList) bool { return slices.EqualFunc(l.mains, mains, MainModule.Equal) }); i >= 0 {
			return distinct[i].id
		}
		encoded = wire.Append(encoded[:0], &mains, mainsFields)
		sum := sha256.Sum256(encoded)
		id := binary.BigEndian.Uint64(sum[:]) | 1 // never zero
		distinct = append(distinct, storedList{repo, id, mains})
		return id
	}
	var pins []modulePin
	for commit, l := range lists {
		pins = append(pins, modulePin{repo, commit, moduleFinding{idOf(l.Mains), l.Unversioned, l.Retry, l.Problem}, l.Dockerfiles})
	}
	// A publish may come in between, so the lists go before the pins that name them.
	if _, err := moduleLists.Add(w.stage, distinct...); err != nil {
		return err
	}
	_, err := modulePins.Add(w.stage, pins...)
	return err
}

// Equal reports whether two main modules have the same dependencies, and are alike in all else.
func (m MainModule) Equal(other MainModule) bool {
	return m.Dir == other.Dir && m.Path == other.Path && m.Vendored == other.Vendored && m.Partial == other.Partial &&
		slices.Equal(m.Modules, other.Modules)
}

// WithoutModules returns those of a repository's commits whose modules or Dockerfiles were never
// collected, or are to be tried again. Dockerfiles that a server refused are not, so that a run with
// nothing new asks for nothing.
func (w *Writer) WithoutModules(repo string, commits []git.Hash) (lacking []git.Hash, err error) {
	for _, commit := range commits {
		pin, err := modulePins.Staged(w.stage, modulePinKey(repo, commit))
		if err != nil {
			return nil, err
		}
		if pin == nil || pin.retry || pin.dockerfiles.State == DockerfilesUnread {
			lacking = append(lacking, commit)
		}
	}
	return lacking, nil
}

// Modules returns the Go modules of a pinned commit, as [Image.Repo] and Image.Commit
// name it. It returns nil if they were never collected, as those of a commit that
// the index lacks are not.
func (r *Reader) Modules(repo, commit string) (*ModuleList, error) {
	hash, _ := git.ParseHash(commit) // no record has the zero hash
	pin, err := modulePins.Get(r.sets, modulePinKey(repo, hash))
	if pin == nil || err != nil {
		return nil, err
	}
	if pin.list == 0 {
		return pin.with(nil), nil
	}
	list, err := moduleLists.Get(r.sets, moduleListKey(repo, pin.list))
	if err != nil {
		return nil, err
	}
	if list == nil {
		return lostList(), nil
	}
	return pin.with(list.mains), nil
}

// lostList stands for a list that a pin names, and that a forged bundle left out.
func lostList() *ModuleList {
	return &ModuleList{Problem: "the index lacks the list of this commit's modules"}
}
