package route

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"troika/router/glob"
)

// maxPaths bounds the distinct paths that are taken from one task.
const maxPaths = 2000

// fileEndings holds the extensions and names that mark a word as a file.
var fileEndings = sync.OnceValue(func() map[string]bool {
	known := setOf("md mdx txt rst json yaml yml toml ini cfg conf xml html css scss less proto lock mod sum env csv gradle " +
		"lua dart scala ex exs zig pem gitignore makefile dockerfile jenkinsfile gemfile")
	for _, language := range languages {
		maps.Copy(known, setOf(language.extensions))
	}
	return known
})

// commonWords name folders and files so often, or so seldom mean one, that alone they point nowhere.
var commonWords = sync.OnceValue(func() map[string]bool {
	return setOf("the and for with that this from into add fix bug new all use get set run make build update change error errors " +
		"src lib app main index internal pkg cmd core common util utils code file files test tests type types data")
})

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// fromRoot spells the absolute paths into a checkout as ./path, which is how patterns know them.
func fromRoot(text, root string) string {
	if root == "" {
		return text
	}
	root += string(filepath.Separator)
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, root)
		if out.WriteString(before); !found {
			return out.String()
		}
		if text = after; inPath(lastRune(out.String())) {
			out.WriteString(root) // as with a checkout at /app, and src/app/
		} else {
			out.WriteString("./")
		}
	}
}

// pathsIn lists the paths that a text names, with forward slashes, in order of mention.
func pathsIn(text string) []string { return namesIn(text, asPath) }

// dottedIn lists the words that may be files of a kind that is not known, such as server.key, or just code.
func dottedIn(text string) []string {
	return namesIn(text, func(word string) string {
		if word = strings.TrimRight(word, ".-"); strings.Contains(word, ".") && !strings.Contains(word, "*") {
			return word
		}
		return ""
	})
}

// namesIn lists what tidy makes of each path-like word, but for the empty.
func namesIn(text string, tidy func(word string) string) []string {
	var paths []string
	seen := map[string]bool{}
	// Only the words round a dot or slash are looked at, which keeps a pasted log cheap.
	for at, done := 0, 0; at < len(text) && len(paths) < maxPaths; at++ {
		c := text[at]
		if c != '.' && c != '/' && c != '\\' && (c != 'f' || !strings.HasPrefix(text[at:], "file")) {
			continue
		}
		start, end := wordAround(text, done, at)
		if word := text[start:end]; len(word) < 300 && !isProse(word, text[end:]) {
			if name := tidy(word); name != "" && !seen[name] {
				seen[name], paths = true, append(paths, name)
			}
		}
		at, done = end-1, end
	}
	return paths
}

// wordAround finds the path-like word at an offset. Chinese runs on into a path with no
// space, so it counts as part of one only between slashes or just before an extension.
func wordAround(text string, floor, at int) (start, end int) {
	start = floor + len(strings.TrimRightFunc(text[floor:at], inPath))
	if start == at && text[at] != 'f' && !opensDotFile(text[at:]) {
		for c, size := utf8.DecodeLastRuneInString(text[floor:start]); isWideLetter(c) && at-start < 60; {
			start -= size
			c, size = utf8.DecodeLastRuneInString(text[floor:start])
		}
	}
	for end = at; ; {
		rest := strings.TrimLeftFunc(text[end:], inPath)
		if end = len(text) - len(rest); text[end-1] != '/' {
			return start, end
		}
		part := oddPart(rest)
		if part == 0 {
			return start, end
		}
		end += part
	}
}

// opensDotFile tells .github/ and .env, which need no name before them, from an extension.
func opensDotFile(text string) bool {
	word, dotted := strings.CutPrefix(text[:len(text)-len(strings.TrimLeftFunc(text, inPath))], ".")
	word = strings.ToLower(strings.TrimRight(word, ".-"))
	return dotted && (!fileEndings()[word] || word == "env" || word == "gitignore")
}

func inPath(c rune) bool { return inWord(c) || strings.ContainsRune(`./\_-*@+`, c) }

func isWideLetter(c rune) bool { return c >= firstWide && unicode.IsLetter(c) }

// oddPart measures the name that opens the rest of a path, if it is Chinese or a web
// framework's [id], (group) or $id. Without it, one file would read as its whole folder.
func oddPart(rest string) int {
	after := strings.TrimLeftFunc(rest, isWideLetter)
	switch firstRune(rest) {
	case '$':
		return 1
	case '[', '(':
		inside := strings.TrimLeftFunc(strings.TrimLeft(rest, "[("), inPath)
		if after = strings.TrimLeft(inside, "])"); after == inside || strings.HasPrefix(after, ".") && !inWord(firstRune(after[1:])) {
			return 0
		}
	}
	if !strings.HasPrefix(after, "/") && !strings.HasPrefix(after, ".") {
		return 0
	}
	return len(rest) - len(after)
}

// isProse finds what only looks like a path: an address, a call such as res.json(), a
// product such as Next.js, and a choice such as CI/CD or 退款/取消.
func isProse(word, rest string) bool {
	word = strings.TrimRight(word, ".")
	before, after, slashed := strings.Cut(word, "/")
	if !slashed {
		call := strings.HasPrefix(rest, "(") && !strings.ContainsAny(rest[1:min(len(rest), 2)], "0123456789")
		product, script := strings.CutSuffix(strings.ToLower(word), ".js")
		return call || script && slices.Contains([]string{"node", "vue", "react", "next", "nuxt", "nest", "express", "three", "d3"}, product)
	}
	capitals := before != "" && after != "" && strings.Trim(before+after, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
	chinese := before != "" && !strings.ContainsFunc(before+after, func(c rune) bool { return c < firstWide }) &&
		(after != "" || rest != "" && rest[0] >= utf8.RuneSelf)
	return strings.HasPrefix(word, "//") || word == "and/or" || capitals || chinese
}

// asPath tidies a word that is a path, and is empty for any other.
func asPath(word string) string {
	name := strings.ReplaceAll(strings.TrimRight(word, ".-"), `\`, "/")
	if strings.HasPrefix(name, "**") && strings.HasSuffix(name, "**") {
		name = strings.Trim(name, "*")
	}
	name = strings.TrimPrefix(strings.TrimPrefix(name, "@"), "./")
	ending := strings.ToLower(name[strings.LastIndexAny(name, "./")+1:])
	isPath := fileEndings()[ending]
	if strings.Contains(name, "/") {
		isPath = len(name) > 3
	}
	if !isPath || !strings.ContainsFunc(name, unicode.IsLetter) {
		return ""
	}
	return name
}

// pointedTo lists the folders and files that the task calls by a bare name, as in "the auth module".
func (s *subject) pointedTo() []string {
	words, opening := map[string]bool{}, fold(head(s.Text, askBytes))
	for word := range strings.FieldsFuncSeq(opening, func(c rune) bool {
		return !inWord(c) && !strings.ContainsRune("_-./", c)
	}) {
		if word = strings.TrimRight(word, "."); len(word) >= 3 && !commonWords()[word] {
			words[word] = true
		}
	}
	if s.ask().has("文档, documents, documentation") {
		words["docs"], words["doc"] = true, true
	}
	found := map[string]bool{}
	for _, file := range s.files() {
		for start := 0; start < len(file) && len(found) < maxPaths; {
			part, _, folder := strings.Cut(file[start:], "/")
			start += len(part) + 1
			stem := strings.TrimSuffix(part, path.Ext(part))
			spaced := strings.Contains(stem, " ") && hasKeyword(opening, fold(stem))
			if words[strings.ToLower(stem)] || spaced || folder && len(part) >= 6 && firstRune(part) >= firstWide && strings.Contains(string(s.ask()), part) {
				found[file[:min(start, len(file))]] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// under lists the repository's files that the names mean: a whole path or its end, a folder, or a pattern.
func (s *subject) under(names []string) (files []string) {
	const maxPatterns = 8
	if len(names) == 0 {
		return nil
	}
	exact := map[string]bool{}
	var patterns []string
	for _, name := range names {
		if !strings.Contains(name, "*") {
			exact[strings.Trim(name, "/")] = true
		} else if len(patterns) < maxPatterns {
			patterns = append(patterns, strings.TrimPrefix(name, "./"))
		}
	}
	matches := glob.Matcher(patterns...)
	for _, file := range s.files() {
		meant := exact[file] || matches(file)
		for i := 0; i < len(file) && !meant; i++ {
			meant = file[i] == '/' && (exact[file[:i]] || exact[file[i+1:]]) ||
				// A space cut the name short, so the text must hold what came before it.
				file[i] == ' ' && exact[file[i+1:]] && strings.Contains(s.Text, file[strings.LastIndexByte(file[:i], '/')+1:])
		}
		if meant {
			files = append(files, file)
		}
	}
	return files
}

// findTouched lists what the task names or plainly points to, as the repository spells it.
func (s *subject) findTouched() []string {
	pointed := s.pointedTo()
	if s.ask().has("github action*, github workflow*, ci workflow*, ci 工作流") {
		pointed = append(pointed, ".github/workflows/")
	}
	files := s.under(slices.Concat(s.mentioned(), s.dotted()))
	return slices.Concat(pointed, files[:min(len(files), maxPaths)])
}

// touches reports whether the task names or points to a path that matches the pattern.
// A pattern with a dot vouches for a kind of file, which may be ignored or not yet written.
func (s *subject) touches(pattern string) bool {
	matches := glob.Matcher(pattern)
	return slices.ContainsFunc(s.mentioned(), matches) || slices.ContainsFunc(s.touched(), matches) ||
		strings.Contains(path.Base(pattern), ".") && slices.ContainsFunc(s.dotted(), matches)
}

// dependsOn reports whether a package.json over the task lists a package that matches the pattern.
func (s *subject) dependsOn(pattern string) bool {
	return slices.ContainsFunc(s.dependencies(), func(name string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

// readDependencies reads the root's package.json, and those above each path that the task names.
func (s *subject) readDependencies() (names []string) {
	if s.ReadFile == nil {
		return nil
	}
	folders := map[string]bool{".": true}
	for _, name := range s.print.Paths {
		for folder := path.Clean(name); !folders[folder] && !path.IsAbs(folder) && !strings.HasPrefix(folder, ".."); folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	for folder := range folders {
		var manifest struct{ Dependencies, DevDependencies, PeerDependencies, OptionalDependencies map[string]any }
		// A manifest that is missing or broken lists nothing.
		_ = json.Unmarshal(bytes.TrimPrefix(s.ReadFile(path.Join(folder, "package.json")), []byte("\ufeff")), &manifest)
		for _, list := range []map[string]any{manifest.Dependencies, manifest.DevDependencies, manifest.PeerDependencies, manifest.OptionalDependencies} {
			names = slices.AppendSeq(names, maps.Keys(list))
		}
	}
	return names
}
