package query

import (
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/naming"
	"github.com/reldex/reldex/query/internal/subject"
)

// A Meaning is what a typed text asks for. If it is empty, the text is words to search for.
type Meaning struct {
	Stream string
	// Release is the one to show, to compare From with, or to ask about the subject.
	From, Release string
	// Subjects are for [Which]. A bare number may mean several.
	Subjects []Lead
}

// MeaningOf reads what someone typed, who may have meant anything that the index has: "4.17",
// "4.17.2 to 4.17.3", "CVE-2024-45338 in 4.17.20", the start of a digest, or a bare number.
func MeaningOf(ctx context.Context, ix *index.Index, text string) (m Meaning, err error) {
	stream := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(text), "v"), ".z"), ".x")
	if slices.ContainsFunc(ix.Streams(), func(s index.StreamSize) bool { return s.String() == stream }) {
		return Meaning{Stream: stream}, nil
	}
	if _, err := FindAll(ix, "sha256:"+text, ""); err == nil { // the start of a release's digest
		return Meaning{Release: "sha256:" + text}, nil
	}
	releases, rest := cutReleases(ix, text)
	switch {
	case len(releases) == 2 && rest == "":
		return Meaning{From: releases[0], Release: releases[1]}, nil
	case len(releases) == 1 && rest == "":
		return Meaning{Release: releases[0]}, nil
	case len(releases) == 1:
		if m.Subjects, err = subjectsOf(ctx, ix, rest); len(m.Subjects) > 0 || err != nil {
			m.Release = releases[0]
			return m, err
		}
	}
	m.Subjects, err = subjectsOf(ctx, ix, text)
	return m, err
}

// linkingWords join the parts of a question, as in "is OCPBUGS-1 fixed in 4.17.3?".
var linkingWords = []string{"to", "in", "on", "for", "is", "fixed", "does", "has", "have", "affect", "affected", "by"}

// cutReleases takes the names of releases out of a text, with the words that link them to the rest.
func cutReleases(ix *index.Index, text string) (releases []string, rest string) {
	const mostWords = 12 // more are a log, or a scanner's row
	var others []string
	words := strings.Fields(strings.NewReplacer("...", " ", "..", " ", "->", " ", "→", " ").Replace(text))
	if len(words) > mostWords {
		return nil, text
	}
	for i, word := range words {
		name := strings.TrimRight(word, "?,")
		_, err := FindAll(ix, name, "")
		isIndexed := err == nil && fact.ErratumID(name) == ""
		// A version that is not indexed counts too, so that the user is told the nearest.
		// After a subject it may be a package's, unless it follows "in".
		_, _, isVersion := release.ParseTag(strings.ToLower(name))
		isPlacedAsRelease := len(others) == 0 || strings.EqualFold(words[i-1], "in")
		switch {
		case isIndexed, isVersion && isPlacedAsRelease:
			releases = append(releases, name)
		case !slices.Contains(linkingWords, strings.ToLower(word)):
			others = append(others, name)
		}
	}
	return releases, strings.Join(others, " ")
}

// subjectsOf lists what a text may name for [Which].
func subjectsOf(ctx context.Context, ix *index.Index, text string) (subjects []Lead, err error) {
	if number, notNumber := strconv.Atoi(strings.TrimPrefix(text, "#")); notNumber == nil {
		subjects, err = subjectsOfNumber(ctx, ix, number)
	}
	if len(subjects) == 0 && err == nil {
		subjects, err = imagesOfShortDigest(ix, text)
	}
	if len(subjects) > 0 || err != nil {
		return subjects, err
	}
	_, isSubject := KindOf(text)
	if isOneWord := len(strings.Fields(text)) == 1; isOneWord && !isSubject {
		answer, err := Which(ctx, ix, text, WhichOptions{})
		isRisk := err == nil && answer.Risk != nil
		isSubject = isRisk || strings.Contains(strings.ToLower(text), "sha256:") // of which Which says what is wrong
	}
	if isSubject {
		return []Lead{{Subject: text}}, nil
	}
	return nil, nil
}

// subjectsOfNumber lists the bugs and the pull requests with a number that the index knows.
func subjectsOfNumber(ctx context.Context, ix *index.Index, number int) (subjects []Lead, err error) {
	for _, id := range []string{fmt.Sprint("OCPBUGS-", number), strconv.Itoa(number)} {
		if answer, err := Which(ctx, ix, id, WhichOptions{}); err == nil && !answer.NoEvidence {
			subjects = append(subjects, Lead{Subject: id, Title: answer.Title})
		}
	}
	repos, err := ix.Repos()
	for _, repo := range repos {
		changes, err := ix.PullRequest(repo.Name, number)
		if err != nil {
			return nil, err
		}
		if len(changes) > 0 {
			subjects = append(subjects, Lead{Subject: Ref{Repo: repoURL(repo.Name), PR: number}.Name(), Title: changes[0].Title})
		}
	}
	return subjects, err
}

// imagesOfShortDigest lists the images whose digests start as a text does. Bare digits name a commit first.
func imagesOfShortDigest(ix *index.Index, text string) (subjects []Lead, err error) {
	const fewestDigits, allDigits = 7, 64
	bare, digits, isDigest := strings.Cut(strings.ToLower(strings.TrimSuffix(text, "…")), "sha256:")
	if !isDigest {
		digits = bare
	}
	if len(digits) < fewestDigits || len(digits) >= allDigits || !naming.IsHex(digits) {
		return nil, nil
	}
	if !isDigest {
		if commits, _ := ix.Commits(digits); len(commits) > 0 { // Which reports any error
			return nil, nil
		}
	}
	images, err := ix.ImagesStarting("sha256:" + digits)
	for _, image := range images {
		subjects = append(subjects, Lead{Subject: image.Digest(), Title: image.Name})
	}
	return subjects, err
}

// Kind is the kind of thing that [Which] is asked about.
type Kind string

// The kinds of subject.
const (
	Issue       = Kind(subject.Issue) // a Jira key, a Bugzilla number or the id of a vulnerability
	PullRequest = Kind(subject.PullRequest)
	Commit      = Kind(subject.Commit)
	Image       = Kind(subject.Image)   // a component image's digest
	Erratum     = Kind(subject.Erratum) // one of Red Hat's
	Package     = Kind(subject.Package) // a package at some version or a later one
)

// KindOf says what [Which] would take a text for. It is not ok for mere words,
// such as "utf-8", though that has the shape of a key.
func KindOf(text string) (kind Kind, ok bool) {
	s, err := subject.Parse(text)
	kind = Kind(s.Kind)
	isWord := kind == Issue && !isBug(s.ID) && !isCVE(s.ID) && len(index.FindIssues(s.ID)) == 0
	return kind, err == nil && !isWord
}

// Subjects reads a list or a table in UTF-8 as it arrives, and yields a text for
// [Which] from each entry. It leaves out empty lines and comments, and tells note
// of each other line that asks nothing, such as a table's header.
func Subjects(r io.Reader, note func(line, why string)) iter.Seq2[string, error] {
	return subject.List(r, note)
}
