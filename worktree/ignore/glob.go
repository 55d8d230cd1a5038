package ignore

import "strings"

// outcome tells a star whether taking more of the name could still help, which
// keeps a pattern with many stars from taking exponential time.
type outcome int

const (
	matched outcome = iota
	mismatch
	needsSlash
	hopeless
)

// matchGlob compares byte by byte, as git does. Only ** crosses a slash.
func matchGlob(glob, name string) bool { return matchFrom(glob, 0, name) == matched }

func matchFrom(glob string, at int, name string) outcome {
	for ; at < len(glob); at, name = at+1, name[1:] {
		if glob[at] == '*' {
			return matchStars(glob, at, name)
		}
		if name == "" {
			return hopeless
		}
		var ok bool
		switch glob[at] {
		case '?':
			ok = name[0] != '/'
		case '[':
			ok, at = matchSet(glob, at+1, name[0])
		case '\\':
			at++
			ok = at < len(glob) && glob[at] == name[0]
		default:
			ok = glob[at] == name[0]
		}
		if !ok {
			return mismatch
		}
	}
	if name != "" {
		return mismatch
	}
	return matched
}

func matchStars(glob string, at int, name string) outcome {
	rest := len(glob) - len(strings.TrimLeft(glob[at:], "*"))
	if rest-at > 1 && (at == 0 || glob[at-1] == '/') && (rest == len(glob) || glob[rest] == '/') {
		return matchFolders(glob, rest, name)
	}
	for ; ; name = name[1:] {
		switch result := matchFrom(glob, rest, name); {
		case result != mismatch:
			return result
		case name == "":
			return hopeless
		case name[0] == '/':
			return needsSlash
		}
	}
}

// matchFolders lets a ** that ends at glob[rest] take any number of folders.
func matchFolders(glob string, rest int, name string) outcome {
	if rest == len(glob) {
		return matched
	}
	for more := true; more; _, name, more = strings.Cut(name, "/") {
		if result := matchFrom(glob, rest+1, name); result == matched || result == hopeless {
			return result
		}
	}
	return hopeless
}

// matchSet tests c against the set that starts at glob[at], and returns where the set ends.
func matchSet(glob string, at int, c byte) (ok bool, end int) {
	negated := at < len(glob) && (glob[at] == '!' || glob[at] == '^')
	if negated {
		at++
	}
	next := func() byte {
		if glob[at] == '\\' && at+1 < len(glob) {
			at++
		}
		at++
		return glob[at-1]
	}
	for first := at; at < len(glob); {
		if glob[at] == ']' && at > first {
			return ok != negated && c != '/', at
		}
		if class, _, closed := strings.Cut(glob[at:], ":]"); closed && strings.HasPrefix(class, "[:") {
			ok = ok || inClass(class[2:], c)
			at += len(class) + 2
			continue
		}
		low := next()
		ok = ok || c == low
		if at+1 < len(glob) && glob[at] == '-' && glob[at+1] != ']' {
			at++
			high := next()
			ok = ok || low <= c && c <= high
		}
	}
	return false, at
}

// classes gives each POSIX class as pairs of first and last byte.
var classes = [...][2]string{
	{"alnum", "09AZaz"}, {"alpha", "AZaz"}, {"blank", "  \t\t"}, {"cntrl", "\x00\x1f\x7f\x7f"},
	{"digit", "09"}, {"graph", "!~"}, {"lower", "az"}, {"print", " ~"},
	{"punct", "!/:@[`{~"}, {"space", "  \t\n\r\r"}, {"upper", "AZ"}, {"xdigit", "09AFaf"},
}

func inClass(name string, c byte) bool {
	for _, class := range classes {
		for ranges := class[1]; class[0] == name && ranges != ""; ranges = ranges[2:] {
			if ranges[0] <= c && c <= ranges[1] {
				return true
			}
		}
	}
	return false
}
