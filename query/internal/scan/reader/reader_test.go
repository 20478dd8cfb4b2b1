package reader

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/testdata/rig"
)

// Each report in these archives is followed by its rows, in a file named "want".
// DIGEST1 and DIGEST2 stand for digests, and ESC for the escape character.
func reports(t testing.TB) (files []txtar.File) {
	for _, name := range []string{"testdata/scanners.txtar", "testdata/standards.txtar", "testdata/tables.txtar"} {
		archive, err := txtar.ParseFile(name)
		if err != nil || len(archive.Files) == 0 {
			t.Fatal("no reports: ", err)
		}
		files = append(files, archive.Files...)
	}
	return files
}

var (
	one, two = "sha256:" + strings.Repeat("1", 64), "sha256:" + strings.Repeat("2", 64)
	expand   = strings.NewReplacer("DIGEST1", one, "DIGEST2", two, "ESC", "\x1b").Replace
)

const testLimit = 16 << 20

func limitedTo(t testing.TB, maxBytes int64) *Reader {
	r, err := New(maxBytes, nil)
	rig.Must(t, err)
	return r
}

func read(text string, columns ...string) (*scan.Report, error) {
	r, err := New(testLimit, columns)
	if err != nil {
		return nil, err
	}
	if err := r.Read(context.Background(), "report", strings.NewReader(text)); err != nil {
		return nil, err
	}
	return r.Report, r.CheckChoices()
}

func describe(r *scan.Report, err error) string {
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), ". ")
		return "error: " + cause + "\n"
	}
	var b strings.Builder
	with := func(lead, text string) string {
		if text == "" {
			return ""
		}
		return lead + text
	}
	for _, row := range r.Rows {
		image := row.Image.Name
		if row.Image.HasDigest() && !strings.HasSuffix(image, row.Image.Digests[0]) {
			image += " lacks its digest"
		}
		if row.Image.OnlyID {
			image += " with an id"
		}
		words := fmt.Sprintln(row.ID, with("= ", row.CVE), row.Severity, row.Kind, row.Package, row.Version, with("→ ", row.FixedVersion),
			image, row.Workload, with("doubt: ", row.Doubt), with("not understood: ", row.Problem))
		fmt.Fprintln(&b, strings.Join(strings.Fields(words), " "))
	}
	for _, f := range r.Files {
		if f.Suppressed+f.OtherChecks > 0 {
			fmt.Fprintln(&b, "suppressed:", f.Suppressed, "other checks:", f.OtherChecks)
		}
	}
	return strings.NewReplacer(one, "DIGEST1", two, "DIGEST2").Replace(b.String())
}

func TestFormats(t *testing.T) {
	t.Parallel()
	files := reports(t)
	for i := 0; i < len(files); i += 2 {
		text, want := expand(string(files[i].Data)), string(files[i+1].Data)
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for saved, text := range map[string]string{
			"as it is": text, "with CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "with a mark": "\ufeff" + text, "in UTF-16": wide,
		} {
			if diff := cmp.Diff(want, describe(read(text))); diff != "" {
				t.Errorf("%s, %s (-want +got):\n%s", files[i].Name, saved, diff)
				break
			}
		}
	}
}

func TestColumnsAreToldAndCanBeChosen(t *testing.T) {
	t.Parallel()
	const table = "Nr,Lücke,Paket,Stand,Image\n1,CVE-2024-1000,example.com/net,v0.1.0,cli\n"
	for choices, want := range map[string]string{
		"":                            "[{id Lücke 2} {image Image 5}] CVE-2024-1000 cli doubt: column \"Paket\" looks like its package, and was not read\n",
		"package=paket":               "[{id Lücke 2} {image Image 5} {package Paket 3}] CVE-2024-1000 golang example.com/net cli doubt: column \"Stand\" looks like its version, and was not read\n",
		"package=3;version=Stand":     "[{id Lücke 2} {image Image 5} {package Paket 3} {version Stand 4}] CVE-2024-1000 golang example.com/net v0.1.0 cli\n",
		"package=;version=;image=":    "[{id Lücke 2}] CVE-2024-1000\n",
		"id=Lücke;package=3;version=": "[{id Lücke 2} {image Image 5} {package Paket 3}] CVE-2024-1000 golang example.com/net cli\n",
		"version=Fassung":             "error: no table has the column \"Fassung\"\n",
		"version=9":                   "error: no table has the column \"9\"\n",
	} {
		r, err := read(table, strings.FieldsFunc(choices, func(r rune) bool { return r == ';' })...)
		got := describe(r, err)
		if err == nil {
			got = fmt.Sprint(r.Files[0].Columns, " ", got)
		}
		if got != want {
			t.Errorf("with %q:\n got %s\nwant %s", choices, got, want)
		}
	}
	if _, err := New(testLimit, []string{"colour=2"}); err == nil || !strings.Contains(err.Error(), "the fields are id, image") {
		t.Error(err)
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range reports(f) {
		f.Add(file.Data)
	}
	f.Add([]byte(workbookOf(f, "<row><c t='s'><v>0</v></c></row>", "CVE-2024-1000")))
	f.Fuzz(func(t *testing.T, text []byte) {
		r := limitedTo(t, 1<<20)
		if r.Read(t.Context(), "report", bytes.NewReader(text)) != nil {
			return
		}
		for _, row := range r.Rows {
			if _, cells := row.Cells(); (row.ID == "") == (row.Problem == "") || row.ID != "" && len(cells) == 0 {
				t.Errorf("a row is neither a finding nor a problem: %+v", row)
			}
		}
	})
}
