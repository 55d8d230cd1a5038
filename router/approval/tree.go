package approval

import (
	_ "embed"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// guardedNames are the files and folders that git, editors and harnesses run code from.
//
//go:embed guarded.txt
var guardedNames string

// tree is the working tree. With no root, nothing is inside it.
type tree struct {
	// given is the path as the harness knows it, and root is without links.
	given, root string
}

func openTree(path string) tree {
	if !filepath.IsAbs(path) {
		return tree{}
	}
	root, _ := resolve(path)
	return tree{path, root}
}

// location is where a path leads. Its names have forward slashes, and are relative
// to the tree when they are in it.
type location struct {
	// named is the path as written, and real is with links followed.
	named, real    string
	inside, exists bool
}

func isRooted(path string) bool {
	return filepath.VolumeName(path) != "" || path != "" && os.IsPathSeparator(path[0])
}

func (t tree) absolute(dir, path string) string {
	return below(below([]string{t.given}, dir), path)[0]
}

func (t tree) locate(dir, path string) location {
	full := t.absolute(dir, path)
	real, exists := resolve(full)
	found := location{exists: exists}
	found.named, _ = relative(t.given, filepath.Clean(full))
	// Harnesses expand a leading ~ in a file's name.
	if t.root != "" && real != "" && path != "" && !strings.HasPrefix(path, "~") {
		found.real, found.inside = relative(t.root, real)
		// Some programs remove each .. before they follow links, so both readings must agree.
		if cleaned, _ := resolve(filepath.Clean(full)); cleaned != real {
			found.real, found.inside = "", false
		}
	}
	return found
}

func relative(root, path string) (name string, inside bool) {
	if rel, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel), true
	}
	return filepath.ToSlash(path), false
}

// resolve follows links as far as the path exists. It returns "" for a link to nowhere.
func resolve(path string) (real string, exists bool) {
	const longestPath = 4096
	if !filepath.IsAbs(path) || len(path) > longestPath {
		return "", false
	}
	real, exists = filepath.VolumeName(path)+string(filepath.Separator), true
	for name := range strings.SplitSeq(filepath.ToSlash(path[len(filepath.VolumeName(path)):]), "/") {
		real = filepath.Join(real, name)
		info, err := os.Lstat(real)
		if exists = err == nil; !exists {
			continue
		}
		// A Windows junction is irregular, and a name with ~ may be short for another.
		if info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 || strings.Contains(name, "~") {
			if real, err = filepath.EvalSymlinks(real); err != nil {
				return "", true
			}
			if target, err := os.Lstat(real); err != nil || target.Mode()&fs.ModeIrregular != 0 {
				return "", true
			}
		}
	}
	return real, exists
}

// mayBeFolder also holds for a path that could not be followed.
func (t tree) mayBeFolder(found location) bool {
	info, err := os.Stat(below([]string{t.root}, filepath.FromSlash(found.real))[0])
	return err == nil && info.IsDir()
}

// guards reports whether a change to a file in the tree could run code.
func (t tree) guards(file location) bool {
	guarded := strings.Fields(guardedNames)
	for name := range strings.SplitSeq(strings.ToLower(file.real), "/") {
		// Windows ignores a stream's name, and dots and spaces at the end.
		name, _, _ = strings.Cut(name, ":")
		if slices.Contains(guarded, strings.TrimRight(name, ". ")) {
			return true
		}
	}
	// A guarded name may be a link to an innocent one.
	return slices.ContainsFunc(guarded, func(name string) bool {
		target := t.locate("", name)
		return strings.HasPrefix(file.named+"/", name+"/") || target.inside && strings.HasPrefix(file.real+"/", target.real+"/")
	})
}

// expand lists the paths that a word stands for. It fails if the shell could make
// something of the word that this does not see, such as .. or a flag.
func (t tree) expand(dir string, w word) (paths []string, ok bool) {
	if !w.glob || w.unknown {
		return []string{w.text}, !w.unknown
	}
	folder := t.locate(dir, ".")
	pattern := w.text
	if isRooted(pattern) {
		pattern, ok = relative(t.given, pattern)
		folder.real, folder.inside = ".", ok
	}
	risky := []string{"..", "**", "/.*", "/.?", "[", `\`}
	if !folder.inside || slices.ContainsFunc(risky, func(part string) bool { return strings.Contains("/"+w.text, part) }) {
		return nil, false
	}
	base := filepath.Join(t.root, folder.real)
	matches, err := fs.Glob(os.DirFS(base), filepath.ToSlash(filepath.Clean(pattern)))
	for _, match := range matches {
		if strings.HasPrefix(match, "-") {
			return nil, false
		}
		paths = append(paths, filepath.Join(base, match))
	}
	return paths, err == nil
}

// inBareRepository reports whether git, run in dir, might find a repository made of
// ordinary files, whose config can name programs to run.
func (t tree) inBareRepository(dir string) bool {
	for folder := t.locate(dir, ".").real; filepath.IsLocal(folder) && folder != "."; folder = filepath.Dir(folder) {
		if t.locate(folder, "HEAD").exists {
			return true
		}
	}
	return false
}
