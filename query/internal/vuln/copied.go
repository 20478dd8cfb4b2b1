package vuln

import (
	"maps"
	"slices"

	"github.com/reldex/reldex/index/fact"
)

// sources has, for each image of a release that takes programs from others, the names of those.
// must-gather, for one, takes oc from cli.
type sources map[string][]string

// readDockerfiles finds what the images of each release take from one another.
func (e *Engine) readDockerfiles() error {
	dockerfilesOf, err := e.ix.Dockerfiles(len(e.pins))
	if err != nil {
		return err
	}
	e.sources = map[int]sources{}
	for i := range e.pins {
		p := &e.pins[i]
		found, err := dockerfilesOf(p.repo, p.Commit)
		if err != nil {
			return err
		}
		p.ownProgramsOnly = found.State != fact.DockerfilesRead
		for _, image := range p.Images {
			e.addSources(image, p.Releases, found.SourcesOf(image, p.Images))
		}
	}
	for _, s := range e.sources {
		s.followOn()
	}
	return nil
}

func (e *Engine) addSources(image string, releases []int, names []string) {
	if len(names) == 0 {
		return
	}
	for _, release := range releases {
		if e.sources[release] == nil {
			e.sources[release] = sources{}
		}
		e.sources[release][image] = slices.Clip(names)
	}
}

// followOn gives each image the sources of its sources too.
func (s sources) followOn() {
	for image, names := range s {
		for i := 0; i < len(names); i++ {
			for _, further := range s[names[i]] {
				if further != image && !slices.Contains(names, further) {
					names = append(names, further)
				}
			}
		}
		s[image] = slices.Sorted(slices.Values(names))
	}
}

func (e *Engine) copiesAlike(a, b int) bool {
	return maps.EqualFunc(e.sources[a], e.sources[b], slices.Equal)
}

// withSources widens a choice of images, which may be nil for all, to those that they take from.
func (e *Engine) withSources(keep func(image string) bool) func(image string) bool {
	if keep == nil {
		return nil
	}
	isSource := map[string]bool{}
	for _, s := range e.sources {
		for image, names := range s {
			for _, name := range names {
				isSource[name] = isSource[name] || keep(image)
			}
		}
	}
	return func(image string) bool { return isSource[image] || keep(image) }
}

// claimCopiedPrograms makes each image no better than those that it takes programs from.
func (j *Judgement) claimCopiedPrograms() {
	for _, release := range j.releases {
		// All are read before any is added, so that only an image's own findings pass on.
		taken := map[string][]Claim{}
		for image, names := range j.sources[release] {
			for _, source := range names {
				for _, f := range j.weighedAt(source, release).findings {
					if f.TakenFrom = source; !f.IsOfImageRPM() {
						taken[image] = append(taken[image], f.Claim)
					}
				}
			}
		}
		for image, claims := range taken {
			j.claim(ByVersion, []string{image}, []int{release}, j.note(claims...))
		}
	}
}
