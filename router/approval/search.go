package approval

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Search says which of the files under a folder a search opens.
type Search struct {
	// filters are tried from the last. A file that none names is opened, unless onlyNamed.
	filters      []filter
	onlyNamed    bool
	skipsIgnored bool
}

// filter takes in, or leaves out, the files whose names or folders match a pattern.
type filter struct {
	glob           string
	keeps          bool
	files, folders bool
}

// Ripgrep describes a search by rg, or by a tool that is built on it, with these globs.
func Ripgrep(globs ...string) *Search {
	s := &Search{skipsIgnored: true}
	for _, glob := range globs {
		s.addGlob(glob)
	}
	return s
}

// addGlob takes one of rg's, which beat .gitignore.
func (s *Search) addGlob(glob string) {
	glob, leavesOut := strings.CutPrefix(glob, "!")
	s.filters = append(s.filters, filter{glob: glob, keeps: !leavesOut, files: true, folders: leavesOut})
	if !leavesOut {
		s.onlyNamed, s.skipsIgnored = true, false
	}
}

// searchOf reads a call that searches folders, and returns the paths that it starts from.
func searchOf(c call) (s *Search, from []word) {
	flags, operands := searchArguments(c.words[1:])
	has := func(names string) bool {
		return slices.ContainsFunc(flags, func(f flag) bool { return listed(names, f.name) })
	}
	s = &Search{}
	switch name := c.anyProgram(); {
	case name == "rg" && !has("files version help"):
		s.skipsIgnored = !slices.ContainsFunc(flags, func(f flag) bool {
			return listed("u unrestricted", f.name) || strings.HasPrefix(f.name, "no-ignore")
		})
	case listed("grep egrep fgrep", name) && has("r R recursive dereference-recursive"):
	case name == "git" && len(operands) > 0 && operands[0].text == "grep":
		operands = operands[1:]
	default:
		return nil, nil
	}
	for _, f := range flags {
		switch f.name {
		case "g", "glob", "iglob":
			s.addGlob(f.value)
		case "include", "exclude":
			s.onlyNamed = s.onlyNamed || f.name == "include" && len(s.filters) == 0
			s.filters = append(s.filters, filter{glob: f.value, keeps: f.name == "include", files: true})
		}
	}
	for _, f := range flags {
		if f.name == "exclude-dir" {
			s.filters = append(s.filters, filter{glob: f.value, folders: true})
		}
	}
	if !has("e f regexp file") && len(operands) > 0 {
		operands = operands[1:] // the pattern
	}
	if len(operands) == 0 && (!c.piped || c.anyProgram() != "rg") {
		operands = []word{literal(".")}
	}
	return s, operands
}

type flag struct{ name, value string }

// searchArguments parts a search's flags, with their values, from its operands.
func searchArguments(args []word) (flags []flag, operands []word) {
	const (
		valuedLetters = "ABCMTefgjmt"
		valuedNames   = "regexp file glob iglob include exclude exclude-dir type type-not sort context after-context before-context max-count max-depth max-columns"
	)
	for i := 0; i < len(args); i++ {
		takeValue := func(joined string) string {
			if joined == "" && i+1 < len(args) {
				i++
				return args[i].text
			}
			return joined
		}
		switch text := args[i].text; {
		case text == "--":
			return flags, append(operands, args[i+1:]...)
		case !args[i].isFlag():
			operands = append(operands, args[i])
		case text[1] == '-':
			name, value, _ := strings.Cut(text[2:], "=")
			if listed(valuedNames, name) {
				value = takeValue(value)
			}
			flags = append(flags, flag{name, value})
		default:
			for at, letter := range text[1:] {
				if strings.ContainsRune(valuedLetters, letter) {
					flags = append(flags, flag{string(letter), takeValue(text[at+2:])})
					break
				}
				flags = append(flags, flag{name: string(letter)})
			}
		}
	}
	return flags, operands
}

// opens takes a path within the tree.
func (s *Search) opens(file string) bool {
	for _, f := range slices.Backward(s.filters) {
		glob := path.Join("**", f.glob)
		if f.files && doublestar.MatchUnvalidated(glob, file) || f.folders && doublestar.MatchUnvalidated(glob+"/**/*", file) {
			return f.keeps
		}
	}
	return !s.onlyNamed
}
