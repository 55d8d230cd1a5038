package land

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// folders looks at the way to files under root. It remembers each real folder, so it serves for one pass.
type folders struct {
	root string
	real map[string]bool
}

func foldersOf(root string) folders { return folders{root, map[string]bool{}} }

// blocker returns the file or link that stands where a folder above name should be, or "".
func (f folders) blocker(name string) string {
	dir := path.Dir(name)
	if dir == "." || f.real[dir] {
		return ""
	}
	if above := f.blocker(dir); above != "" {
		return above
	}
	info, err := os.Lstat(filepath.Join(f.root, dir))
	if err == nil && !info.IsDir() {
		return dir
	}
	f.real[dir] = err == nil
	return ""
}

// behindLink reports whether a folder above name is really a link, through which nothing may be written.
func (f folders) behindLink(name string) bool { return f.blocker(name) != "" }

// put moves a file under root, in place of nothing but empty folders.
func (f folders) put(from, name string) error {
	if f.behindLink(name) {
		return fs.ErrExist
	}
	to := filepath.Join(f.root, name)
	if !f.real[path.Dir(name)] {
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return err
		}
	}
	removeEmpty(to)
	return renameNew(from, to)
}

// prune removes the folders that the going of these files has left empty, as git does.
func (f folders) prune(gone []string) {
	above := map[string]bool{}
	for _, name := range gone {
		if f.behindLink(name) {
			continue
		}
		for dir := path.Dir(name); dir != "." && !above[dir]; dir = path.Dir(dir) {
			above[dir] = true
		}
	}
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(above))) {
		_ = os.Remove(filepath.Join(f.root, dir)) // fails unless it is empty
	}
}

// removeEmpty removes a folder that holds only folders.
func removeEmpty(dir string) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return
	}
	items, _ := os.ReadDir(dir)
	for _, item := range items {
		removeEmpty(filepath.Join(dir, item.Name()))
	}
	_ = os.Remove(dir)
}

// leavers are the files that a step deletes, by their names and by those in lower case.
type leavers struct {
	names  map[string]bool
	folded map[string]string
}

func leaversOf(files []swap) leavers {
	leaving := leavers{map[string]bool{}, map[string]string{}}
	for _, file := range files {
		if !file.new.exists() {
			leaving.names[file.path], leaving.folded[strings.ToLower(file.path)] = true, file.path
		}
	}
	return leaving
}

// occupant returns what is in the way of a new file at name, once the leaving files have gone.
func (f folders) occupant(name string, leaving leavers) string {
	if blocker := f.blocker(name); leaving.names[blocker] {
		return ""
	} else if blocker != "" {
		return blocker
	}
	info, err := os.Lstat(filepath.Join(f.root, name))
	if err != nil {
		return ""
	}
	if !info.IsDir() {
		// A file system that ignores case already shows a renamed file under its new name.
		if same, err := os.Lstat(filepath.Join(f.root, leaving.folded[strings.ToLower(name)])); err == nil && os.SameFile(info, same) {
			return ""
		}
		return name
	}
	var found string
	_ = fs.WalkDir(os.DirFS(filepath.Join(f.root, name)), ".", func(inner string, item fs.DirEntry, err error) error {
		if err != nil || !item.IsDir() && !leaving.names[name+"/"+inner] {
			found = name + "/" + inner
			return fs.SkipAll
		}
		return nil
	})
	return found
}
