package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A read-only mount needs something to sit on, so a protected path that does not
// exist gets a placeholder that means nothing to the harness. Its modification
// time marks it: one that a crash left is removed by the next engine or run, and one that
// the user has edited is theirs. Each sandbox holds a shared lock on it, since
// removing it would lift the mount in the others.
const placeholderTime = 315532801

var placeholders sync.Mutex

// holdProtected adds the protected paths to the view. release undoes what that took.
func (job *launch) holdProtected() (release func(), err error) {
	var undo []func()
	release = func() {
		placeholders.Lock()
		defer placeholders.Unlock()
		for _, step := range undo {
			step()
		}
	}
	v := job.view
	for _, path := range job.policy.absolute(job.policy.Protect) {
		_, links := resolve(path)
		for link, target := range links {
			if v.access(link) == writable {
				undo = append(undo, func() { restoreLink(link, target) })
			}
		}
	}
	for _, path := range v.protected {
		if v.access(path) != writable {
			continue
		}
		held, err := holdPlaceholder(path)
		if err != nil {
			release()
			return nil, fmt.Errorf("protect %s: %w", path, err)
		}
		if held != nil {
			undo = append(undo, func() { dropPlaceholder(held) })
		}
		// A mount point cannot be renamed, so nor can a folder on the way be swapped.
		for folder, top := filepath.Dir(path), v.decider(path); within(folder, top) && folder != top; folder = filepath.Dir(folder) {
			v.rules[folder] = writable
		}
		v.rules[path] = readable
	}
	return release, nil
}

// holdPlaceholder makes sure that path exists. It returns nil for the user's own file.
func holdPlaceholder(path string) (*os.File, error) {
	placeholders.Lock()
	defer placeholders.Unlock()
	for {
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			if err := createPlaceholder(path); err != nil && !errors.Is(err, fs.ErrExist) {
				return nil, err
			}
			continue
		}
		if err != nil || !isPlaceholder(info) {
			return nil, err
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		_ = syscall.Flock(int(file.Fd()), syscall.LOCK_SH)
		if isStillPlaceholder(file) {
			return file, nil
		}
		file.Close()
	}
}

func createPlaceholder(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := createBlank(path); err != nil {
		return err
	}
	return os.Chtimes(path, time.Time{}, time.Unix(placeholderTime, 0))
}

func createBlank(path string) error {
	if !namesSettingsFile(path) {
		return os.Mkdir(path, 0o700)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if strings.HasPrefix(filepath.Ext(path), ".json") {
		_, err = file.WriteString("{}\n")
	} else if strings.HasSuffix(path, ".patch.yml") { // a list of patches, which may not be an empty file
		_, err = file.WriteString("[]\n")
	}
	if err = errors.Join(err, file.Close()); err != nil {
		os.Remove(path)
	}
	return err
}

func isPlaceholder(info fs.FileInfo) bool {
	return info.ModTime().Unix() == placeholderTime && (info.IsDir() || info.Mode().IsRegular() && info.Size() <= int64(len("{}\n")))
}

func isStillPlaceholder(file *os.File) bool {
	held, _ := file.Stat()
	named, err := os.Lstat(file.Name())
	return err == nil && os.SameFile(held, named) && isPlaceholder(named)
}

// DropPlaceholders removes those of the policy's protected paths that are placeholders which no sandbox holds.
func DropPlaceholders(policy Policy) {
	placeholders.Lock()
	defer placeholders.Unlock()
	for _, path := range policy.absolute(policy.Protect) {
		real, _ := resolve(path)
		if info, err := os.Lstat(real); err != nil || !isPlaceholder(info) {
			continue
		}
		if file, err := os.Open(real); err == nil {
			dropPlaceholder(file)
		}
	}
}

func dropPlaceholder(file *os.File) {
	defer file.Close()
	fd := int(file.Fd())
	if syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB) == nil && isStillPlaceholder(file) {
		os.Remove(file.Name())
	}
	// A child that is between fork and exec shares the descriptor, and would keep the lock.
	_ = syscall.Flock(fd, syscall.LOCK_UN)
}

// restoreLink puts back a protected symbolic link, which no mount can cover.
// What took its place is kept beside it.
func restoreLink(link, target string) {
	if now, _ := os.Readlink(link); now != target {
		_ = os.Rename(link, fmt.Sprintf("%s.rejected-%d", link, time.Now().UnixNano()))
		_ = os.Symlink(target, link)
	}
}
