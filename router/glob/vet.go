package glob

import (
	"fmt"
	"regexp"
	"sync"
)

// mistakes come from other programs' patterns. Each parses, and then matches nothing.
var mistakes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^!|\\[\pL\pN*._]|^[^{]*[^{\\], |^["“].*["”]$|^'.*'$|^\s|(^|/)\.\.(/|$)`)
})

// Vet refuses a pattern that would silently match no file that its writer meant.
func Vet(pattern string) error {
	if mistakes().MatchString(pattern) {
		return fmt.Errorf("%.80q would match nothing; write one path with forward slashes, and no leading !, .. or quotes", pattern)
	}
	return nil
}
