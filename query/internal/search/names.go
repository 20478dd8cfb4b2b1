package search

import (
	"cmp"
	"slices"
	"strings"
)

// minShare is how much of a name the words must have.
const minShare = 0.3

// purposes has the words that people use for what a package of the operating system does. Its name seldom has them.
var purposes = map[string][]string{
	"chrony":                  {"ntp", "clock"},
	"conmon":                  {"crio", "exec"},
	"container-selinux":       {"avc"},
	"cri-o":                   {"sandbox", "pull", "runtime"},
	"crun":                    {"runtime", "cgroup", "seccomp"},
	"device-mapper-multipath": {"multipath", "san"},
	"dracut":                  {"boot", "initramfs"},
	"grub2-common":            {"boot", "grub"},
	"iscsi-initiator-utils":   {"iscsi"},
	"kernel":                  {"panic", "driver", "boot", "nfs", "cephfs", "xfs", "iowait", "cgroup", "nic"},
	"libreswan":               {"ipsec"},
	"linux-firmware":          {"microcode"},
	"NetworkManager":          {"bond", "vlan", "dhcp", "nic"},
	"openssl":                 {"tls", "fips"},
	"openvswitch":             {"ovs", "ovn", "openflow"},
	"rpm-ostree":              {"ostree"},
	"runc":                    {"runtime", "cgroup", "seccomp"},
	"selinux-policy":          {"avc"},
}

// fitting returns the few of some things whose names fit the words, best first: packages, modules or feature gates.
func fitting[T any](s *Search, things []T, nameOf func(T) string) (best []T) {
	const purposeShare, most = 0.5, 6
	var names []string
	for _, thing := range things {
		names = append(names, plainName(nameOf(thing)))
	}
	shares := s.words.Shares(names)
	var places []int
	for i, name := range names {
		if uses := purposes[name]; uses != nil {
			shares[i] = max(shares[i], purposeShare*slices.Max(s.words.Shares(uses)))
		}
		if shares[i] >= minShare {
			places = append(places, i)
		}
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(shares[b], shares[a]) })
	for _, place := range places[:min(len(places), most)] {
		best = append(best, things[place])
	}
	return best
}

// plainName drops what nobody types: the host of github.com/miekg/dns, and the version of openvswitch3.3.
func plainName(name string) string {
	return strings.TrimRight(name[strings.Index(name, "/")+1:], "0123456789.")
}
