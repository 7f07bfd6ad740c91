package cli

import (
	"runtime/debug"
	"slices"
)

const release = "0.1.0"

// version adds the commit, if the build knows it.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		if i := slices.IndexFunc(build.Settings, func(s debug.BuildSetting) bool { return s.Key == "vcs.revision" }); i >= 0 {
			return release + " (" + build.Settings[i].Value[:7] + ")"
		}
	}
	return release
}
