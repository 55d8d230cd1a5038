package config

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"troika/router/glob"
)

// MatchPath reports whether a pattern of touch_paths or of a check's paths covers a file, or a
// folder that ends in a slash. It holds at any depth unless it starts with "/" or "./", a folder
// that matches takes in all below it, and case is ignored.
func MatchPath(pattern, name string) bool {
	return slices.ContainsFunc(glob.Alternatives(pattern), func(one string) bool { return matchOne(one, name) })
}

func matchOne(pattern, name string) bool {
	if first, _, _ := strings.Cut(pattern, "/"); first != "" && first != "." {
		pattern = "**/" + pattern
	}
	pattern = strings.ToLower(strings.TrimSuffix(path.Clean("/"+pattern), "/"))
	if name = "/" + strings.ToLower(strings.TrimPrefix(name, "/")); strings.HasSuffix(name, "/") {
		name += "_" // any file in the folder
	}
	// Joined in one pattern, Dockerfile* would miss Dockerfile.
	return slices.ContainsFunc(glob.Readings(pattern), func(reading string) bool {
		return doublestar.MatchUnvalidated(reading, name) || doublestar.MatchUnvalidated(reading+"/**", name)
	})
}
