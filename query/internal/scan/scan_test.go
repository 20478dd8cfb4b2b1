package scan

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"
)

// Each report in the archive is followed by its findings, in a file named "want".
// DIGEST1 and DIGEST2 stand for digests.
func reports(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/reports.txtar")
	if err != nil || len(archive.Files) == 0 {
		t.Fatal("no reports: ", err)
	}
	return archive.Files
}

var one, two = "sha256:" + strings.Repeat("1", 64), "sha256:" + strings.Repeat("2", 64)

func describe(text string) string {
	r, err := Read(strings.NewReader(strings.NewReplacer("DIGEST1", one, "DIGEST2", two).Replace(text)), 1<<20)
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), ". ")
		return "error: " + cause + "\n"
	}
	var b strings.Builder
	for _, f := range r.Findings {
		image := f.Image.Name
		if len(f.Image.Digests) > 0 && !strings.HasSuffix(image, f.Image.Digests[0]) {
			image += " lacks its digest"
		}
		fix := ""
		if f.FixedVersion != "" {
			fix = "→ " + f.FixedVersion
		}
		fmt.Fprintln(&b, strings.Join(strings.Fields(fmt.Sprintln(f.ID, f.Severity, f.Kind, f.Package, f.Version, fix, image, f.Workload)), " "))
	}
	for _, remark := range append(r.PassedOver, r.Failures...) {
		fmt.Fprintln(&b, "remark:", remark)
	}
	return strings.NewReplacer(one, "DIGEST1", two, "DIGEST2").Replace(b.String())
}

func TestFormats(t *testing.T) {
	files := reports(t)
	for i := 0; i < len(files); i += 2 {
		text, want := string(files[i].Data), string(files[i+1].Data)
		whole := strings.NewReplacer("DIGEST1", one, "DIGEST2", two).Replace(text)
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(whole)
		for saved, text := range map[string]string{
			"as it is": text, "with CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "with a mark": "\ufeff" + text, "in UTF-16": wide,
		} {
			if diff := cmp.Diff(want, describe(text)); diff != "" {
				t.Errorf("%s, %s (-want +got):\n%s", files[i].Name, saved, diff)
			}
		}
	}
}

func zipOf(t *testing.T, name, text string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	member, err := w.Create(name)
	if err != nil {
		t.Fatal(err)
	}
	fmt.Fprint(member, text)
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestZipsAndLimits(t *testing.T) {
	const tooLarge = "it is larger than 1.0 MiB: split it\n"
	for _, c := range []struct{ text, want string }{
		{zipOf(t, "report.csv", "CVE,Severity\nCVE-2024-1000,LOW\n"), "CVE-2024-1000 LOW\n"},
		{zipOf(t, "xl/workbook.xml", ""), "error: it is a workbook: save its sheet as CSV\n"},
		{zipOf(t, "logo.png", ""), "error: it is no scanner's report\n"},
		{"\r\n", "error: it is empty, so it is no scanner's report\n"},
		{"CVE-2024-1000\x00", "error: it has a NUL byte, so it is no scanner's report\n"},
		{zipOf(t, "bomb.csv", strings.Repeat("\n", 2<<20)), "error: bomb.csv: " + tooLarge},
		{`{"ArtifactName": "` + strings.Repeat("x", 2<<20), "error: " + tooLarge},
	} {
		if got := describe(c.text); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range reports(f) {
		f.Add(file.Data)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		r, err := Read(bytes.NewReader(text), 1<<20)
		if err != nil {
			return
		}
		for _, finding := range r.Findings {
			if _, cells := finding.Row(); finding.ID == "" || len(cells) == 0 {
				t.Errorf("a finding has no id or no row: %+v", finding)
			}
		}
	})
}
