package query

import (
	"cmp"
	"context"
	"fmt"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/advice"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/naming"
	"github.com/reldex/reldex/query/internal/subject"
	"github.com/reldex/reldex/query/internal/vuln"
)

// Which says which releases have a fix, across its backports and reverts. The
// subject is a Jira key, a Bugzilla number, a CVE, GHSA or GO id, a pull request
// (ORG/REPO#N), a commit, a component image's digest, an erratum, or a Go module or an RPM at a version,
// bare or as a URL, in any letter case. A vulnerability is judged image by image.
// The subject may also be the name of an update's risk. To find nothing is no error.
func Which(ctx context.Context, ix *index.Index, text string, o WhichOptions) (*Answer, error) {
	asker, err := NewAsker(ix, o)
	if err != nil {
		return nil, err
	}
	return asker.Ask(ctx, text)
}

// An Asker answers as [Which] does, for many subjects with the same options. It
// keeps what they have in common, such as the routes. It is not safe for concurrent use.
type Asker struct {
	ix      *index.Index
	options WhichOptions
	engine  fix.Engine
	in      int           // the release asked about, or -1
	guide   *advice.Guide // for that release

	images       func(name string) bool // nil for all
	streamImages bool                   // each stream's verdict lists its images
	onward       bool                   // see WhichOptions
	byImages     *vuln.Engine           // nil until it is needed

	// These are set by about. judgements has those of vulnerabilities, by id.
	isBrief, givesNoAdvice bool
	judgements             map[string]*vuln.Judgement
}

// NewAsker checks the options against an index.
func NewAsker(ix *index.Index, o WhichOptions) (*Asker, error) {
	all, err := tracksOf(ix, o.Arch)
	if err != nil {
		return nil, err
	}
	if len(all) == 0 && o.Arch != "" {
		return nil, fmt.Errorf("a release for %s is %w", o.Arch, ErrNotIndexed)
	}
	isOfOneRelease := o.In != ""
	a := &Asker{
		ix: ix, options: o, engine: fix.New(ix, fix.Tracks(all)),
		streamImages: !isOfOneRelease || o.AllImages, onward: isOfOneRelease && o.Onward,
	}
	if a.in, err = naming.FindOptional(ix, o.In, o.Arch); err != nil {
		return nil, err
	}
	a.guide = advice.New(ix, a.engine.Tracks, a.in)
	a.images, err = naming.IndexedImages(ix, o.images())
	return a, err
}

// about returns an asker for another release, which shares what this one has judged. Its
// answers have no advice for single images and, unless that is asked for, none at all.
func (a *Asker) about(release int, withAdvice bool) *Asker {
	if a.judgements == nil {
		a.judgements = map[string]*vuln.Judgement{}
	}
	own := *a
	own.in, own.options.In = release, Describe(a.ix, release).Name
	own.streamImages, own.isBrief, own.givesNoAdvice = false, true, !withAdvice
	own.guide = advice.New(a.ix, a.engine.Tracks, release)
	return &own
}

// Ask answers for one subject.
func (a *Asker) Ask(ctx context.Context, text string) (*Answer, error) {
	answer, err := a.answerByKind(ctx, text)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	if err := answer.addFeedGaps(a.ix); err != nil {
		return nil, err
	}
	if err := answer.markEndedStreams(a.ix); err != nil {
		return nil, err
	}
	answer.NoEvidence = answer.NotSearched != ""
	if answer.In != nil {
		answer.Disputed, answer.NoEvidence = answer.In.Disputed, answer.In.NoEvidence
	}
	return answer, nil
}

// answerByKind decides what kind of thing is asked about, and hands it to the one function for that kind.
func (a *Asker) answerByKind(ctx context.Context, text string) (*Answer, error) {
	s, err := subject.Parse(text)
	if err != nil {
		return whichRisk(a.ix, text, a.options, err)
	}
	w := &which{Asker: a, Answer: Answer{Query: s.ID, Kind: Kind(s.Kind), Images: a.options.images()}}
	if w.Kind == Issue {
		if w.Kind, err = w.issueOrCommit(s.ID); err != nil {
			return nil, err
		}
	}
	switch {
	case w.Kind == Erratum:
		err = w.answerErratum(ctx, s.ID)
	case s.IsRPM():
		err = w.answerRPM(ctx, s)
	case w.Kind == Package:
		err = w.answerModule(ctx, s)
	case isCVE(s.ID):
		err = w.answerVulnerability(ctx, s.ID)
	case w.images != nil:
		err = fmt.Errorf("an image is %w for %s: only vulnerabilities and packages are judged image by image", ErrInvalid, s)
	case w.Kind == Image:
		err = w.answerImage(s.ID)
	case w.Kind == Commit:
		err = w.answerCommit(s.ID)
	case w.Kind == PullRequest:
		err = w.answerFound(w.findPullRequest(s.ID, s.PR))
	default:
		err = w.answerFound(w.engine.Issue(s.ID))
	}
	return &w.Answer, err
}
