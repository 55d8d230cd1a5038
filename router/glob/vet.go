package glob

import (
	"fmt"
	"regexp"
	"slices"
	"sync"
)

// These come from other programs' patterns. Each parses, and then matches nothing.
var (
	mistakes = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^!|\\[\pL\pN*._]|^[^{]*[^{\\], |^["“].*["”]$|^'.*'$|^\s`)
	})
	extended = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\\]\||[@!?]\(.*\)`) })
	outward  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^~/|(^|/)\.\.(/|$)`) })
)

// Vet refuses a pattern that would silently match no file that its writer meant.
func Vet(pattern string) error {
	if mistakes().MatchString(pattern) || slices.ContainsFunc(Alternatives(pattern), mistakes().MatchString) {
		return fmt.Errorf("%.80q would match nothing; write one path with forward slashes, and no leading ! or quotes", pattern)
	}
	return VetIgnoreLine(pattern)
}

// VetIgnoreLine is Vet for a line of a .gitignore, where a leading ! has a meaning.
func VetIgnoreLine(pattern string) error {
	switch {
	case extended().MatchString(pattern):
		return fmt.Errorf("%.80q would match nothing; write alternatives as {a,b}", pattern)
	case slices.ContainsFunc(Alternatives(pattern), outward().MatchString):
		return fmt.Errorf("%.80q would match nothing; write a path within the repository, with no .. or ~", pattern)
	}
	return nil
}
