// Package buildinfo tells which build of the program is running.
package buildinfo

import "runtime/debug"

// version is set by the linker for a release.
var version string

// Version is the release, else the module version that Go recorded, else "dev".
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
