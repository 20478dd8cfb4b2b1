package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/ingest/internal/feed"
	"github.com/reldex/reldex/ingest/internal/rpms"
)

func rpmLists() *format {
	return &format{kind: "RPM lists", newReader: func(r *run) formatReader { return &rpmListReader{run: r} }}
}

type rpmListReader struct {
	*run
	counts factCounts
}

func (r *rpmListReader) wants(f *feed.File) bool { return rpms.Recognises(f.Head) }

func (r *rpmListReader) read(f *feed.File) error {
	text, err := f.ReadAll(rpms.MaxTextMiB)
	if err != nil {
		return err
	}
	list, err := rpms.ParseText(text)
	if err != nil {
		return err
	}
	version, arch, err := r.ownerOf(f)
	if err != nil {
		return err
	}
	list.Release, list.Arch = version, cmp.Or(list.Arch, arch, r.arch)
	r.counts.read++
	r.counts.changed += r.stageRPMs(f.Name, list)
	return nil
}

func (r *rpmListReader) finish(origin) (factCounts, error) { return r.counts, nil }

const preRelease = `-(?:[efr]c|okd-scos|okd-scos\.ec)\.\d+|-0\.[a-z0-9-]+?-\d{4}-\d\d-\d\d-\d{6}|-assembly\.[a-z0-9]+`

var versionInName = regexp.MustCompile(`(?:^|[^\d.]|\D\.)([4-9]\.\d{1,2}\.\d{1,3}(?:` + preRelease + `)?(?:-(?:x86_64|aarch64|s390x|ppc64le))?)\d*`)

// ownerOf returns the release that a list is of: the one that the options name, or
// else the only one in the file's name, or else in its directory's.
func (r *rpmListReader) ownerOf(f *feed.File) (version, arch string, err error) {
	if r.For != "" {
		if r.forTaken.Swap(true) {
			return "", "", errors.New("it is a second list of RPMs, and --for can name the release of only one")
		}
		version, arch, _ = release.ParseTag(r.For) // newNetwork has checked it
		return version, arch, nil
	}
	name := filepath.ToSlash(f.Name)
	tags := tagsIn(path.Base(name))
	if len(tags) == 0 {
		tags = tagsIn(path.Base(path.Dir(name)))
	}
	switch len(tags) {
	case 0:
		return "", "", errors.New("it is a list of RPMs that names no release: give one with --for RELEASE, or put its version in the file's name")
	case 1:
		version, arch, _ = release.ParseTag(tags[0])
		return version, arch, nil
	}
	return "", "", fmt.Errorf("it is a list of RPMs whose name has the versions %s: choose one with --for RELEASE", strings.Join(tags, " and "))
}

func tagsIn(name string) (tags []string) {
	for _, match := range versionInName.FindAllStringSubmatch(strings.ToLower(name), -1) {
		_, _, isTag := release.ParseTag(match[1])
		if isTag && strings.HasSuffix(match[0], match[1]) && !slices.Contains(tags, match[1]) {
			tags = append(tags, match[1])
		}
	}
	return tags
}

// stageRPMs stages a list, and counts it if it changed the index.
func (r *run) stageRPMs(source string, list fact.RPMList) (changed int) {
	outcome, err := r.w.AddRPMList(list)
	switch {
	case errors.Is(err, fact.ErrPartialList):
		r.failFile(source, err)
	case err != nil:
		r.abort(err)
	case len(list.Lacks()) > 0:
		r.failFile(source, fmt.Errorf("it is a partial list of RPMs: it lacks %s", strings.Join(list.Lacks(), ", ")))
		if outcome != release.Known {
			return 1
		}
	case outcome == release.Completed:
		r.warn(fmt.Sprintf("%s replaces another list of RPMs that the index had for %s.", source, list.Release))
		return 1
	case outcome == release.Added:
		return 1
	}
	return 0
}
