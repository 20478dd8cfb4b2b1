//go:build unix

package main

import (
	"archive/zip"
	"bytes"
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reldex/reldex/query"
)

// againstOracles triages some programs, and counts how other tools agree. None of them uses the network.
func (b *bench) againstOracles(dir string) {
	advisories, database := b.source+"/advisories/vulndb.zip", filepath.Join(b.work, "vulndb")
	run(b.on("advisories", "ingest", "--offline", advisories)...)
	archive := must(zip.OpenReader(advisories))
	defer archive.Close()
	check(os.CopyFS(database, must(fs.Sub(archive, "ID"))))
	check(os.Setenv("SYFT_CHECK_FOR_APP_UPDATE", "false"))

	counts := map[string]int{}
	b.row("PROGRAM", "GO", "MODULES", "THE GO COMMAND", "SYFT", "GOVULNCHECK")
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*"))) {
		ours := answer[query.TriagedProgram](b.on("advisories", "triage", path, "-o", "json"))
		p := ours.Program
		b.row(filepath.Base(path), p.GoVersion, fmt.Sprint(len(p.Modules)), byGoCommand(p), bySyft(p), byGovulncheck(ours, database, counts))
	}
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		fmt.Printf("%5d  %s\n", counts[kind], kind)
	}
}

const cannotRead = "cannot read it"

func agrees(same bool) string {
	if same {
		return "agrees"
	}
	return "DIFFERS"
}

// shippedVersions has each module at the version that is built. A fork counts under its own path.
func shippedVersions(p query.Program) map[string]bool {
	all := map[string]bool{}
	for _, m := range p.Modules {
		switch fork, isReplaced := strings.CutPrefix(m.Version, "=> "); {
		case !isReplaced && m.Version != "": // a module of the same workspace has none
			all[m.Path+" "+m.Version] = true
		case isReplaced && strings.Contains(fork, " "): // or else it is a directory
			all[fork] = true
		}
	}
	return all
}

// byGoCommand goes through the package that `go version -m` prints from.
func byGoCommand(p query.Program) string {
	info, err := buildinfo.ReadFile(p.Path)
	if err != nil {
		return cannotRead
	}
	theirs := map[string]bool{}
	for _, m := range info.Deps {
		if m.Replace != nil {
			m = m.Replace
		}
		if strings.HasPrefix(m.Version, "v") {
			theirs[m.Path+" "+m.Version] = true
		}
	}
	return agrees(info.GoVersion == p.GoVersion && len(info.Deps) == len(p.Modules) && maps.Equal(theirs, shippedVersions(p)))
}

func bySyft(p query.Program) string {
	type artifact struct{ Name, Version string }
	found := answer[struct{ Artifacts []artifact }]([]string{
		"syft", "scan", "--quiet", "file:" + p.Path, "--output", "json", "--override-default-catalogers", "go-module-binary-cataloger", "--select-catalogers", "-file",
	})
	theirs := map[string]bool{}
	for _, a := range found.Artifacts {
		if a.Name != p.Module && strings.HasPrefix(a.Version, "v") {
			theirs[a.Name+" "+a.Version] = true
		}
	}
	if len(found.Artifacts) == 0 {
		return cannotRead
	}
	return agrees(maps.Equal(theirs, shippedVersions(p)))
}

// byGovulncheck counts each pair of verdicts on an advisory's module, but for those that both pass over.
func byGovulncheck(ours query.TriagedProgram, database string, counts map[string]int) string {
	out, err := exec.Command("govulncheck", "-db", "file://"+database, "-mode=binary", "-format", "json", ours.Program.Path).Output()
	if err != nil {
		return cannotRead
	}
	type key struct{ advisory, module string }
	const silent, inRange, linked = "silent", "in range", "linked"
	theirs := map[key]string{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var message struct {
			Finding struct {
				OSV   string
				Trace []struct{ Module, Package string }
			}
		}
		check(decoder.Decode(&message))
		if f := message.Finding; f.OSV != "" && f.Trace[0].Package != "" {
			theirs[key{f.OSV, f.Trace[0].Module}] = linked
		} else if f.OSV != "" && theirs[key{f.OSV, f.Trace[0].Module}] == "" {
			theirs[key{f.OSV, f.Trace[0].Module}] = inRange
		}
	}
	claims := map[key]query.Claim{}
	for _, f := range ours.Findings {
		for _, c := range append(f.Others, f.Claim) {
			claims[key{c.Advisory, c.Package}] = c
			if theirs[key{c.Advisory, c.Package}] == "" && !c.Status.Clear() {
				theirs[key{c.Advisory, c.Package}] = silent
			}
		}
	}
	// Where govulncheck finds no symbols, it takes every package of a module for linked.
	symbols := "govulncheck found no symbols"
	if bytes.Contains(must(exec.Command("govulncheck", "-mode=extract", ours.Program.Path).Output()), []byte(`"pkgSymbols"`)) {
		symbols = "govulncheck found symbols"
	}
	for k, verdict := range theirs {
		reason, _, _ := strings.Cut(claims[k].Reason, " by ")
		counts[fmt.Sprintf("govulncheck: %s; reldex: %s (%s); %s", verdict, claims[k].Status, reason, symbols)]++
	}
	return fmt.Sprint(len(theirs), " compared")
}
