package info_test

import (
	"log"
	"os"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/info"
)

func Example() {
	release := &index.Release{
		Summary: index.Summary{Version: "4.30.1", Form: index.FormReferences},
		Images: []index.Image{
			{Name: "cli", PullSpec: "example.com/parts@sha256:c11c", Versions: "kubectl=1.40.0", DisplayNames: "kubectl=Command Line"},
			{Name: "console", PullSpec: "example.com/parts@sha256:c050"},
		},
	}
	if err := info.Write(os.Stdout, release, info.Options{PullSpecs: true}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Name: 4.30.1
	//
	// Component Versions:
	//   kubectl 1.40.0 Command Line
	//
	// Images:
	//   NAME    PULL SPEC
	//   cli     example.com/parts@sha256:c11c
	//   console example.com/parts@sha256:c050
}
