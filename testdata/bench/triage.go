//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/query"
)

const (
	scanned     = "4.17.20"
	triageScale = 50_000
)

// triage times a report of a whole cluster, as Trivy writes it, against "index".
func (b *bench) triage() {
	report := filepath.Join(b.work, "trivy.json")
	findings := b.writeTrivy(report)
	for _, format := range []string{"text", "json"} {
		var peak int64
		took := median(3, func() time.Duration {
			c := runExpecting(4, b.on("index", "triage", report, "-o", format)...)
			peak = max(peak, c.memory)
			return c.time
		})
		b.row(fmt.Sprintf("triage of %d findings in %s, as %s", findings, megabytes(sizeOf(report)), format), short(took), megabytes(peak))
	}
}

type trivyFinding struct {
	VulnerabilityID, PkgName, InstalledVersion, Severity, Description string
}

type trivyResult struct {
	Target, Class, Type string
	Vulnerabilities     []trivyFinding
}

type trivyResource struct {
	Name    string
	Results []trivyResult
}

// writeTrivy gives each image all that is open in it, the last vulnerabilities of Go itself, and
// some of RPMs that the index has never heard of. It deploys the images until there are enough findings.
func (b *bench) writeTrivy(path string) (findings int) {
	const ofGo, ofRPMs = 40, 150
	finding := func(id, name, version string) trivyFinding {
		return trivyFinding{id, name, version, "HIGH", strings.Repeat("A description. ", 100)}
	}
	open := answer[query.CVEList](b.on("index", "cves", scanned, "--open", "-o", "json"))
	byImage := map[string][]trivyFinding{}
	var toolchain, rpms []trivyFinding
	for _, cve := range append(open.Open, open.Unknown...) {
		for _, c := range cve.Components {
			if c.Package == "stdlib" {
				toolchain = append(toolchain, finding(cve.ID, c.Package, "v1.22.5"))
			} else {
				byImage[c.Image] = append(byImage[c.Image], finding(cve.ID, c.Package, c.Version))
			}
		}
	}
	for i := range ofRPMs {
		rpms = append(rpms, finding(fmt.Sprint("CVE-2023-", 90000+i), fmt.Sprint("lib", i%40), "1.2-3.el9"))
	}
	type tag struct {
		Name string
		From struct{ Name string }
	}
	payload := answer[struct {
		References struct{ Spec struct{ Tags []tag } }
	}](b.on("index", "info", scanned, "-o", "json"))
	// The report is written piece by piece, for a child's peak memory starts from its parent's.
	file := must(os.Create(path))
	before := `{"ClusterName": "cluster", "Resources": [`
	for pod, tags := 0, payload.References.Spec.Tags; findings < triageScale; pod++ {
		image := tags[pod%len(tags)]
		programs := slices.Concat(byImage[image.Name], toolchain[len(toolchain)-ofGo:])
		resource := trivyResource{fmt.Sprint("pod-", pod), []trivyResult{
			{image.From.Name + " (redhat 9.4)", "os-pkgs", "redhat", rpms}, {"usr/bin/program", "lang-pkgs", "", programs},
		}}
		must(fmt.Fprintf(file, "%s%s", before, must(json.MarshalIndent(resource, "", "  "))))
		before, findings = ",\n", findings+len(rpms)+len(programs)
	}
	must(file.WriteString("]}\n"))
	check(file.Close())
	return findings
}

// answer returns what a command prints as JSON, whatever its exit code.
func answer[T any](args []string) (value T) {
	out, err := exec.Command(args[0], args[1:]...).Output()
	if !errors.As(err, new(*exec.ExitError)) {
		check(err)
	}
	check(json.Unmarshal(out, &value))
	return value
}
