package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"troika/worktree/index"
	"troika/worktree/ondisk"
)

// module is a submodule whose files are in a tree. While they are unchanged a
// revision holds its commit; once edited, it holds the files.
type module struct {
	// Dir is its path with a final slash.
	Dir    string   `json:"dir"`
	Commit string   `json:"commit"`
	Files  Revision `json:"files"`
	// GitDir is the user's copy, which lends the objects.
	GitDir string `json:"git_dir"`
}

// expand replaces each submodule that the user has checked out by its files.
// The others stay empty folders, as they are for the user. Outer modules come first.
func (r *Repo) expand(ctx context.Context, files []index.Entry) ([]index.Entry, []module, error) {
	var modules []module
	isLink := func(entry index.Entry) bool { return entry.Mode == index.Gitlink }
	for links := index.Filter(files, isLink); len(links) > 0; links = links[1:] {
		m := module{Dir: links[0].Path + "/", Commit: toHex(links[0].ID), GitDir: gitDirOf(filepath.Join(r.Root, links[0].Path))}
		if m.GitDir == "" {
			continue
		}
		if err := r.borrow(filepath.Join(m.GitDir, "objects")); err != nil {
			return nil, nil, err
		}
		inner, err := r.filesAt(ctx, m.Commit)
		if ctx.Err() != nil {
			return nil, nil, context.Cause(ctx)
		}
		if err != nil || len(inner) == 0 {
			continue // The user has not fetched that commit.
		}
		changes := []index.Entry{{Path: links[0].Path}}
		for _, entry := range inner {
			changes = append(changes, index.Entry{Path: m.Dir + entry.Path, ID: entry.ID, Mode: entry.Mode})
		}
		m.Files = r.hashTree(inner)
		files, modules, links = index.Apply(files, changes), append(modules, m), append(links, index.Filter(changes, isLink)...)
	}
	return files, modules, nil
}

// withModulesOf adds to modules those of rev that it lacks.
func (r *Repo) withModulesOf(ctx context.Context, rev Revision, modules []module) ([]module, error) {
	if !ondisk.Exists(filepath.Join(r.Root, ".gitmodules")) {
		return modules, nil
	}
	files, err := r.filesOf(ctx, rev)
	if err != nil {
		return nil, err
	}
	_, more, err := r.expand(ctx, files)
	modules = append(modules, more...)
	slices.SortStableFunc(modules, func(a, b module) int { return strings.Compare(a.Dir, b.Dir) })
	return slices.CompactFunc(modules, func(a, b module) bool { return a.Dir == b.Dir }), err
}

// collapse is the reverse of expand, for the modules that are unchanged.
func (r *Repo) collapse(files []index.Entry, modules []module) []index.Entry {
	for _, m := range slices.Backward(modules) {
		inner := index.Under(files, m.Dir)
		if toHex(index.HashTree(r.layout.hash, m.Dir, inner, nil)) != string(m.Files) {
			continue
		}
		changes := []index.Entry{{Path: strings.TrimSuffix(m.Dir, "/"), ID: fromHex(m.Commit), Mode: index.Gitlink}}
		for _, entry := range inner {
			changes = append(changes, index.Entry{Path: entry.Path})
		}
		files = index.Apply(files, changes)
	}
	return files
}

// gitDirOf returns the folder that holds the objects of the checkout at dir, or "".
func gitDirOf(dir string) string {
	gitDir := filepath.Join(dir, ".git")
	if target, ok := strings.CutPrefix(readText(gitDir), "gitdir: "); ok {
		gitDir = resolve(dir, strings.TrimSpace(target))
	}
	gitDir = resolve(gitDir, strings.TrimSpace(readText(filepath.Join(gitDir, "commondir"))))
	if _, err := os.Stat(filepath.Join(gitDir, "objects")); err != nil {
		return ""
	}
	return gitDir
}
