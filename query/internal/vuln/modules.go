package vuln

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index"
)

// isGoItself reports whether an advisory's module is Go's library or its tools.
func isGoItself(path string) bool { return path == "stdlib" || path == "toolchain" }

// modulesAbove returns an import path, and the paths of the modules that could hold it.
func modulesAbove(path string) []string {
	paths := []string{path}
	for strings.Count(path, "/") > 2 {
		path = path[:strings.LastIndexByte(path, '/')]
		paths = append(paths, path)
	}
	return paths
}

// listsOf returns, for each pin, a list that has at least the module with some path
// if the pin has it. It is nil for a pin whose modules were never collected.
func (e *Engine) listsOf(path string) (lists []*index.ModuleList, err error) {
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
		listOf = func(repo, commit string) (*index.ModuleList, error) { return ofOne(repo, commit), nil }
	}
	lists = make([]*index.ModuleList, len(e.pins))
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
		for _, main := range cmp.Or(list, &index.ModuleList{}).Mains {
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
func (j *Judgement) claimVersions(targets []target) error {
	if i := slices.IndexFunc(targets, func(t target) bool { return isGoItself(t.Path) }); i >= 0 {
		j.claim(ByVersion, []string{AllImages}, j.releases, j.note(Claim{
			Status: Unknown, Basis: ByVersion, Package: targets[i].Path, Advisory: targets[i].advisory, FixedVersion: targets[i].fixes(),
			Why: "is part of Go itself, and git does not show which Go built an image",
		}))
	}
	for _, t := range targets {
		if isGoItself(t.Path) {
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

func (j *Judgement) claimTarget(t target, lists []*index.ModuleList) {
	var last struct { // most pins have what the one before has of the module
		pin    *pin
		list   *index.ModuleList
		claims []claimSet // by image
	}
	for i, list := range lists {
		p := &j.pins[i]
		leftOut := j.keep != nil && !slices.ContainsFunc(p.Images, j.keep)
		if leftOut || t.isSilentOn(p.repo, list) {
			continue
		}
		isRepeat := last.pin != nil && p.buildsLike(last.pin) && sameList(list, last.list)
		if !isRepeat {
			last.pin, last.list, last.claims = p, list, last.claims[:0]
			for _, image := range p.Images {
				last.claims = append(last.claims, j.note(t.claimsOn(p, image, list)...))
			}
		}
		for k := range p.Images {
			j.claim(ByVersion, p.Images[k:k+1], p.Releases, last.claims[k])
		}
	}
}

// isSilentOn reports whether a list shows that no image of its pin has the target.
func (t *target) isSilentOn(repo string, list *index.ModuleList) bool {
	return BlindSpot(repo, list).Why == "" && !slices.ContainsFunc(list.Mains, func(main index.MainModule) bool {
		_, has := moduleOf(main, t.Path)
		return has || main.Partial || main.Path == t.Path
	})
}

func (p *pin) buildsLike(q *pin) bool {
	return p.repo == q.repo && p.ownProgramsOnly == q.ownProgramsOnly && slices.Equal(p.Images, q.Images)
}

func sameList(a, b *index.ModuleList) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Problem == b.Problem && a.Retry == b.Retry && a.Unversioned == b.Unversioned && slices.EqualFunc(a.Mains, b.Mains, index.MainModule.Equal)
}

func moduleOf(main index.MainModule, path string) (*index.Module, bool) {
	i := sort.Search(len(main.Modules), func(i int) bool { return main.Modules[i].Path >= path })
	if i == len(main.Modules) || main.Modules[i].Path != path {
		return nil, false
	}
	return &main.Modules[i], true
}

func unseen(why, uncollected string) Claim {
	return Claim{Status: Unknown, Basis: ByVersion, Why: why, Uncollected: uncollected}
}

// BlindSpot says why a pin's list, which may be nil, does not show all of its Go
// modules. If it does show them, the claim is zero.
func BlindSpot(repo string, list *index.ModuleList) Claim {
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

// claimsOn returns what a list says of the target in an image.
func (t *target) claimsOn(p *pin, image string, list *index.ModuleList) (claims []Claim) {
	if blind := BlindSpot(p.repo, list); blind != (Claim{}) {
		claims = append(claims, blind)
	}
	if list == nil {
		return claims
	}
	for _, main := range list.MainsOf(image) {
		claim, concerned := t.claimOn(main)
		switch {
		case concerned:
			claim.OwnProgramsOnly = p.ownProgramsOnly && claim.Status.Clear()
			claims = append(claims, claim)
		case main.Partial:
			claims = append(claims, unseen("its go.mod is from before Go 1.17, and need not list every module", ""))
		}
	}
	return claims
}

// claimOn returns what a main module says of the target, if it has anything to do with it.
func (t *target) claimOn(main index.MainModule) (c Claim, concerned bool) {
	c = Claim{Status: Unknown, Basis: ByVersion, Package: t.Path, Advisory: t.advisory, Directory: strings.TrimPrefix(main.Dir, ".")}
	if main.Path == t.Path {
		c.Why = "is the image's own code, and a commit has no version"
		return c, true
	}
	m, found := moduleOf(main, t.Path)
	if !found {
		return c, false
	}
	c.Version = m.ShippedVersion()
	standing, fixedIn := t.standingOf(c.Version)
	c.FixedVersion = fixedIn
	switch vendorsNone := main.Vendored && !t.isVendored(m); {
	case t.advisory == "" && vendorsNone:
		return c, false
	case c.Version == "":
		c.FixedVersion = ""
		c.Why = "is replaced by " + strings.TrimSpace(m.ReplacePath+" "+m.ReplaceVersion) + ", whose version says nothing of the original's"
		if vendorsNone {
			c.Why += "; none of the advisory's packages is vendored"
		}
	case !semver.IsValid(c.Version):
		c.Why = "is no version that can be compared"
	case t.advisory == "" && standing == inRange:
		c.Status, c.Why = Affected, "is older"
	case t.advisory == "" && standing != misnumbered:
		c.Status, c.Why = Fixed, "is that version or a later one"
	case standing == pastFix:
		c.Status, c.Why = Fixed, "is outside the advisory's ranges"
	case standing == beforeFlaw:
		c.Status, c.Why = NotAffected, "is from before the flaw came in"
	case vendorsNone && standing == misnumbered:
		c.Status, c.Why = NotAffected, "may be in range, but none of the advisory's packages is vendored"
	case vendorsNone:
		c.Status, c.Why = NotAffected, "is in range, but none of the advisory's packages is vendored"
	case standing == misnumbered:
		c.Why = misnumberedReason
	case t.Vague:
		c.Why = "cannot be judged, for the advisory gives no usable range"
	case len(t.Packages) == 0:
		c.Status, c.WholeModule = Affected, true
		c.Why = "is in range; the advisory names no package, so whether the flawed code is there is not known"
	case main.Vendored:
		c.Status, c.Why = Affected, "is in range, and an affected package is vendored; whether its code is reached is not known"
	default:
		c.Status, c.Why = Affected, "is in range by go.mod; whether its code is reached is not known"
	}
	return c, true
}

func (t *target) isVendored(m *index.Module) bool {
	isBuiltInPlace := m.IsDirectory() && !m.VendorsAny() // as a member of a workspace is, with all its packages
	if isBuiltInPlace || len(t.Packages) == 0 {
		return isBuiltInPlace || m.VendorsAny()
	}
	return slices.ContainsFunc(t.Packages, m.Vendors)
}
