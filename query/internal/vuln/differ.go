package vuln

import (
	"cmp"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/vuln/gocode"
)

// Differing drops the vulnerabilities on which an engine's two releases have the same evidence,
// so that the one can neither close nor open them. Between neighbours, that is nearly all.
func (e *Engine) Differing(all []*Vulnerability) (differing []*Vulnerability, err error) {
	from, to := e.releases[0], e.releases[len(e.releases)-1]
	if len(e.partial)+len(e.builds) > 0 || !e.copiesAlike(from, to) || e.fixes.Tracks.Of(from) != e.fixes.Tracks.Of(to) {
		return all, nil // one commit may then mean two things
	}
	d, err := e.differenceOf(from, to)
	if err != nil {
		return nil, err
	}
	for _, v := range all {
		mayDiffer := func(t gocode.Target) bool { return d.modules[t.Path] || gocode.IsNodeProgram(t.Path) }
		differs := len(v.Flaws)+len(v.Related) > 0 || slices.ContainsFunc(v.targets(), mayDiffer)
		if !differs {
			if differs, err = d.hasCommitNaming(e.ix, v.CVEs()); err != nil {
				return nil, err
			}
		}
		if differs {
			differing = append(differing, v)
		}
	}
	return differing, nil
}

// A difference is the repositories and the Go modules that some image has otherwise in two releases.
type difference struct{ repos, modules map[string]bool }

// A dependency is one module in one image, with all that a claim on it goes by.
type dependency struct {
	image    string
	vendored bool
	module   fact.Module
}

func (e *Engine) differenceOf(from, to int) (difference, error) {
	d := difference{map[string]bool{}, map[string]bool{}}
	lists, err := e.listsOf("")
	if err != nil {
		return d, err
	}
	shipped := map[int]map[dependency]bool{from: {}, to: {}}
	for i, p := range e.pins {
		if !e.isInBoth(p) {
			d.repos[p.repo] = true
			addDependencies(shipped[p.Releases[0]], p.Images, cmp.Or(lists[i], &fact.ModuleList{}))
		}
	}
	for _, dependencies := range shipped {
		for s := range dependencies {
			if shipped[from][s] != shipped[to][s] {
				d.modules[s.module.Path] = true
			}
		}
	}
	return d, nil
}

// isInBoth reports whether the other release builds the same images from a pin's commit.
func (e *Engine) isInBoth(p pin) bool {
	return slices.ContainsFunc(e.pins, func(q pin) bool {
		return q.Pin != p.Pin && p.hasSourceOf(q) && slices.Equal(q.Images, p.Images)
	})
}

func addDependencies(shipped map[dependency]bool, images []string, list *fact.ModuleList) {
	for _, image := range images {
		for _, main := range list.MainsOf(image) {
			for _, m := range main.Modules {
				shipped[dependency{image, main.Vendored, m}] = true
			}
		}
	}
}

// hasCommitNaming reports whether a repository that differs has a change that names one of some CVEs.
func (d difference) hasCommitNaming(ix *index.Index, cves []string) (bool, error) {
	for _, cve := range cves {
		changes, err := ix.Naming(cve)
		// An image that names no source may be built from any repository.
		differs := func(c *index.Change) bool { return d.repos[c.Repo] || d.repos[""] }
		if err != nil || slices.ContainsFunc(changes, differs) {
			return true, err
		}
	}
	return false, nil
}

// NamedCVEs returns the CVEs that the changes which only one release has say they fix.
func NamedCVEs(ix *index.Index, from, to int) (ids []string, err error) {
	repos, err := ix.Only(to, from)
	for _, node := range slices.Concat(repos...) {
		change, err := ix.Change(node)
		if err != nil {
			return nil, err
		}
		for _, m := range change.Mentions {
			if m.Fix && index.KindOfID(m.ID).IsVulnerability() {
				ids = append(ids, m.ID)
			}
		}
	}
	return ids, err
}
