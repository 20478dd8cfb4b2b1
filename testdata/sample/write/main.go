// Command write writes the sample into a directory, for `make demo`.
package main

import (
	"log"
	"os"

	"github.com/reldex/reldex/testdata/sample"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: write DIR")
	}
	sample.WriteShipping(os.Args[1])
}
