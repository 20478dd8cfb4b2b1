package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/contents"
	"github.com/reldex/reldex/query/internal/naming"
)

// ImageContents is the answer of [ContentsOf].
type ImageContents struct {
	Release Release `json:"release"`
	Image   string  `json:"image"`
	Digest  string  `json:"digest,omitempty"`
	// Read is false if the image was never read. There is then a gap, and nothing below is known.
	Read bool   `json:"read"`
	Arch string `json:"arch,omitempty"`  // of the image that was chosen, if the digest is a manifest list's
	Name string `json:"label,omitempty"` // Red Hat's for the image
	OS   string `json:"os,omitempty"`

	Programs   []Program           `json:"programs"`
	RPMs       []fact.InstalledRPM `json:"rpms"`
	RPMProblem string              `json:"rpmProblem,omitempty"`
	Gaps       []Gap               `json:"gaps,omitempty"`
}

// Program is a Go executable. See [index.Program] for its fields.
type Program struct {
	Path       string   `json:"path"`
	OtherPaths []string `json:"otherPaths,omitempty"`
	Problem    string   `json:"problem,omitempty"`
	GoVersion  string   `json:"goVersion,omitempty"`
	Platform   string   `json:"platform,omitempty"`
	Package    string   `json:"package,omitempty"`
	Module     string   `json:"module,omitempty"`
	Version    string   `json:"version,omitempty"`
	Commit     string   `json:"commit,omitempty"`
	RPM        string   `json:"rpm,omitempty"`
	Modules    []Module `json:"modules,omitempty"`
}

func contentsRemedy(version string) string {
	return "read its images where they can be reached (ingest or backfill it with --contents=" + version + "), or import a bundle that has them"
}

// ContentsOf lists the Go programs and the RPMs in one image of a release.
func ContentsOf(ix *index.Index, release, image, arch string) (*ImageContents, error) {
	position, err := Find(ix, release, arch)
	if err != nil {
		return nil, err
	}
	payload, err := ix.Release(position)
	if err != nil {
		return nil, err
	}
	component, err := oneImage(payload, image)
	if err != nil {
		return nil, err
	}
	held, err := ix.Contents().Of(component.Digest(), payload.Arch)
	if err != nil {
		return nil, err
	}
	answer := &ImageContents{Release: Describe(ix, position), Image: component.Name, Digest: component.Digest(), Programs: []Program{}, RPMs: []fact.InstalledRPM{}}
	if held == nil {
		answer.Gaps = []Gap{{
			Images: []string{component.Name}, Releases: []string{payload.Version},
			Cause: "the image " + component.Name + " has not been read", Remedy: contentsRemedy(payload.Version),
		}}
		return answer, nil
	}
	answer.Read, answer.Arch, answer.Name, answer.OS = true, held.Arch, held.Name, held.OS
	answer.RPMs, answer.RPMProblem = append(answer.RPMs, held.RPMs...), held.RPMProblem
	for i := range held.Programs {
		answer.Programs = append(answer.Programs, programOf(&held.Programs[i]))
	}
	return answer, nil
}

// oneImage finds one image of a release by its name, a pattern, its digest or its pull spec.
func oneImage(payload *index.Release, image string) (index.Image, error) {
	var names []string
	digest := index.Image{PullSpec: strings.TrimSpace(image)}.Digest()
	for _, component := range payload.Images {
		if digest != "" && component.Digest() == digest {
			return component, nil
		}
		names = append(names, component.Name)
	}
	fits, err := naming.MatchImages([]string{image}, names)
	if err != nil {
		return index.Image{}, err
	}
	chosen := slices.DeleteFunc(slices.Clone(payload.Images), func(component index.Image) bool { return !fits(component.Name) })
	if len(chosen) > 1 {
		return index.Image{}, fmt.Errorf("the image %q is %w: it fits %s, %s and perhaps others", image, ErrAmbiguous, chosen[0].Name, chosen[1].Name)
	}
	return chosen[0], nil
}

func programOf(p *fact.Program) Program {
	program := Program{
		Path: p.Path, OtherPaths: p.OtherPaths, Problem: p.Problem, GoVersion: p.GoVersion, Platform: p.Platform,
		Package: p.Package, Module: p.Module, Version: p.Version, Commit: p.Commit, RPM: p.RPM,
	}
	for _, m := range p.Dependencies() {
		version := m.ShippedVersion()
		if version == "" && m.ReplacePath != "" {
			version = strings.TrimSpace("=> " + m.ReplacePath + " " + m.ReplaceVersion)
		}
		program.Modules = append(program.Modules, Module{Path: m.Path, Version: version})
	}
	return program
}

// ContentChange is one difference in what images hold: its Kind, its Name, its versions From and To,
// and the Images that have it. Where a release lacks the thing, that side is empty.
type ContentChange = contents.Change

// ContentRPM is the kind of a [ContentChange] of an RPM. The others are "go" and "program".
const ContentRPM = contents.RPM

// ContentsDiff is the answer of [CompareContents].
type ContentsDiff struct {
	From    Release         `json:"from"`
	To      Release         `json:"to"`
	Image   string          `json:"image"`
	Changes []ContentChange `json:"changes"`
	Gaps    []Gap           `json:"gaps,omitempty"`
}

// CompareContents says how one image differs between two releases in its Go and its RPMs.
func CompareContents(ix *index.Index, from, to, image, arch string) (*ContentsDiff, error) {
	before, err := ContentsOf(ix, from, image, arch)
	if err != nil {
		return nil, err
	}
	after, err := ContentsOf(ix, to, before.Image, arch)
	if err != nil {
		return nil, err
	}
	diff := &ContentsDiff{From: before.Release, To: after.Release, Image: after.Image, Changes: []ContentChange{}, Gaps: slices.Concat(before.Gaps, after.Gaps)}
	if len(diff.Gaps) > 0 {
		return diff, nil
	}
	reader := ix.Contents()
	was, wasErr := reader.Of(before.Digest, before.Release.Arch)
	is, isErr := reader.Of(after.Digest, after.Release.Arch)
	if err := cmp.Or(wasErr, isErr); err != nil {
		return nil, err
	}
	diff.Changes = append(diff.Changes, contents.Diff(after.Image, "", was, is)...)
	return diff, nil
}

// addContents lists how the images of a complete log differ inside. An image that was read
// in only one of the releases is not compared.
func (b *logBuilder) addContents() error {
	reader := b.ix.Contents()
	before, beforeErr := reader.In(b.from)
	after, afterErr := reader.In(b.to)
	if err := cmp.Or(beforeErr, afterErr); err != nil || len(before)+len(after) == 0 {
		return err
	}
	earlier := map[string]index.Image{}
	for _, image := range b.from.Images {
		earlier[image.Name] = image
	}
	system, _ := b.to.SystemImage()
	var changes []ContentChange
	notCompared := 0
	for _, image := range b.to.Images {
		old, isInBoth := earlier[image.Name]
		was, is := before[image.Name], after[image.Name]
		isLeftOut := b.keep != nil && !b.keep(image.Name)
		switch {
		case !isInBoth, isLeftOut, old.Digest() == image.Digest():
		case was == nil || is == nil:
			notCompared++
		default:
			for _, change := range contents.Diff(image.Name, image.Commit, was, is) {
				if isInPackages := image.Name == system.Name && change.Kind == ContentRPM; !isInPackages {
					changes = append(changes, change)
				}
			}
		}
	}
	b.Contents = contents.Merge(changes)
	if notCompared > 0 {
		b.note(fmt.Sprintf("Of the images that changed, %d are not compared inside, as they were not read in both releases (see --contents).", notCompared))
	}
	return nil
}
