package vuln

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/rpm"
	"github.com/reldex/reldex/query/internal/vuln/gocode"
)

// A build is one image that was read. The releases of a track that have the same digest share it.
type build struct {
	*fact.Contents
	image    string
	version  string // of the first release that has it
	stream   release.Stream
	host     gocode.Image // what its programs are judged in
	isSystem bool         // it is the operating system, whose RPMs are judged by system.go
	// foreign says of each program whether it comes from elsewhere than the image's own commit.
	foreign []bool
}

// A readRelease is a judged release on a track of which some image was read.
type readRelease struct {
	builds map[string]*build // by image
	unread []string          // its other images
	// neighbours are the nearest builds of those other images, before it and after it on its track.
	neighbours []*build
}

// readBuilds finds what was read of the judged releases' images.
func (e *Engine) readBuilds() error {
	streams, err := e.ix.StreamsWithContents()
	if len(streams) == 0 {
		return err
	}
	e.read, e.labels = map[int]*readRelease{}, map[labelKey][]*build{}
	contents := e.ix.Contents()
	for _, t := range e.judgedTracks() {
		if slices.Contains(streams, t.Stream) {
			if err := e.readBuildsOn(t, contents); err != nil {
				return err
			}
		}
	}
	for _, release := range e.releases {
		if r := e.read[release]; r != nil {
			for image, b := range r.builds {
				e.builds = append(e.builds, b)
				delete(e.sources[release], image) // what it took from others was read with it
			}
			e.builds = append(e.builds, r.neighbours...)
		}
	}
	seen := map[*build]bool{}
	e.builds = slices.DeleteFunc(e.builds, func(b *build) (isRepeat bool) {
		isRepeat, seen[b] = seen[b], true
		return isRepeat
	})
	e.installations = installationsOf(e.builds)
	return nil
}

func (e *Engine) readBuildsOn(t *fix.Track, contents *fact.ContentsReader) error {
	type key struct{ image, digest string }
	shared := map[key]*build{}
	track := make([]*readRelease, len(t.Releases))
	for i, release := range t.Releases {
		payload, err := e.release(release)
		if err != nil {
			return err
		}
		held, err := contents.In(payload)
		if err != nil {
			return err
		}
		track[i] = &readRelease{builds: map[string]*build{}}
		for _, image := range payload.Images {
			k := key{image.Name, image.Digest()}
			if held[image.Name] == nil {
				track[i].unread = append(track[i].unread, image.Name)
				continue
			}
			if shared[k] == nil {
				if shared[k], err = e.newBuild(payload, image, held[image.Name]); err != nil {
					return err
				}
				e.addLabel(shared[k])
			}
			track[i].builds[image.Name] = shared[k]
		}
		e.read[release] = track[i]
	}
	findNeighbours(track)
	slices.Reverse(track)
	findNeighbours(track)
	return nil
}

// findNeighbours gives each unread image the last build of it that comes before in the list.
func findNeighbours(track []*readRelease) {
	last := map[string]*build{}
	for _, r := range track {
		for _, image := range r.unread {
			if last[image] != nil {
				r.neighbours = append(r.neighbours, last[image])
			}
		}
		for image, b := range r.builds {
			last[image] = b
		}
	}
}

func (e *Engine) newBuild(payload *index.Release, image index.Image, held *fact.Contents) (*build, error) {
	system, _ := payload.SystemImage()
	b := &build{Contents: held, image: image.Name, version: payload.Version, stream: release.StreamOf(payload.Version), isSystem: image.Name == system.Name}
	b.host = gocode.Image{RPMs: held.RPMs, IsRedHats: b.stream.Product == "ocp", StandsForAllArches: payload.Arch == "multi"}
	b.host.Platform = platformOf(&fact.RPMList{Release: payload.Version, Packages: held.Packages()})
	if version, isRHEL := strings.CutPrefix(held.OS, "rhel "); isRHEL {
		b.host.Platform.RHEL = rpm.RHELOf(version)
	}
	var source *fact.ModuleList
	if slices.ContainsFunc(held.Programs, func(p fact.Program) bool { return p.Commit == "" }) {
		var err error
		if source, err = e.ix.Modules(image.Repo(), image.Commit); err != nil {
			return nil, err
		}
	}
	for i := range held.Programs {
		b.foreign = append(b.foreign, isForeign(&held.Programs[i], image.Commit, cmp.Or(source, new(fact.ModuleList))))
	}
	return b, nil
}

// isForeign reports whether a program is known to come from elsewhere than its image's commit,
// as the oc in must-gather does.
func isForeign(p *fact.Program, commit string, source *fact.ModuleList) bool {
	switch {
	case commit == "", p.RPM != "", p.Problem != "":
		return true
	case p.Commit != "" && strings.HasPrefix(commit, p.Commit):
		return false
	case len(source.Mains) > 0 && p.Commit == "":
		return !slices.ContainsFunc(source.Mains, func(main fact.MainModule) bool { return main.Path == p.Module })
	}
	return p.Commit != ""
}

// addModulesTo adds the modules of the build's programs to a set. For a program that lists
// none, those are all that its packages could belong to.
func (b *build) addModulesTo(shipped map[string]bool) {
	for _, p := range b.Programs {
		for _, m := range p.Modules {
			shipped[m.Path], shipped[m.ReplacePath] = true, true
		}
		for importPath := range cmp.Or(p.Find(fact.NoModule), new(fact.Module)).Packages() {
			for ; strings.Contains(importPath, "/"); importPath = path.Dir(importPath) {
				shipped[importPath] = true
			}
		}
	}
}

// isRead reports whether an image of a release was read.
func (e *Engine) isRead(image string, release int) bool {
	return e.read[release] != nil && e.read[release].builds[image] != nil
}

// isUnread differs from "not read" for an image that the release is known not to have.
func (e *Engine) isUnread(image string, release int) bool {
	return e.read[release] == nil || slices.Contains(e.read[release].unread, image)
}

// Coverage counts those images of a judged release that were read, and the others, as far as
// keep accepts them. If none was read, it counts no others either.
func (e *Engine) Coverage(release int, keep func(image string) bool) (read, unread int) {
	r := e.read[release]
	if r == nil {
		return 0, 0
	}
	count := func(counter *int, image string) {
		if keep == nil || keep(image) {
			*counter++
		}
	}
	for image := range r.builds {
		count(&read, image)
	}
	for _, image := range r.unread {
		count(&unread, image)
	}
	if read == 0 {
		return 0, 0
	}
	return read, unread
}

// ReadAlike reports whether each image that two releases have was read in both, or in neither.
func (e *Engine) ReadAlike(a, b int, keep func(image string) bool) bool {
	return !slices.ContainsFunc(e.builds, func(read *build) bool {
		isAsked := keep == nil || keep(read.image)
		return isAsked && e.isReadInOne(read.image, a, b)
	})
}

func (e *Engine) isReadInOne(image string, a, b int) bool {
	onlyInA := e.isRead(image, a) && e.isUnread(image, b)
	onlyInB := e.isRead(image, b) && e.isUnread(image, a)
	return onlyInA || onlyInB
}
