package approval

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// inTree reads an absolute pattern as one of the tree's files, where that is what it must mean:
// a path into the checkout, or /src as in .gitignore when the machine has no /src.
func (r rule) inTree(checkout string) (rule, bool) {
	if !isRooted(r.glob) {
		return r, false
	}
	within, ok := underCheckout(r.glob, checkout)
	if !ok && !r.anchored && r.glob[0] == '/' {
		within = r.glob[1:]
		ok = strings.HasPrefix(within, "**/") || !startsIn("/", within)
	}
	r.glob, r.anchored = within, true
	// A rule over everything keeps a harness out of the machine or the checkout, and not out of its own tree.
	return r, ok && strings.Trim(within, "*/") != ""
}

func underCheckout(pattern, checkout string) (string, bool) {
	if checkout == "" {
		return "", false
	}
	if within, ok := strings.CutPrefix(pattern, filepath.ToSlash(checkout)+"/"); ok {
		return within, true
	}
	// Either may be named through a link.
	root, _ := resolve(checkout)
	parts := strings.Split(pattern, "/")
	for n := 2; n < len(parts) && root != ""; n++ {
		if real, _ := resolve(filepath.FromSlash(strings.Join(parts[:n], "/"))); strings.EqualFold(real, root) {
			return strings.Join(parts[n:], "/"), true
		}
	}
	return "", false
}

// startsIn reports whether the first part of a pattern names something in a folder.
func startsIn(folder, pattern string) bool {
	first, _, _ := strings.Cut(pattern, "/")
	entries, _ := os.ReadDir(folder)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return doublestar.MatchUnvalidated(first, entry.Name()) })
}

// Doubts warns of each deny or ask rule, such as Edit(/lib), that names a folder of both the machine and the checkout.
func (r Rules) Doubts(checkout string) (doubts []string) {
	for _, each := range parseRules(slices.Concat(r.Deny, r.Ask)) {
		within, rooted := strings.CutPrefix(each.glob, "/")
		if !rooted || each.anchored || strings.HasPrefix(within, "*") {
			continue
		}
		if _, covered := each.inTree(checkout); !covered && exists(checkout, within) {
			doubts = append(doubts, fmt.Sprintf("The rule %s covers this machine's files and not the repository's; drop the first slash if you mean those, or else double it", each.text))
		}
	}
	return slices.Compact(doubts)
}

// exists looks for as much of a pattern as has no wildcard.
func exists(folder, pattern string) bool {
	fixed, _ := doublestar.SplitPattern(pattern + "/")
	_, err := os.Lstat(filepath.Join(folder, fixed))
	return err == nil && fixed != "."
}
