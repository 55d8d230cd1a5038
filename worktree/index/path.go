package index

import (
	"path/filepath"
	"strings"
	"unicode"
)

// SafePath refuses a path that would leave a tree or enter a .git on some file system.
func SafePath(path string) bool {
	for name := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '/' || c == '\\' }) {
		if first := name[0]; first != '.' && first != 'g' && first != 'G' && first < unicode.MaxASCII {
			continue
		}
		plain, _, _ := strings.Cut(strings.Map(func(c rune) rune {
			if unicode.Is(unicode.Cf, c) {
				return -1
			}
			return unicode.ToLower(c)
		}, name), ":")
		if plain = strings.TrimRight(plain, ". "); name == "." || name == ".." || plain == ".git" || plain == "git~1" {
			return false
		}
	}
	return filepath.IsLocal(path)
}
