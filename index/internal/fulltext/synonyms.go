package fulltext

import "strings"

// synonyms has a line for each thing that those who run clusters and those who
// write the code have several everyday words for. It needs no word forms that
// stemming joins, and no initials of a name.
const synonyms = `crash, panic, segfault, crashloop, nil pointer
fail, failure, error, broken, break
hang, stuck, block, deadlock, freeze, wait
slow, latency, delay, performance
timeout, timed out, deadline
oom, out of memory
flap, flake, blip, intermittent
wrong, incorrect, invalid, bad, correct
missing, lack, absent, not found, add
stale, outdated, out of date, old
spam, flood, noisy, verbose, excessive
often, frequent, frequency
large, big, huge, max, maximum
less, fewer
forbidden, denied, unauthorized, permission, rbac
vulnerability, cve, security
upgrade, update, bump
delete, remove, drop, cleanup
disable, turn off
enable, turn on, allow
ignore, skip, respect, honor
restart, reboot
shutdown, shut down, terminate, kill
choose, select, pick
leader, leadership, lease
link, url
dot, period
nic, interface
show, display
dialog, modal, popup
ui, console, frontend
certificate, cert, tls
config, configuration, setting
auth, authentication, login
disconnected, airgapped, offline
master, control plane
hypershift, hosted cluster, hosted control plane, hcp
sno, single node
lb, load balancer
router, ingress, haproxy
vsphere, vmware, vcenter
kubernetes, kube, k8s
namespace, project, ns
volume, pv, pvc, disk
resolve, resolution, lookup
translation, i18n, localization
repository, repo
environment, env
architecture, arch
database, db
directory, dir, folder
sa, service account
ds, daemon set
bc, build config
dc, deployment config
kas, kube apiserver`

// synonymsOf maps the stem of each entry, written as one word, to its line.
var synonymsOf = func() map[string][]string {
	stems, table := stemmer{}, map[string][]string{}
	for line := range strings.SplitSeq(synonyms, "\n") {
		entries := strings.Split(line, ", ")
		for _, entry := range entries {
			key := stems.stem(strings.ReplaceAll(entry, " ", ""))
			table[key] = append(table[key], entries...)
		}
	}
	return table
}()

// addSynonyms adds the other names of each run of up to three pieces.
func (q *Query) addSynonyms(all []piece, wordsOf func(first, last int) uint64) {
	for first := range all {
		for last := first; last < min(first+3, len(all)); last++ {
			own := q.stems.stem(joined(all[first : last+1]))
			for _, entry := range synonymsOf[own] {
				if whole := q.stems.stem(strings.ReplaceAll(entry, " ", "")); whole != own {
					q.add(term{[]string{whole}, wordsOf(first, last), synonymWeight, true})
					q.add(term{q.stems.each(entry), wordsOf(first, last), synonymWeight, true})
				}
			}
		}
	}
}
