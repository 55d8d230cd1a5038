package worktree

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"troika/worktree/ondisk"
)

func randomID() string { return digest(rand.Text()) }

// readText returns a file's content, or "" when there is none.
func readText(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

func readJSON(path string, value any) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, value)
}

func writeJSON(path string, value any) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return replaceFile(path, content)
}

// replaceFile swaps in new content at once. Unlike atomicfile it does not wait for
// the disk, since a starting task would. Its callers take turns.
func replaceFile(path string, content []byte) error {
	if err := os.WriteFile(path+".new", content, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

func replaceOrRemove(path, content string) error {
	if content == "" {
		return os.Remove(path)
	}
	return replaceFile(path, []byte(content))
}

// withParents runs create, making the folders above path if it needs them.
func withParents(path string, create func() error) error {
	if err := create(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return create()
}

// resolve makes a path absolute, starting from dir.
func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// realPath is absolute, with the links resolved in as much of it as exists.
func realPath(path string) string {
	path, _ = filepath.Abs(path)
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

// removeWithin deletes paths below dir, and the folders that this empties. It
// deletes a link and never what it points to, and cannot reach outside dir.
func removeWithin(dir string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		name = strings.TrimSuffix(name, "/")
		if err := forceRemove(root, name); err != nil {
			return err
		}
		for parent := path.Dir(name); parent != "." && root.Remove(parent+"/") == nil; {
			parent = path.Dir(parent)
		}
	}
	return nil
}

// removeAll is os.RemoveAll that also gets through read-only folders, such as Go's module cache.
func removeAll(path string) error {
	if !ondisk.Exists(path) {
		return nil
	}
	return removeWithin(filepath.Dir(path), []string{filepath.Base(path)})
}

func forceRemove(root *os.Root, name string) error {
	if err := root.RemoveAll(name); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	_ = root.Chmod(path.Dir(name), 0o700)
	if info, err := root.Lstat(name); err == nil && info.IsDir() {
		_ = fs.WalkDir(root.FS(), name, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = root.Chmod(name, 0o700)
			}
			return nil
		})
	}
	return root.RemoveAll(name)
}

// pause waits, and reports whether it got to the end.
func pause(ctx context.Context, delay time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(delay):
		return true
	}
}
