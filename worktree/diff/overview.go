package diff

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"troika/worktree/git"
)

// shortPatch is the longest patch that Overview returns.
const shortPatch = 64 << 10

// Overview returns what Files does. For a short change to text files, as most are,
// the same run of git also gives what Patch would write; for any other, patch is nil.
func Overview(ctx context.Context, store git.Dir, from, to string) (files []File, patch []byte, err error) {
	if from == to {
		return []File{}, nil, nil
	}
	// Git would load a huge file only to call it binary. This has it give up instead, and not take the file for one to fetch.
	wary := plain(store).WithEnv(fmt.Sprint("GIT_ALLOC_LIMIT=", binaryPast), "GIT_ALLOW_PROTOCOL=")
	output := &listAndPatch{patch: capped{room: shortPatch}}
	failure := wary.Stream(ctx, nil, output, compare(from, to, "--raw", "--numstat", "-z", "--patch", "--full-index")...)
	if output.listed {
		files = parseList(strings.Split(string(output.list), "\x00"))
	}
	if !output.listed || slices.ContainsFunc(files, func(file File) bool { return file.OldMode == gitlinkMode }) {
		files, err = Files(ctx, store, from, to)
		return files, nil, err
	}
	if failure != nil || slices.ContainsFunc(files, func(file File) bool { return file.Binary }) {
		return files, nil, nil
	}
	return files, output.patch.bytes, nil
}

// listAndPatch splits git's output at the empty field that ends its list of files.
type listAndPatch struct {
	list   []byte
	listed bool
	patch  capped
}

func (l *listAndPatch) Write(p []byte) (int, error) {
	if l.listed {
		return l.patch.Write(p)
	}
	searched := max(len(l.list)-1, 0)
	l.list = append(l.list, p...)
	end := bytes.Index(l.list[searched:], []byte{0, 0})
	if end < 0 {
		return len(p), nil
	}
	_, err := l.patch.Write(l.list[searched+end+2:])
	l.list, l.listed = l.list[:searched+end], true
	return len(p), err
}
