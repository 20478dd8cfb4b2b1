//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const fleetSize = 200

// fleet times a directory of ClusterVersions on 20 releases, against "index". Each has been through three earlier releases.
func (b *bench) fleet() {
	dir := filepath.Join(b.work, "clusters")
	check(os.MkdirAll(dir, 0o755))
	for i := range fleetSize {
		minor, patch := 15+i%5, []int{12, 20, 25, 30}[i/5%4]
		var text strings.Builder
		fmt.Fprintf(&text, "apiVersion: config.openshift.io/v1\nkind: ClusterVersion\nspec: {clusterID: cluster-%d, channel: stable-4.%d}\nstatus:\n  history:\n", i, minor)
		for age, version := range [][2]int{{minor, patch}, {minor, 5 + i%3}, {minor - 1, 33 + i%7}, {minor - 1, 3 + i%4}} {
			fmt.Fprintf(&text, "  - {version: 4.%d.%d, state: Completed, startedTime: '2025-0%d-01T08:00:00Z', completionTime: '2025-0%[3]d-01T09:00:00Z'}\n", version[0], version[1], 9-age)
		}
		check(os.WriteFile(filepath.Join(dir, fmt.Sprint("cluster-", i, ".yaml")), []byte(text.String()), 0o644))
	}
	b.timeFleet(0, dir)
	b.timeFleet(4, dir, "--fix", "CVE-2024-45338")
}

func (b *bench) timeFleet(exitCode int, dir string, flags ...string) {
	var last cost
	took := median(3, func() time.Duration {
		last = runExpecting(exitCode, b.on("index", append([]string{"fleet", dir}, flags...)...)...)
		return last.time
	})
	b.row(fmt.Sprintf("fleet of %d clusters on 20 releases %s", fleetSize, strings.Join(flags, " ")), short(took), short(last.processor)+" of processor time", megabytes(last.memory))
}
