package reader

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/mholt/archives"

	"github.com/reldex/reldex/testdata/rig"

	"github.com/reldex/reldex/query/internal/scan"
)

// zipOf packs files, which are given as names and contents in turn.
func zipOf(t testing.TB, files ...string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for file := range slices.Chunk(files, 2) {
		member, err := w.Create(file[0])
		rig.Must(t, err)
		fmt.Fprint(member, file[1])
	}
	rig.Must(t, w.Close())
	return packed.String()
}

func tarOf(t *testing.T, name, content string) string {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	rig.Must(t, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
	fmt.Fprint(w, content)
	rig.Must(t, w.Close())
	return packed.String()
}

func compressed(t *testing.T, format archives.Compressor, content string) string {
	var packed bytes.Buffer
	w, err := format.OpenWriter(&packed)
	rig.Must(t, err)
	_, err = io.WriteString(w, content)
	rig.Must(t, err)
	rig.Must(t, w.Close())
	return packed.String()
}

// workbookOf makes an .xlsx of one sheet. Its second style is a date's.
func workbookOf(t testing.TB, sheet string, shared ...string) string {
	return zipOf(t,
		"xl/workbook.xml", `<workbook xmlns:r="r"><sheets><sheet name="Week 12" r:id="a"/><sheet name="Empty" r:id="b"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", `<Relationships><Relationship Id="a" Target="/xl/one.xml"/><Relationship Id="b" Target="two.xml"/>
			<Relationship Type="x/sharedStrings" Target="strings.xml"/><Relationship Type="x/styles" Target="styles.xml"/></Relationships>`,
		"xl/strings.xml", "<sst><si><t>"+strings.Join(shared, "</t></si><si><t>")+"</t></si></sst>",
		"xl/styles.xml", `<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
		"xl/one.xml", "<worksheet>"+sheet+"</worksheet>", "xl/two.xml", "<worksheet><sheetData/></worksheet>")
}

const smallTable, itsRow = "CVE,Severity\nCVE-2024-1000,LOW\n", "CVE-2024-1000 LOW\n"

func TestAnyReportMayBePacked(t *testing.T) {
	t.Parallel()
	gzipped := compressed(t, archives.Gz{}, smallTable)
	workbook := workbookOf(t, `<row><c t="s"><v>0</v></c></row>`, "CVE-2024-1001")
	for name, c := range map[string]struct{ packed, want string }{
		"gzip":  {gzipped, itsRow},
		"zstd":  {compressed(t, archives.Zstd{}, smallTable), itsRow},
		"xz":    {compressed(t, archives.Xz{}, smallTable), itsRow},
		"bzip2": {compressed(t, archives.Bz2{}, smallTable), itsRow},
		"tar":   {compressed(t, archives.Gz{}, tarOf(t, "./a.zip", zipOf(t, "a", smallTable))), itsRow},
		"members of every kind": {
			zipOf(t, "a.csv.gz", gzipped, "b.xlsx", workbook, "__MACOSX/._a", "\x00", "c.pdf", "%PDF-1.7", ".hidden", smallTable, "cut.gz", gzipped[:30]),
			itsRow + "CVE-2024-1001\nnot understood: it is a PDF. Have the scanner export SARIF or CycloneDX\n" + itsRow + "not understood: unexpected EOF\n",
		},
		"cut off":      {gzipped[:len(gzipped)-4], "error: unexpected EOF\n"},
		"no report":    {zipOf(t, "logo.png", "\x00"), "error: it holds no report: report/logo.png: it is not text, for it has a NUL byte\n"},
		"nothing":      {"\r\n", "error: it is empty\n"},
		"7-Zip":        {"7z\xbc\xaf\x27\x1c\x00\x04", "error: a .7z file is read only from disk: unpack it, or use zip\n"},
		"like zlib":    {"x^,CVE\n1,CVE-2024-1000\n", "CVE-2024-1000\n"},
		"OpenDocument": {zipOf(t, "mimetype", "", "content.xml", ""), "error: it is an OpenDocument file: save its sheet as .xlsx or CSV\n"},
	} {
		if diff := cmp.Diff(c.want, describe(read(c.packed))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestEveryFileOfADirectoryIsAccountedFor(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for name, content := range map[string]string{"a.gz": compressed(t, archives.Gz{}, smallTable), "b.json": `{"matches": [`, ".DS_Store": "\x00"} {
		rig.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	r := limitedTo(t, testLimit)
	if diff := cmp.Diff(itsRow+"not understood: its JSON is cut off\n", describe(r.Report, r.ReadDir(t.Context(), dir))); diff != "" {
		t.Error(diff)
	}
}

func TestWorkbookWithMergedCells(t *testing.T) {
	t.Parallel()
	r, err := read(workbookOf(t, `<sheetData>
		<row r="2"><c r="A2" t="s"><v>0</v></c><c r="B2" t="s"><v>1</v></c><c r="D2" t="inlineStr"><is><r><t>Se</t></r><r><t>en</t></r></is></c></row>
		<row r="3"><c r="A3" t="s"><v>2</v></c><c r="B3" t="s"><v>3</v></c><c r="D3" s="1"><v>45658</v></c></row>
		<row r="4"><c r="A4" t="str"><f>X</f><v>CVE-2024-1001</v></c><c r="B4"/><c r="D4"><v>7.0999999999999996</v></c></row>
		<row r="5"><c r="B5" t="s"><v>4</v></c></row></sheetData>
		<mergeCells><mergeCell ref="B3:B4"/><mergeCell ref="A4:A5"/></mergeCells>`, "CVE", "Image", "CVE-2024-1000", "cli", "console"))
	rig.Must(t, err)
	var got []string
	for _, row := range r.Rows {
		got = append(got, fmt.Sprint(row.File.Name, ":", row.Line.Number, " ", strings.Join(row.Line.Cells, ",")))
	}
	want := []string{"report/Week 12:3 CVE-2024-1000,cli,,2025-01-01", "report/Week 12:4 CVE-2024-1001,cli,,7.1", "report/Week 12:5 CVE-2024-1001,console"}
	if diff := cmp.Diff(want, got); diff != "" || r.Rows[0].Line.Columns[3] != "Seen" {
		t.Error(diff, r.Rows[0].Line.Columns)
	}
}

// Each of these would go on for ever, so its limit must hold while it is read.
func TestLimitsHoldWhileReading(t *testing.T) {
	t.Parallel()
	const bytes, rows, memory, piece = "is larger than 4.0 MiB", "more than 7,812 findings", "more than 2.0 MiB of memory", "a row or a value of more than"
	for _, c := range []struct{ start, repeated, want string }{
		{"CVE\n", "CVE-2024-1000\n", rows},
		{"CVE\n", "pending\n", rows},
		{"CVE\n", strings.Repeat(" ", 1000) + "\n", bytes},
		{"CVE,Image\nCVE-2024-1000", ",", piece},
		{"CVE,Image\nCVE-2024-1000", ",\"\n\"", piece},
		{"| CVE | Image |\n", "|", piece},
		{`{"matches": [{}`, `,{}`, memory},
		{`{"runs": [{"results": [null`, `,null`, memory},
		{`{"bomFormat": "", "components": [{}`, `,{}`, memory},
		{`{"manifest_hash": "", "package_vulnerabilities": {"1": [""`, `,""`, memory},
		{`{"ArtifactName": "`, `x`, piece},
		{`{"ArtifactName": "", "other": [0`, `,"` + strings.Repeat("x", 1000) + `"`, bytes},
		{`<bom xmlns="x"><components>`, `<component/>`, memory},
		{`<bom xmlns="x">`, `<a>`, "nested more than"},
		{`<bom xmlns="x">`, `x`, piece},
	} {
		block, at := strings.Repeat(c.repeated, 1+4096/len(c.repeated)), 0
		endless := scan.ReaderFunc(func(p []byte) (int, error) {
			n := copy(p, block[at:])
			at = (at + n) % len(block)
			return n, nil
		})
		err := limitedTo(t, 4<<20).Read(t.Context(), "report", io.MultiReader(strings.NewReader(c.start), endless))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q, and then %.20q without end: %v", c.start, c.repeated, err)
		}
	}

	nested := smallTable
	for range scan.MaxNesting {
		nested = compressed(t, archives.Gz{}, nested)
	}
	many := `"` + strings.Repeat("a,", 1000) + `"`
	for packed, want := range map[string]string{
		nested: "it is packed 6 times or more",
		zipOf(t, "a", smallTable, "b", strings.Repeat("\n", 5<<20)):                                     bytes,
		"CVE,Image,Package\nCVE-2024-1000," + many + "," + many:                                         rows,
		workbookOf(t, strings.Repeat(`<row><c r="XFD1"><v>1</v></c><c r="XFD2"><v>1</v></c></row>`, 9)): memory,
		workbookOf(t, strings.Repeat(`<c t="s"><v>0</v></c>`, 9), strings.Repeat("x", 1<<20)):           bytes,
	} {
		if err := limitedTo(t, 4<<20).Read(t.Context(), "report", strings.NewReader(packed)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
