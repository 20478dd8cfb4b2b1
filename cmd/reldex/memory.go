package main

import (
	"os"
	"runtime/debug"
)

// How far the heap may grow between collections, in percent.
const (
	shortQueryGrowth = 800 // most queries then end before their first collection
	longQueryGrowth  = 100 // for a large report, many subjects, or all vulnerabilities
	writingGrowth    = 100 // more saves a backfill no time
	servingGrowth    = 200
)

// softLimit is the heap near which the collector runs more often, whatever the growth.
const softLimit = 1500 << 20

// setHeapGrowth trades memory for time while there is memory to spare, unless the user has set the pace.
func setHeapGrowth(percent int) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(softLimit)
	}
}
