package worktree

import (
	"slices"
	"strings"
)

// These work on sorted lists of slash-separated paths, in which a folder ends in a slash.

// within reports whether a list holds path, or a folder above it.
func within(list []string, path string) bool {
	for end := len(path); end > 0 && len(list) > 0; end = strings.LastIndexByte(path[:end-1], '/') + 1 {
		if _, found := slices.BinarySearch(list, path[:end]); found {
			return true
		}
	}
	return false
}

// leadsTo reports whether a list holds path, or something in the folder path.
func leadsTo(list []string, path string) bool {
	at, found := slices.BinarySearch(list, path)
	return found || at < len(list) && strings.HasSuffix(path, "/") && strings.HasPrefix(list[at], path)
}

// union makes one sorted list from lists in any order.
func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
