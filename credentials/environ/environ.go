// Package environ holds a sender's environment. The engine serves many senders,
// so no code below it reads the process's own variables or PATH.
package environ

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Env is a list of NAME=value entries. A later entry wins.
type Env []string

// Lookup returns the value of name and whether it is set.
func (e Env) Lookup(name string) (string, bool) {
	for _, entry := range slices.Backward(e) {
		if key, value, _ := strings.Cut(entry, "="); sameName(key, name) {
			return value, true
		}
	}
	return "", false
}

// Get returns the value of name, or "" when it is not set.
func (e Env) Get(name string) string {
	value, _ := e.Lookup(name)
	return value
}

// With returns a copy with the NAME=value entries added. It is never nil, since
// a nil Cmd.Env inherits everything.
func (e Env) With(entries ...string) Env {
	return append(append(make(Env, 0, len(e)+len(entries)), e...), entries...)
}

// Without returns a copy that lacks the named variables.
func (e Env) Without(names ...string) Env {
	return slices.DeleteFunc(e.With(), func(entry string) bool {
		key, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(names, func(name string) bool { return sameName(key, name) })
	})
}

// Home returns the sender's home folder.
func (e Env) Home() string {
	if runtime.GOOS == "windows" {
		return e.Get("USERPROFILE")
	}
	return e.Get("HOME")
}

// ExpandHome replaces a leading ~ with the sender's home folder.
func (e Env) ExpandHome(path string) string {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return filepath.Join(e.Home(), path[1:])
	}
	return path
}

// LookPath finds a program on this environment's PATH. Relative PATH entries are
// skipped: they would run whatever a repository happens to hold.
func (e Env) LookPath(program string) (string, error) {
	if program = e.ExpandHome(program); filepath.IsAbs(program) {
		return exec.LookPath(program)
	}
	for _, dir := range filepath.SplitList(e.Get("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s: %w", program, exec.ErrNotFound)
}

func sameName(a, b string) bool {
	return a == b || runtime.GOOS == "windows" && strings.EqualFold(a, b)
}
