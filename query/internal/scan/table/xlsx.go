package table

import (
	"archive/zip"
	"encoding/xml"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/reldex/reldex/query/internal/scan"
)

// A workbook is an .xlsx file. It is read here, element by element, because the libraries
// for it build a whole sheet in memory before any limit can be checked.
type workbook struct {
	*Reader
	parts  *zip.Reader
	depth  int      // of packing, of its parts
	shared []string // the strings that cells refer to by number
	isDate []bool   // by a cell's style
}

// richText is a string, which may be in runs of different fonts.
type richText struct {
	Plain string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

func (t richText) String() string {
	return strings.ReplaceAll(t.Plain+strings.Join(t.Runs, ""), "_x000D_", "\r")
}

// ReadWorkbook reads each sheet as a table. One that is none counts as not understood.
func (r *Reader) ReadWorkbook(name string, parts *zip.Reader, depth int) error {
	w := &workbook{Reader: r, parts: parts, depth: depth}
	var contents struct {
		Sheets []struct {
			Name string `xml:"name,attr"`
			Link string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	var relations struct {
		Links []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	if err := w.readPart("workbook.xml", into(&contents)); err != nil {
		return err
	}
	if err := w.readPart("_rels/workbook.xml.rels", into(&relations)); err != nil {
		return err
	}
	targets := map[string]string{}
	for _, link := range relations.Links {
		var err error
		switch path.Base(link.Type) {
		case "sharedStrings":
			err = w.readPart(link.Target, w.readSharedStrings)
		case "styles":
			err = w.readPart(link.Target, w.readStyles)
		}
		if err != nil {
			return err
		}
		targets[link.ID] = link.Target
	}
	for _, sheet := range contents.Sheets {
		if !r.Limits.AllowFile() {
			break
		}
		sheetName := name + "/" + sheet.Name
		r.AddUnreadFile(sheetName, w.readSheet(sheetName, targets[sheet.Link]))
	}
	return r.Limits.Err()
}

func into[T any](value *T) func(*xml.Decoder) error {
	return func(decoder *xml.Decoder) error { return decoder.Decode(value) }
}

// readPart reads one file of the workbook. Its name starts from "xl", unless it starts with a slash.
func (w *workbook) readPart(name string, read func(*xml.Decoder) error) error {
	const bytesPerElement = 16
	name, isAbsolute := strings.CutPrefix(name, "/")
	if !isAbsolute {
		name = path.Join("xl", name)
	}
	part, err := w.parts.Open(name)
	if err != nil {
		return fmt.Errorf("the workbook is damaged: %w", err)
	}
	defer part.Close()
	if info, err := part.Stat(); err == nil && !w.Limits.AllowBytes(info.Size()) {
		return w.Limits.Err()
	}
	if err := scan.UnlessEOF(read(w.Limits.XMLDecoder(w.Limits.Counting(part, w.depth), bytesPerElement))); err != nil {
		return fmt.Errorf("the workbook's %s cannot be read: %w", name, err)
	}
	return nil
}

func (w *workbook) readSharedStrings(decoder *xml.Decoder) error {
	for {
		element, err := scan.NextElement(decoder)
		if err == nil && element.Name.Local == "si" {
			var text richText
			err = decoder.DecodeElement(&text, &element)
			w.shared = append(w.shared, text.String())
		}
		if err != nil {
			return err
		}
	}
}

// dateFormat fits a format of numbers such as "yyyy-mm-dd".
var dateFormat = regexp.MustCompile(`(?i)yy|dd`)

// readStyles finds the styles that show a number as a date.
func (w *workbook) readStyles(decoder *xml.Decoder) error {
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []numberFormat `xml:"numFmts>numFmt"`
		OfCell []numberFormat `xml:"cellXfs>xf"`
	}
	err := decoder.Decode(&styles)
	isDate := map[int]bool{14: true, 15: true, 16: true, 17: true, 22: true} // the formats that are built in
	for _, format := range styles.Custom {
		isDate[format.ID] = dateFormat.MatchString(format.Code)
	}
	for _, style := range styles.OfCell {
		w.isDate = append(w.isDate, isDate[style.ID])
	}
	return err
}
