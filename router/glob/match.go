package glob

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Matcher returns a test of whether any of the patterns, of touch_paths or of a check's paths, covers
// a file, or a folder that ends in a slash. A pattern holds at any depth unless it starts with "/" or
// "./", and case is ignored.
func Matcher(patterns ...string) func(name string) bool {
	var readings []string
	for _, pattern := range patterns {
		for _, one := range Alternatives(pattern) {
			if first, _, _ := strings.Cut(one, "/"); first != "" && first != "." {
				one = "**/" + one
			}
			readings = append(readings, Readings(strings.ToLower(strings.TrimSuffix(path.Clean("/"+one), "/")))...)
		}
	}
	if len(readings) == 0 {
		return func(string) bool { return false }
	}
	return func(name string) bool {
		if name = "/" + strings.ToLower(strings.TrimPrefix(name, "/")); strings.HasSuffix(name, "/") {
			name += "_" // any file in the folder
		}
		return slices.ContainsFunc(readings, func(reading string) bool { return Covers(reading, name) })
	}
}

// Covers reports whether a pattern matches a path or a folder above it.
func Covers(pattern, name string) bool {
	// Joined in one pattern, Dockerfile* would miss Dockerfile.
	return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
}
