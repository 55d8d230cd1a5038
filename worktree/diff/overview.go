package diff

import (
	"context"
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
	short := &capped{room: shortPatch}
	listed := &afterList{patch: short}
	err = plain(store).Stream(ctx, nil, listed, compare(from, to, "--raw", "--numstat", "-z", "--patch", "--full-index")...)
	if !listed.passed {
		files, err = Files(ctx, store, from, to)
		return files, nil, err
	}
	files = parseList(strings.Split(string(listed.list), "\x00"))
	if short.room < 0 {
		return files, nil, nil
	}
	if err != nil || slices.ContainsFunc(files, func(file File) bool { return file.Binary }) {
		return files, nil, err
	}
	return files, short.bytes, nil
}
