package diff

import (
	"context"
	"slices"
	"strings"

	"troika/worktree/git"
)

// Submodules names the submodules that a change edits, moves or removes.
func Submodules(ctx context.Context, store git.Dir, from, to string) ([]string, error) {
	files, err := listRaw(ctx, store, from, to, "--no-renames")
	var names []string
	for _, file := range files {
		if file.OldMode == gitlinkMode || file.NewMode == gitlinkMode {
			names = append(names, file.Path)
		}
	}
	return names, err
}

// openSubmodules returns from with a submodule's files in place of its commit,
// wherever the change has files there. Only real edits then differ.
func openSubmodules(ctx context.Context, store git.Dir, from string, files []File) (string, error) {
	var changes []change
	for _, link := range files {
		if link.OldMode != gitlinkMode || link.Status != Deleted ||
			!slices.ContainsFunc(files, func(file File) bool { return strings.HasPrefix(file.Path, link.Path+"/") }) {
			continue
		}
		lines, err := store.Fields(ctx, "ls-tree", "-r", "-z", link.OldBlob)
		if err != nil {
			continue // The user no longer has that commit, so every file shows as new.
		}
		changes = append(changes, change{path: link.Path, mode: noMode, id: link.OldBlob})
		for _, line := range lines {
			about, path, _ := strings.Cut(line, "\t")
			parts := strings.Fields(about)
			changes = append(changes, change{path: link.Path + "/" + path, mode: parts[0], id: parts[2]})
		}
	}
	return edit(ctx, store, from, changes)
}
