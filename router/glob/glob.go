// Package glob holds what the path patterns of checks, routing rules and approval rules share.
package glob

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var starsInName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/\*\*([^*/,}])`) })

// Readings lists what a pattern may mean, for where a miss costs more than a match too many:
// app/[id] may be a folder of that very name, and src/**.ts reaches any depth in CI files.
func Readings(pattern string) []string {
	readings := []string{pattern}
	if strings.Contains(pattern, "[") && !strings.Contains(pattern, `\`) {
		readings = append(readings, strings.ReplaceAll(pattern, "[", `\[`))
	}
	if strings.Contains(pattern, "/**") {
		for _, reading := range readings {
			if deep := starsInName().ReplaceAllString(reading, "/**/*$1"); !slices.Contains(readings, deep) {
				readings = append(readings, deep)
			}
		}
	}
	return readings
}
