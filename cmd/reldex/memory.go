package main

import (
	"os"
	"runtime/debug"
)

// How far the heap may grow between collections, in percent.
const (
	shortQueryGrowth = 800 // most queries then end before their first collection
	longQueryGrowth  = 100 // for a large report, or many subjects
	writingGrowth    = 200
)

// setHeapGrowth sets the collector's pace, unless the user has.
func setHeapGrowth(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// tuneForWriting trades memory for time while there is memory to spare. The
// limit is soft: near it, the collector only runs more often.
func tuneForWriting() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(writingGrowth)
		debug.SetMemoryLimit(1500 << 20)
	}
}
