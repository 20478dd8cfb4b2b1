package fact

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/release"
)

// ErrPartialList reports a list of RPMs that was not taken, as the index has a fuller one.
var ErrPartialList = errors.New("the index keeps the fuller list that it has")

// essentialRPMs are in the operating system of every release. They are spread over the
// alphabet, so that a list which has lost either end lacks some.
var essentialRPMs = []string{"NetworkManager", "bash", "coreutils", "glibc", "kernel", "openssl-libs", "podman", "rpm", "systemd", "util-linux", "xz"}

// maxSelection is the length of a list that is taken for a choice of packages, such as the
// output of `rpm -q kernel cri-o`. It makes no claim to be a whole operating system.
const maxSelection = 19

// lacking returns those of some packages that the list does not have.
func (l *RPMList) lacking(names []string) (lacked []string) {
	has := map[string]bool{"gpg-pubkey": true} // no package, but a key that only rpm lists
	for _, p := range l.Packages {
		has[p.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return has[name] })
}

func (l *RPMList) names() (names []string) {
	for _, p := range l.Packages {
		names = append(names, p.Name)
	}
	return names
}

func (l *RPMList) looksWhole() bool { return l.Image != "" || len(l.lacking(essentialRPMs)) == 0 }

// Lacks returns the essential packages whose absence shows that the list is cut short, if it is.
func (l *RPMList) Lacks() []string {
	if l.Image != "" || len(l.Packages) <= maxSelection {
		return nil
	}
	return l.lacking(essentialRPMs)
}

// authority ranks the sources of a list: the image itself, oc's output, and rpm's.
func (l *RPMList) authority() int {
	switch {
	case l.Image != "":
		return 2
	case l.HasEpochs:
		return 1
	}
	return 0
}

// preferRPMList puts a whole list first, and of two others the longer. Then the better source wins.
func preferRPMList(a, b *RPMList) int {
	fullness := compareBools(a.looksWhole(), b.looksWhole())
	if !a.looksWhole() && !b.looksWhole() {
		fullness = cmp.Compare(len(a.Packages), len(b.Packages))
	}
	return cmp.Or(fullness, cmp.Compare(a.authority(), b.authority()), cmp.Compare(a.revision, b.revision))
}

// AddRPMList stages a list, unless the one that is held for its release and architecture is
// from a better source. From a source as good, the later reading is the correction. A part
// of the list that is held corrects nothing, and gives [ErrPartialList].
func (w *Writer) AddRPMList(list RPMList) (release.Outcome, error) {
	list.Packages = slices.SortedFunc(slices.Values(list.Packages), func(a, b RPM) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Version, b.Version))
	})
	// oc's output states no architecture, so it competes with rpm's for amd64.
	if rival, hasRival := map[string]string{"": "amd64", "amd64": ""}[list.Arch]; hasRival {
		held, err := rpmLists.Staged(w.stage, factset.Key{Owner: list.Release, Name: rival})
		if err = cmp.Or(err, list.refuseIfPartOf(held)); err != nil {
			return release.Known, err
		}
		if held != nil && len(held.Lacks()) > 0 && list.looksWhole() {
			inItsPlace := list
			inItsPlace.Arch = rival
			if _, err := rpmLists.Add(w.stage, inItsPlace); err != nil {
				return release.Known, err
			}
		}
	}
	held, err := rpmLists.Staged(w.stage, rpmLists.Key(&list))
	if err = cmp.Or(err, list.refuseIfPartOf(held)); err != nil {
		return release.Known, err
	}
	outcome := release.Added
	if held != nil && held.authority() == list.authority() {
		list.revision = held.revision
		if !slices.Equal(held.Packages, list.Packages) {
			list.revision, outcome = held.revision+1, release.Completed
		}
	}
	changed, err := rpmLists.Add(w.stage, list)
	if changed == 0 {
		return release.Known, err
	}
	return outcome, err
}

// refuseIfPartOf returns an error if a list is the held one with some packages left out. A whole
// list from a better source is taken all the same: a node may have more packages than its release.
func (l *RPMList) refuseIfPartOf(held *RPMList) error {
	if held == nil || l.Image != "" {
		return nil
	}
	lacked, added := l.lacking(held.names()), held.lacking(l.names())
	isBetter := l.looksWhole() && l.authority() > held.authority()
	if isBetter || len(lacked) == 0 || len(added) > 0 {
		return nil
	}
	return fmt.Errorf("it lacks %d of the packages of %s, such as %s, so %w", len(lacked), l.Release, lacked[0], ErrPartialList)
}

// PartialRPMLists returns the lists that are cut short: see [RPMList.Lacks].
func (r *Reader) PartialRPMLists() (partial RPMLists, err error) {
	heads, err := r.AllRPMLists(essentialRPMs...)
	for _, head := range heads {
		if head.looksWhole() {
			continue
		}
		list, err := rpmLists.Get(r.sets, rpmLists.Key(&head))
		if err != nil {
			return nil, err
		}
		if list != nil && len(list.Lacks()) > 0 {
			partial = append(partial, *list)
		}
	}
	return partial, err
}
