package vuln

import (
	"cmp"
	"slices"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/vuln/gocode"
)

// listsOf returns, for each pin, a list that has at least the module with some path
// if the pin has it. It is nil for a pin whose modules were never collected.
func (e *Engine) listsOf(path string) (lists []*fact.ModuleList, err error) {
	if e.judgesFew() {
		path = "" // whole lists then serve for every module
	}
	if lists, known := e.lists[path]; known {
		return lists, nil
	}
	listOf := e.ix.Modules
	if path != "" {
		ofOne, err := e.ix.OneModule(path)
		if err != nil {
			return nil, err
		}
		listOf = func(repo, commit string) (*fact.ModuleList, error) { return ofOne(repo, commit), nil }
	}
	lists = make([]*fact.ModuleList, len(e.pins))
	for i, p := range e.pins {
		if i > 0 && p.hasSourceOf(e.pins[i-1]) {
			lists[i] = lists[i-1]
		} else if lists[i], err = listOf(p.repo, p.Commit); err != nil {
			return nil, err
		}
	}
	e.lists[path] = lists
	return lists, nil
}

func (e *Engine) shippedModules() (map[string]bool, error) {
	lists, err := e.listsOf("")
	shipped := map[string]bool{}
	for _, list := range lists {
		for _, main := range cmp.Or(list, &fact.ModuleList{}).Mains {
			shipped[main.Path] = true
			for _, m := range main.Modules {
				shipped[m.Path] = true
			}
		}
	}
	for _, b := range e.builds {
		b.addModulesTo(shipped)
	}
	return shipped, err
}

// claimVersions holds each pin's modules against some targets.
func (j *Judgement) claimVersions(targets []gocode.Target) error {
	if i := slices.IndexFunc(targets, func(t gocode.Target) bool { return gocode.IsGoItself(t.Path) }); i >= 0 {
		j.claim(ByVersion, []string{AllImages}, j.releases, j.note(Claim{
			Status: Unknown, Basis: ByVersion, Package: targets[i].Path, Advisory: targets[i].Advisory, FixedVersion: targets[i].Fixes(),
			Why: "is part of Go itself, and git does not show which Go built an image",
		}))
	}
	for _, t := range targets {
		if gocode.IsGoItself(t.Path) {
			continue
		}
		lists, err := j.listsOf(t.Path)
		if err != nil {
			return err
		}
		j.claimTarget(t, lists)
		j.claim(ByVersion, []string{AllImages}, j.partial, j.note(unseen("only some of the release's images are known", WholeRelease)))
	}
	return nil
}

func (j *Judgement) claimTarget(t gocode.Target, lists []*fact.ModuleList) {
	var last struct { // most pins have what the one before has of the module
		pin    *pin
		list   *fact.ModuleList
		claims []claimSet // by image
	}
	for i, list := range lists {
		p := &j.pins[i]
		leftOut := j.keep != nil && !slices.ContainsFunc(p.Images, j.keep)
		if leftOut || isSilentOn(t, p.repo, list) {
			continue
		}
		isRepeat := last.pin != nil && p.buildsLike(last.pin) && sameList(list, last.list)
		if !isRepeat {
			last.pin, last.list, last.claims = p, list, last.claims[:0]
			for _, image := range p.Images {
				last.claims = append(last.claims, j.note(claimsOnPin(t, p, image, list)...))
			}
		}
		for k := range p.Images {
			j.claim(ByVersion, p.Images[k:k+1], p.Releases, last.claims[k])
		}
	}
}

// isSilentOn reports whether a list shows that no image of its pin has the target.
func isSilentOn(t gocode.Target, repo string, list *fact.ModuleList) bool {
	return BlindSpot(repo, list).Why == "" && !slices.ContainsFunc(list.Mains, func(main fact.MainModule) bool {
		return main.Partial || t.IsIn(main)
	})
}

func (p *pin) buildsLike(q *pin) bool {
	return p.repo == q.repo && p.ownProgramsOnly == q.ownProgramsOnly && slices.Equal(p.Images, q.Images)
}

func sameList(a, b *fact.ModuleList) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Problem == b.Problem && a.Retry == b.Retry && a.Unversioned == b.Unversioned && slices.EqualFunc(a.Mains, b.Mains, fact.MainModule.Equal)
}

func unseen(why, uncollected string) Claim {
	return Claim{Status: Unknown, Basis: ByVersion, Why: why, Uncollected: uncollected}
}

// BlindSpot says why a pin's list, which may be nil, does not show all of its Go
// modules. If it does show them, the claim is zero.
func BlindSpot(repo string, list *fact.ModuleList) Claim {
	switch {
	case repo == "":
		return unseen("the payload does not say which repository it is built from", "")
	case list == nil:
		return unseen("its Go modules have not been collected", repo)
	case list.Retry:
		return unseen("its Go modules could not be collected: "+list.Problem, repo)
	case list.Problem != "":
		return unseen("not all of its Go modules could be read: "+list.Problem, "")
	case list.Unversioned:
		return unseen("it vendors Go code from before modules, whose versions are not known", "")
	}
	return Claim{}
}

// claimsOnPin returns what a list says of the target in an image.
func claimsOnPin(t gocode.Target, p *pin, image string, list *fact.ModuleList) (claims []Claim) {
	if blind := BlindSpot(p.repo, list); blind != (Claim{}) {
		claims = append(claims, blind)
	}
	if list == nil {
		return claims
	}
	for _, main := range list.MainsOf(image) {
		c, concerned := t.OnSource(main)
		switch {
		case concerned:
			c.OwnProgramsOnly = p.ownProgramsOnly && c.Status.Clear()
			claims = append(claims, c)
		case main.Partial:
			claims = append(claims, unseen("its go.mod is from before Go 1.17, and need not list every module", ""))
		}
	}
	return claims
}
