// Package quickstart puts off the first garbage collection until the heap is
// about 32 MB. Most commands end before that, and would otherwise spend a third
// of their time collecting. It is a package of its own because Go initialises
// packages in the order of their paths, so this runs before the libraries allocate.
package quickstart

import (
	"os"
	"runtime"
	"runtime/debug"
)

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(800) // of the 4 MB at which the collector starts
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
