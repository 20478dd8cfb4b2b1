package index

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reldex/reldex/index/internal/catalog"
	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/repofile"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/streamfile"
)

// Fault is something wrong with an index.
type Fault struct {
	Subject string `json:"subject"`
	Problem string `json:"problem"`
	Remedy  string `json:"remedy"`
	Derived bool   `json:"derived"` // no fact is lost: reindexing mends it
}

func (f Fault) String() string { return fmt.Sprintf("%s: %s; %s", f.Subject, f.Problem, f.Remedy) }

func derivedFault(subject string, err error) []Fault {
	if err == nil {
		return nil
	}
	return []Fault{{subject, err.Error(), "run `reldex reindex`", true}}
}

func factFault(subject string, err error) []Fault {
	return []Fault{{subject, err.Error(), "run `reldex reindex --discard-damaged`, then import or ingest it again", false}}
}

func factSetSubject(id factset.ID) string { return "facts of " + id.Name }

// Check verifies every byte of the index in dir, derives all of its derived data
// again, and compares. Data that another version derived, as [Stats] tells, can only
// be verified. It works on an index that [Open] refuses as damaged. An error means
// that it could not check.
func Check(ctx context.Context, dir string) ([]Fault, error) {
	c := &checker{}
	ix, err := Open(dir)
	if errors.Is(err, ErrDamaged) {
		m, current, unreadable := readManifest(dir)
		if unreadable != nil {
			return []Fault{{currentFile, unreadable.Error(), "restore it from a copy, or import or ingest into a new index", false}}, nil
		}
		ix, c.faults = newIndex(dir, m, current), derivedFault("catalog", err)
	} else if err != nil {
		return nil, err
	}
	defer ix.Close() // it keeps a writer from clearing the generation away
	c.m, c.dir = &ix.manifest, ix.files.Dir

	for _, entry := range c.m.streams {
		c.faults = append(c.faults, c.stream(entry)...)
	}
	// Without all the releases, nothing says what the rest should have been derived from.
	c.compares = len(c.faults) == 0 && !c.m.needsReindex()
	if err := c.allRepos(ctx); err != nil {
		return c.faults, err
	}
	if ix.catalog != nil {
		c.faults = append(c.faults, derivedFault("catalog", c.catalog())...)
	}
	c.faults = append(c.faults, derivedFault("search", c.search())...)
	for _, entry := range c.m.factSets {
		c.faults = append(c.faults, c.factSet(entry)...)
	}
	return c.faults, nil
}

type checker struct {
	m        *manifest
	dir      store.Dir
	compares bool
	contents streamfile.Contents
	resolved []catalog.Resolved
	faults   []Fault
}

func (c *checker) verify(files ...store.Ref) error {
	for _, file := range files {
		if err := c.dir.Verify(file); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) stream(entry streamfile.Entry) []Fault {
	subject, files := "stream "+entry.Stream.String(), &store.Files{Dir: c.dir}
	defer files.Close()
	releases, err := streamfile.Open(files, entry).All()
	if err != nil {
		return factFault(subject, err)
	}
	c.contents.Append(streamfile.ContentsOf(releases))
	if err := c.verify(entry.Facts, entry.Derived); err != nil || c.m.needsReindex() {
		return derivedFault(subject, err)
	}
	return derivedFault(subject, streamfile.Compare(c.dir, entry, releases))
}

func (c *checker) allRepos(ctx context.Context) error {
	c.resolved = make([]catalog.Resolved, len(c.m.repos))
	found := make([][]Fault, len(c.m.repos))
	err := eachOf(ctx, c.m.repos, func(i int, entry repoEntry) error {
		found[i] = c.repo(entry, &c.resolved[i])
		return nil
	})
	c.faults = append(c.faults, slices.Concat(found...)...)
	return err
}

func (c *checker) repo(entry repoEntry, resolved *catalog.Resolved) []Fault {
	files := &store.Files{Dir: c.dir}
	defer files.Close()
	history := repofile.Open(files, entry.history)
	compare, err := history.Check(c.dir)
	if err != nil {
		return factFault(entry.name, err)
	}
	if err := c.verify(entry.files()...); err != nil || !c.compares {
		return derivedFault(entry.name, err)
	}
	inReleases, _ := c.contents.Repo(entry.name)
	if err := compare(inReleases); err != nil {
		return derivedFault(entry.name, err)
	}
	resolved.Pins = inReleases.Pins
	resolved.Summary, _, err = history.Resolve(inReleases, nil)
	return derivedFault(entry.name, err)
}

func (c *checker) search() error {
	canCompare := c.compares && len(c.faults) == 0 && !c.m.search.Outdated()
	if !canCompare {
		return c.verify(c.m.search.Files()...)
	}
	return c.m.search.Compare(c.dir, c.m.collections(c.dir))
}

func (c *checker) catalog() error {
	if !c.compares || len(c.faults) > 0 {
		return c.verify(c.m.catalog)
	}
	for _, repo := range c.contents.Repos {
		if _, known := c.m.findRepo(repo.Name); !known {
			return fmt.Errorf("it lacks %s, which releases name", repo.Name)
		}
	}
	return c.dir.Compare(c.m.catalog, catalog.Derive(&c.contents, c.resolved, c.m.fileNames()))
}

func (c *checker) factSet(entry factset.Entry) []Fault {
	staged, err := factset.Load(c.dir, entry, factset.Known.Of(entry.ID))
	if err != nil {
		return factFault(factSetSubject(entry.ID), err)
	}
	return derivedFault(factSetSubject(entry.ID), staged.Compare(c.dir, entry))
}
