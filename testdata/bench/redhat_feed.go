//go:build unix

package main

import (
	"archive/tar"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/reldex/reldex/testdata/rig"
)

// The invented feed has as many files as Red Hat has on OpenShift and RHEL: 15,000.
const (
	kernelFlaws   = 6000
	packageFlaws  = 7000
	imageFlaws    = 500
	feedErrata    = 1500
	nodesFindings = 4920
)

// largeFeed adds a feed of the real size to "index", and times the questions that read much of it.
func (b *bench) largeFeed() {
	archive, report := filepath.Join(b.work, "feed.tar.zst"), filepath.Join(b.work, "node.csv")
	writeFeed(archive)
	writeNodeReport(report)
	check(os.RemoveAll(filepath.Join(b.work, "feed")))
	check(os.CopyFS(filepath.Join(b.work, "feed"), os.DirFS(filepath.Join(b.work, "index"))))
	run(b.on("feed", "ingest", "--offline", archive, filepath.Join(b.unpacked, "rpms"))...)
	for _, question := range []struct {
		args     string
		exitCode int
	}{
		{"plan 4.16.20 4.18", 0},
		{"cves --open " + scanned, 0},
		{"triage --in " + scanned + " " + report, 4},
	} {
		c := runExpecting(question.exitCode, b.on("feed", strings.Fields(question.args)...)...)
		b.row(strings.Fields(question.args)[0]+", with 15,000 of Red Hat's files", short(c.time), short(c.processor), megabytes(c.memory))
	}
}

func feedCVE(n int) string { return fmt.Sprint("CVE-2025-", 100_000+n) }

// writeNodeReport writes a scanner's findings on one node, each of another flaw of the kernel.
func writeNodeReport(path string) {
	rows := []string{"CVE,Image,Package"}
	for n := range nodesFindings {
		rows = append(rows, feedCVE(n)+",rhel-coreos,kernel-core")
	}
	check(os.WriteFile(path, []byte(strings.Join(rows, "\n")), 0o644))
}

func writeFeed(path string) {
	f := must(os.Create(path))
	compressor := must(zstd.NewWriter(f, zstd.WithEncoderLevel(zstd.SpeedFastest)))
	archive, random := tar.NewWriter(compressor), rand.New(rand.NewPCG(1, 1))
	for n := range kernelFlaws + packageFlaws + imageFlaws + feedErrata {
		file := rig.CSAF{ID: feedCVE(n)}
		switch {
		case n < kernelFlaws:
			file.Rows = kernelRows(random)
		case n < kernelFlaws+packageFlaws:
			file.Rows = packageRows(random)
		case n < kernelFlaws+packageFlaws+imageFlaws:
			file.Rows = imageRows(random)
		default:
			file.ID, file.Rows = fmt.Sprint("RHSA-2025:", n), []rig.CSAFRow{kernelFix(random, 4, true)}
			file.Rows[0].CVE = feedCVE(random.IntN(kernelFlaws))
		}
		text := file.JSON()
		check(archive.WriteHeader(&tar.Header{Name: file.Path(), Size: int64(len(text)), Mode: 0o644}))
		must(archive.Write(text))
	}
	check(archive.Close())
	check(compressor.Close())
	check(f.Close())
}

// kernelPURLs returns the kernel's source and sixty RPMs. The version starts with "@", or is empty.
func kernelPURLs(version string) []string {
	purls := []string{"pkg:rpm/redhat/kernel" + version + "?arch=src"}
	for _, flavour := range []string{"", "-debug", "-rt", "-rt-debug", "-64k", "-zfcpdump"} {
		for _, part := range []string{"", "-core", "-modules", "-modules-core", "-modules-extra", "-devel", "-devel-matched", "-uki-virt", "-kvm", "-tools"} {
			purls = append(purls, "pkg:rpm/redhat/kernel"+flavour+part+version)
		}
	}
	return purls
}

func kernelFix(random *rand.Rand, minor int, withBinaries bool) rig.CSAFRow {
	update := 10 + random.IntN(110)
	purls := kernelPURLs(fmt.Sprintf("@5.14.0-%d.%d.1.el9_%d", map[int]int{0: 70, 2: 284, 4: 427, 6: 570}[minor], update, minor))
	if !withBinaries {
		purls = purls[:1]
	}
	return rig.CSAFRow{
		Status: "fixed", Product: rig.EUS(fmt.Sprint("9.", minor)), PURLs: purls,
		Erratum: fmt.Sprintf("RHSA-2024:%d%03d", 10+minor, update), Issued: time.Date(2024, time.May, 7*update, 0, 0, 0, 0, time.UTC),
	}
}

// kernelRows is a flaw that is fixed in four minors, or one that lists each RPM as unfixed.
func kernelRows(random *rand.Rand) (rows []rig.CSAFRow) {
	if random.IntN(2) == 0 {
		for minor := 0; minor <= 6; minor += 2 {
			rows = append(rows, kernelFix(random, minor, false))
		}
		return rows
	}
	for _, major := range []string{"8", "9"} {
		rows = append(rows, rig.CSAFRow{Status: unfixedStatus(random), Product: rig.RHEL(major), PURLs: kernelPURLs("")})
	}
	return rows
}

func unfixedStatus(random *rand.Rand) string {
	return []string{"known_affected", "known_not_affected"}[random.IntN(2)]
}

// packageRows is a flaw of another package, which is a node's one time in four.
func packageRows(random *rand.Rand) []rig.CSAFRow {
	name := fmt.Sprint("package", random.IntN(800))
	if onNodes := strings.Fields("curl expat glib2 glibc gnutls libxml2 openssh openssl podman rsync sudo systemd"); random.IntN(4) == 0 {
		name = onNodes[random.IntN(len(onNodes))]
	}
	version := fmt.Sprintf("%d.1-%d.el9_4", random.IntN(4), random.IntN(30))
	return []rig.CSAFRow{
		{Status: "fixed", Product: rig.EUS("9.4"), Erratum: "RHSA-2024:9000", PURLs: rig.RPMs(version, name, name, name+"-libs")},
		{Status: unfixedStatus(random), Product: rig.RHEL("8"), PURLs: rig.RPMs("", name)},
	}
}

func imageRows(random *rand.Rand) (rows []rig.CSAFRow) {
	for _, name := range strings.Fields("cli console etcd prometheus thanos oauth-proxy coredns telemeter") {
		rows = append(rows, rig.CSAFRow{Status: unfixedStatus(random), Product: rig.OpenShift("4"), PURLs: []string{rig.ImagePURL("ose-"+name+"-rhel9", "", "")}})
	}
	return rows
}
