// Package search builds and runs the search by words. Building is a stage of its
// own, which reads only a repository's files. Package fulltext does the ranking.
package search

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/ids"
	"github.com/reldex/reldex/index/internal/message"
	"github.com/reldex/reldex/index/internal/repofile"
	"github.com/reldex/reldex/index/internal/store"
)

// maxBody is how much of a change's commit messages can be searched for.
const maxBody = 1200

// A documentKind is the last byte of a document's id.
type documentKind byte

const (
	fixDocument    documentKind = 'f' // a change that fixes a bug, with the commits that it brought in
	changeDocument documentKind = 'c' // any other change
	innerDocument  documentKind = 'i' // the title of one commit of a rebase, which would drown among the others
)

func isRebase(change *derive.Change) bool { return change.Size > derive.Bulk }

// isFault reports whether an id is of the kind that people search for. OCPBUGSM
// is left out: it tracked the assisted installer's hosted service.
func isFault(id string) bool {
	kind := ids.KindOf(id)
	isProductBug := kind.IsBug() && !strings.HasPrefix(id, "OCPBUGSM-")
	return isProductBug || kind.IsVulnerability()
}

func kindOf(change *derive.Change) documentKind {
	fixesBug := func(m derive.Mention) bool {
		inPassing := m.Place == derive.InCommit && isRebase(change)
		return m.Fix && isFault(m.ID) && !inPassing
	}
	if slices.ContainsFunc(change.Mentions, fixesBug) {
		return fixDocument
	}
	return changeDocument
}

// documentID starts with the time, so that of equal hits the newest comes first.
func documentID(time int64, hash [20]byte, kind documentKind) string {
	return string(append(append(binary.BigEndian.AppendUint32(nil, uint32(time)), hash[:]...), byte(kind)))
}

// CommitOf returns the number of the commit that one of a repository's documents is of.
func CommitOf(history *repofile.Reader, id string) (int32, error) {
	var hash git.Hash
	copy(hash[:], id[4:])
	n, err := history.Find(hash)
	if n == dag.None {
		return n, cmp.Or(err, fmt.Errorf("%w: search holds a commit that the history lacks", store.ErrDamaged))
	}
	return n, nil
}

// SourceOf returns a repository as a source to search in.
func SourceOf(name string, history *repofile.Reader) Source {
	return Source{Source: fulltext.Source{Name: name, Weigh: typedWeight}, Text: func(id string) (string, error) {
		n, err := CommitOf(history, id)
		if err != nil {
			return "", err
		}
		sentences, err := Sentences(history, n)
		return strings.Join(sentences, "\n"), err
	}}
}

// saysSomething is false of a merge that is no pull request's.
func saysSomething(commit *derive.Commit, heading message.Heading) bool {
	return len(commit.Backs) < 2 || heading.PR != 0
}

// textOf returns the text that a change is found by, given the commits that it
// brought in and then its own, if it has one.
func textOf(change *derive.Change, commits []derive.Commit) (title, body string) {
	title = change.Title
	if rest, tagged := strings.CutPrefix(title, "[release-"); tagged {
		_, title, _ = strings.Cut(rest, "]")
	}
	if !isCherryPicks(change.Head) {
		title += "\n" + change.Head
	}
	if change.Routine || isRebase(change) {
		return title, ""
	}
	var subjects, prose strings.Builder
	for _, commit := range commits {
		heading := commit.Heading()
		if !strings.Contains(change.Title, heading.Title) && saysSomething(&commit, heading) {
			subjects.WriteString(heading.Title + "\n")
		}
		for line := range strings.Lines(heading.Body) {
			if prose.Len() < maxBody && !isCredit(line) {
				prose.WriteString(line[:min(len(line), maxBody)])
			}
		}
	}
	return title, subjects.String() + prose.String()
}

// isCredit reports whether a line is like "Signed-off-by: …".
func isCredit(line string) bool {
	key, _, _ := strings.Cut(line, ":")
	return strings.HasSuffix(key, "-by") || strings.HasSuffix(key, "-By")
}

// changeAt returns the change at a commit, and the commits that it is found by. For one commit of a rebase, the change is nil.
func changeAt(history *repofile.Reader, n int32) (change *derive.Change, commits []derive.Commit, err error) {
	change, err = history.Change(n)
	switch {
	case err != nil:
	case change == nil:
		commits = make([]derive.Commit, 1)
		commits[0], err = history.Commit(n)
	case !history.IsStandIn(n) && !isRebase(change):
		commits, err = history.Brought(n)
	}
	return change, commits, err
}

// Sentences returns all that a change, or a commit of a rebase, says: its title, the
// whole sentences and lines of its commits, and last the name of its branch.
func Sentences(history *repofile.Reader, n int32) (all []string, err error) {
	change, commits, err := changeAt(history, n)
	switch {
	case err != nil:
		return nil, err
	case change == nil:
		return []string{commits[0].Heading().Title}, nil
	}
	all = []string{change.Title}
	for _, commit := range commits {
		heading := commit.Heading()
		if saysSomething(&commit, heading) {
			all = append(all, heading.Title)
		}
		all = append(all, slices.DeleteFunc(fulltext.Sentences(heading.Body), isCredit)...)
	}
	if !isCherryPicks(change.Head) {
		all = append(all, change.Head)
	}
	return all, nil
}

// isCherryPicks reports whether a branch is the robot's, whose name says nothing.
func isCherryPicks(branch string) bool { return strings.HasPrefix(branch, "cherry-pick-") }

// Documents has a function that makes each of some documents, by id. An id stands for
// the same text for ever, so a shard that has it can be kept.
type Documents map[string]func() fulltext.Document

// CollectionOf returns the documents of a repository.
func CollectionOf(dir store.Dir, name string, history repofile.Entry) Collection {
	return Collection{Origin{name, history.Derived.Name}, func() (Documents, error) {
		files := &store.Files{Dir: dir}
		defer files.Close()
		return documentsOf(repofile.Open(files, history))
	}}
}

func documentsOf(history *repofile.Reader) (Documents, error) {
	commits, err1 := history.Commits()
	changes, err2 := history.Changes()
	graph, err3 := history.Graph()
	if err := cmp.Or(err1, err2, err3); err != nil {
		return nil, err
	}
	var onLines []int32
	for n := range commits {
		if changes[n] != nil {
			onLines = append(onLines, int32(n))
		}
	}
	brought, documents := graph.Lines(onLines).Brought, Documents{}
	for n, change := range changes {
		var members []int32
		switch {
		case change == nil:
			continue
		case isRebase(change):
			for _, at := range brought[n] {
				documents.addInner(&commits[at])
			}
		case !history.IsStandIn(int32(n)):
			members = append(slices.Clip(brought[n]), int32(n))
		}
		documents[documentID(change.Merged, change.Hash, kindOf(change))] = func() fulltext.Document {
			own := make([]derive.Commit, len(members))
			for i, at := range members {
				own[i] = commits[at]
			}
			title, body := textOf(change, own)
			return fulltext.Document{Title: title, Body: body, Routine: change.Routine}
		}
	}
	return documents, nil
}

func (documents Documents) addInner(commit *derive.Commit) {
	heading := commit.Heading()
	if !saysSomething(commit, heading) {
		return
	}
	documents[documentID(commit.CommitTime, commit.Hash, innerDocument)] = func() fulltext.Document {
		if heading.Routine(commit.Author) {
			return fulltext.Document{Title: heading.Title, Routine: true}
		}
		return fulltext.Document{Body: heading.Title}
	}
}
