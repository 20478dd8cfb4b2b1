package main

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/reldex/reldex/testdata/rig"
	"github.com/reldex/reldex/testdata/sample"
)

// reportsOfEverySize ask for each report with no entry, with one, and with many.
var reportsOfEverySize = []string{
	"changelog 4.1.1 4.1.2 --image console", "changelog 4.1.1 4.1.2", "changelog 4.1.0 4.3.1 --complete",
	"bugs 4.1.1 4.1.2 --image console", "bugs 4.1.1 4.1.2", "bugs 4.1.0 4.3.1",
	"which OCPBUGS-999", "which OCPBUGS-101 --in 4.1.1", "which CVE-2025-2222", "which OCPBUGS-101 OCPBUGS-160 CVE-2025-2222 --in 4.2.2",
	"search unheard", "search netlink", "search leak retry login packets", "search packets --from 4.2.0 --to 4.2.2",
	"missing 4.1.0 4.1.1", "missing 4.2.1 4.2.2", "missing 4.1.2 4.2.0", "missing --backports 4.1 4.3",
	"cves 4.1.0 4.1.0", "cves --open 4.2.0", "cves 4.1.0 4.3.1",
	"plan 4.2.2 4.1.0", "plan 4.1.0 4.1.2", "plan 4.1.0 4.2.2",
	"triage clean.json --in 4.1.1", "triage one.csv --in 4.1.1", "triage DEMO/scan.csv --in 4.1.1",
	"fleet 4.9.9", "fleet 4.1.0", "fleet DEMO/clusters", "fleet DEMO/clusters --fix OCPBUGS-150 --fix CVE-2025-2222",
	"list --versions 4.1.0", "list", "status", "check",
}

func TestEveryReportInEveryFormat(t *testing.T) {
	dir, index := t.TempDir(), t.TempDir()
	s := sample.WriteShipping(dir)
	reldex(t, 0, index, "ingest", "--offline", "--git-dir", s.GitDir, s.ReleaseDir, dir+"/published", "../../testdata/demo/published")
	writeFileAt(t, dir+"/clean.json", `{"SchemaVersion": 2, "ArtifactName": "console", "Results": []}`)
	writeFileAt(t, dir+"/one.csv", "CVE,Image\nCVE-2025-2222,console\n")
	files := strings.NewReplacer("DEMO", "../../testdata/demo", "clean.json", dir+"/clean.json", "one.csv", dir+"/one.csv")

	for _, line := range reportsOfEverySize {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			args := strings.Fields(files.Replace(line))
			code := exitCodeOf(t, command(index, append(args, "-o", "json")...))
			if code == 1 || code == 2 {
				t.Fatalf("exit code %d is no answer", code)
			}
			for _, format := range reportFormats {
				if args[0] == "search" && format == "csv" { // its hits are no table
					continue
				}
				out := reldex(t, code, index, append(args, "-o", format)...)
				isNoBugAsOC := args[0] == "bugs" && format == "json" && strings.Contains(line, "--image")
				if err := checkFormat(format, out); isNoBugAsOC {
					same(t, "what oc prints", out, "")
				} else if err != nil {
					t.Errorf("%s: %v\n%s", format, err, out)
				}
			}
		})
	}
}

func exitCodeOf(t *testing.T, cmd *exec.Cmd) int {
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		rig.Must(t, err)
	}
	return cmd.ProcessState.ExitCode()
}

// checkFormat reports what is wrong with the form of a report.
func checkFormat(format, out string) error {
	for _, slip := range []string{"%!", "<nil>", "0001-01-01"} {
		if strings.Contains(out, slip) {
			return errors.New("it has " + slip)
		}
	}
	switch {
	case format == "csv":
		return checkTables(out)
	case strings.TrimSpace(out) == "":
		return errors.New("it is empty")
	case format == "json":
		return json.NewDecoder(strings.NewReader(out)).Decode(new(json.RawMessage))
	case format == "html":
		return checkNesting(out)
	}
	return nil
}

// checkTables wants every row of a table as wide as its header. An empty line parts two tables.
func checkTables(out string) error {
	for table := range strings.SplitSeq(out, "\n\n") {
		if _, err := csv.NewReader(strings.NewReader(table)).ReadAll(); err != nil {
			return err
		}
	}
	return nil
}

// checkNesting wants every element of a page's body closed, and in order.
func checkNesting(page string) error {
	_, body, _ := strings.Cut(page, "<body>")
	body, _, isClosed := strings.Cut(body, "</body>")
	if !isClosed {
		return errors.New("it has no body")
	}
	for decoder := xml.NewDecoder(strings.NewReader(body)); ; {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
