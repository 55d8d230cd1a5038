package worktree

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"troika/worktree/git"
	"troika/worktree/index"
)

// ReadIndex lists what is staged in the repository's checkout at root, whose index is file.
func (r *Repo) ReadIndex(ctx context.Context, root, file string) ([]index.Entry, error) {
	read, err := index.Read(file, r.layout.hash)
	switch {
	case errors.Is(err, index.ErrUnreadable):
		return listIndex(ctx, git.In(root, r.env))
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	}
	return read.Entries, err
}

// listIndex asks git for a split or sparse index. The entries have no stamps.
func listIndex(ctx context.Context, checkout git.Dir) ([]index.Entry, error) {
	lines, err := checkout.Fields(ctx, "ls-files", "--stage", "-v", "-z")
	entries := make([]index.Entry, len(lines))
	marks := map[string]index.Mark{"S": index.Absent, "s": index.Absent | index.Assumed, "h": index.Assumed, "M": index.Unmerged, "m": index.Unmerged}
	for i, line := range lines {
		// TAG MODE ID STAGE <tab> PATH
		about, path, _ := strings.Cut(line, "\t")
		parts := strings.Fields(about)
		entries[i] = index.Entry{Path: path, Mode: parseMode(parts[1]), ID: fromHex(parts[2]), Marks: marks[parts[0]]}
	}
	return slices.CompactFunc(entries, func(a, b index.Entry) bool { return a.Path == b.Path }), err
}
