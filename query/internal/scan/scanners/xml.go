package scanners

import (
	"fmt"
	"io"

	"github.com/reldex/reldex/query/internal/scan"
)

// unreadXML names formats by their outermost element.
var unreadXML = map[string]string{
	"html": "HTML", "testsuites": "JUnit's XML", "testsuite": "JUnit's XML", "NessusClientData_v2": "Nessus's XML",
	"oval_results": "OpenSCAP's XML", "asset-report-collection": "OpenSCAP's XML", "Benchmark": "OpenSCAP's XML",
	"analysis": "Dependency-Check's XML", "Workbook": "a workbook in Excel's XML of 2003",
}

// ReadXML reads CycloneDX, and refuses any other XML by its name.
func ReadXML(r *scan.Report, text io.Reader) error {
	const bytesPerElement = 192 // a component's, which is the largest
	decoder := r.Limits.XMLDecoder(text, bytesPerElement)
	root, err := scan.NextElement(decoder)
	switch {
	case err != nil:
		return fmt.Errorf("its XML cannot be read: %w", err)
	case unreadXML[root.Name.Local] != "":
		return scan.NotRead(unreadXML[root.Name.Local])
	case root.Name.Local != "bom":
		return scan.NotRead(fmt.Sprintf("XML that starts with <%.40s>, not CycloneDX", root.Name.Local))
	}
	for err == nil { // several may follow one another
		var bom cycloneDX
		if err := decoder.DecodeElement(&bom, &root); err != nil {
			return fmt.Errorf("its XML cannot be read: %w", err)
		}
		if err := bom.addTo(r); err != nil {
			return err
		}
		r.File.Format = "CycloneDX XML"
		root, err = scan.NextElement(decoder)
	}
	return scan.UnlessEOF(err)
}
