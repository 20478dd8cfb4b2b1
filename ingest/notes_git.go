package ingest

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/history"
	"github.com/reldex/reldex/ingest/internal/notes"
)

// docsBranch matches the branch of a stream's documentation. Those of OpenShift 3 have other notes.
var docsBranch = regexp.MustCompile(`^enterprise-([4-9]\.\d+)$`)

// errNoRepository marks the failure to list a repository's branches, before anything was read.
var errNoRepository = errors.New("it cannot be read as a git repository")

// A docsCheckout is the few files of one branch that its release notes are made of.
type docsCheckout struct {
	git.Branch
	stream string
	files  map[string]string // by path
	asked  map[string]bool   // the paths that were looked for
}

// updateNotesFromGit reads the notes on the branches of openshift-docs that have moved.
func updateNotesFromGit(ctx context.Context, r *run, f *format, address string, from origin, last notesCursor) error {
	open := r.git.OpenURL
	if address == f.url {
		open = r.git.OpenFiles
	}
	repository := open(address)
	defer repository.Close()
	branches, err := repository.Branches(ctx)
	if err != nil {
		return fmt.Errorf("%s: %w: %w", from.source, errNoRepository, err)
	}
	next := notesCursor{Tips: map[string]string{}}
	var moved []*docsCheckout
	for _, b := range branches {
		match := docsBranch.FindStringSubmatch(b.Name)
		if match == nil {
			continue
		}
		if next.Tips[b.Name] = b.Tip.String(); last.Tips[b.Name] != b.Tip.String() {
			moved = append(moved, &docsCheckout{b, match[1], map[string]string{}, map[string]bool{}})
		}
	}
	if err := fetchNotes(ctx, repository.Paths(), moved); err != nil {
		return fmt.Errorf("%s: %w", from.source, err)
	}

	reader := newNotesReader(r)
	for _, c := range moved {
		reader.addCheckout(from.source, c)
	}
	if isFirst := len(last.Tips) == 0; isFirst && len(reader.files) == 0 {
		return fmt.Errorf("%s has no branch with release notes, such as enterprise-4.17 with %s", from.source, notes.AssemblyOf("4.17"))
	}
	counts, err := reader.stageAll(from)
	r.count(f, counts)
	if err != nil {
		return err
	}
	return errors.Join(r.noteFeed(f, from, counts), saveCursor(r, f, from, next))
}

// fetchNotes reads each branch's assembly, then what that includes, and so on. Each
// round serves all branches at once.
func fetchNotes(ctx context.Context, repository *history.PathReader, checkouts []*docsCheckout) error {
	for {
		var paths []history.Path
		for _, c := range checkouts {
			for _, name := range c.unasked() {
				paths, c.asked[name] = append(paths, history.Path{Commit: c.Tip, Name: name}), true
			}
		}
		if len(paths) == 0 {
			return nil
		}
		found, err := repository.Read(ctx, paths)
		if err != nil {
			return err
		}
		for _, c := range checkouts {
			for name := range c.asked {
				if text, exists := found[history.Path{Commit: c.Tip, Name: name}]; exists {
					c.files[name] = strings.TrimPrefix(string(text), "\ufeff")
				}
			}
		}
	}
}

// unasked returns the files that the notes are known to need, and that were not looked for yet.
func (c *docsCheckout) unasked() (names []string) {
	assembly := notes.AssemblyOf(c.stream)
	needed := []string{assembly}
	if source, exists := c.files[assembly]; exists {
		// An error ends the search for more, and is reported when the notes are parsed.
		_, needed, _ = notes.PlainText(source, c.stream, func(name string) (string, bool) {
			text, found := c.files[name]
			return text, found
		})
	}
	for _, name := range needed {
		if !c.asked[name] {
			names = append(names, name)
		}
	}
	return names
}

// addCheckout adds a branch's notes, if it has any. That of a stream which is not out yet has none.
func (r *notesReader) addCheckout(source string, c *docsCheckout) {
	assembly := notes.AssemblyOf(c.stream)
	if text, exists := c.files[assembly]; exists {
		name := fmt.Sprintf("%s: %s: %s", source, c.Name, assembly)
		r.files = append(r.files, notesFile{name: name, checkout: c.Name, stream: c.stream, text: text, role: notes.Assembly, isFromGit: true})
		r.checkouts[c.Name] = c.files
	}
}
