package glob

import (
	"slices"
	"strings"
)

// mostAlternatives bounds what nested or repeated braces may multiply to.
const mostAlternatives = 1024

// Alternatives spells out a pattern's {a,b}, so that each result is read as if it were written
// alone: where a slash stands decides what it means. A space after a comma is dropped.
// A pattern that has too many is returned as it is.
func Alternatives(pattern string) []string {
	all := []string{pattern}
	for i := 0; i < len(all); {
		spelt := spellOut(all[i])
		if spelt == nil {
			i++
			continue
		}
		if all = slices.Replace(all, i, i+1, spelt...); len(all) > mostAlternatives {
			return []string{pattern}
		}
	}
	return all
}

// spellOut opens the first pair of braces that holds a comma. It is nil when there is none.
func spellOut(pattern string) (spelt []string) {
	var groups [][]int // where each open brace and its commas stand
	for i := 0; i < len(pattern); i++ {
		switch c, last := pattern[i], len(groups)-1; {
		case c == '\\':
			i++
		case c == '[':
			i += max(strings.IndexByte(pattern[i:], ']'), 0)
		case c == '{':
			groups = append(groups, []int{i})
		case last < 0:
		case c == ',':
			groups[last] = append(groups[last], i)
		case c == '}' && len(groups[last]) == 1:
			groups = groups[:last]
		case c == '}':
			marks := append(slices.Clip(groups[last]), i)
			for n := range len(marks) - 1 {
				if one := pattern[:marks[0]] + strings.TrimLeft(pattern[marks[n]+1:marks[n+1]], " ") + pattern[i+1:]; one != "" {
					spelt = append(spelt, one)
				}
			}
			return spelt
		}
	}
	return nil
}
