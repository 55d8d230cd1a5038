package sandbox

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"troika/worktree/scan"
)

// selfKept are folders that Claude Code and Codex write in an ordinary run. A warning of those would be lost among false ones.
var selfKept = []string{"/plugins/store", "/skills/.system"}

// WatchSettings stands in for Protect under Landlock, which cannot make one file
// of a writable folder read-only. changed returns a sentence naming the protected
// files and folders that differ by then, or "". Nothing is put back: the edit may be the user's.
func WatchSettings(policy Policy) (changed func() string) { return Available().watchSettings(policy) }

func (k Kind) watchSettings(policy Policy) func() string {
	if k.mechanism != landlock {
		return func() string { return "" }
	}
	paths := policy.absolute(policy.Protect)
	before := make([][]byte, len(paths))
	for index, path := range paths {
		before[index] = stateOf(path)
	}
	return func() string {
		var changed []string
		for index, path := range paths {
			if !bytes.Equal(before[index], stateOf(path)) {
				changed = append(changed, path)
			}
		}
		if len(changed) == 0 {
			return ""
		}
		return fmt.Sprintf("%s changed while the harness ran, which Landlock cannot prevent; if that was not you, check it before you use the harness again.", strings.Join(changed, " and "))
	}
}

// stateOf changes when a file does, or any file in a folder, such as one of hooks.
// Those can be many and large, so their stamps stand for them.
func stateOf(path string) []byte {
	state := fileContent(path)
	real, _ := resolve(path)
	_ = filepath.WalkDir(real, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || file == real:
		case !entry.IsDir():
			state = fmt.Append(state, file, scan.Stamp(file))
		case slices.ContainsFunc(selfKept, func(name string) bool { return strings.HasSuffix(file, name) }):
			return fs.SkipDir
		}
		return nil
	})
	return state
}

// fileContent reads only a plain file of a sensible size, since a harness may have put anything there.
func fileContent(path string) []byte {
	const largest = 16 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	if info.Size() > largest {
		return fmt.Append(nil, info.Size(), info.ModTime())
	}
	content, _ := os.ReadFile(path)
	return content
}
