package worktree

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"troika/worktree/diff"
	"troika/worktree/index"
	"troika/worktree/ondisk"
	"troika/worktree/scan"
)

// setupUnfinished stands for the key while setup runs, and after it fails.
const setupUnfinished = "unfinished"

// manifests are the files beside lock files that decide what gets installed.
var manifests = []string{
	"package.json", "pnpm-workspace.yaml", ".npmrc", ".yarnrc", ".yarnrc.yml", ".nvmrc", ".node-version", ".tool-versions",
	"pyproject.toml", "setup.py", "setup.cfg", "Pipfile", ".python-version", "go.mod", "go.work", "Cargo.toml",
	"Gemfile", "composer.json", "Makefile",
}

// Setup readies the tree by calling run for each command in turn. While the
// commands and lock files are unchanged, a tree gets a copy of what they made
// the first time instead. What setup makes never enters a diff.
func (t *Tree) Setup(ctx context.Context, commands []string, run func(ctx context.Context, command string) error) error {
	if len(commands) == 0 {
		return nil
	}
	var key string
	var done, fresh bool
	err := t.locked(ctx, func() error {
		// Lock files that the task itself has since changed, or broken, are the harness's to install.
		files, err := t.repo.filesOf(ctx, t.slot.record.Start)
		key = setupKey(commands, files)
		done, fresh = t.slot.record.Setup == key, t.slot.record.Setup == ""
		return err
	})
	if err != nil || done {
		return err
	}
	if !fresh {
		return t.runSetup(ctx, key, commands, run, false)
	}
	// Of many tasks that start together, one runs the commands and the rest copy.
	unlock, err := t.repo.lockSetup(ctx, key)
	if err != nil {
		return err
	}
	if !ondisk.Exists(t.repo.path(setupsDir, key)) {
		defer unlock()
		return t.runSetup(ctx, key, commands, run, true)
	}
	unlock()
	if err := t.locked(ctx, func() error { return t.restoreSetup(ctx, key) }); err == nil || ctx.Err() != nil {
		return err
	}
	return t.runSetup(ctx, key, commands, run, false)
}

// setupKey covers the commands, every lock file, manifest and submodule, and any file that a command names.
func setupKey(commands []string, files []index.Entry) string {
	parts := slices.Clone(commands)
	for _, file := range files {
		name := path.Base(file.Path)
		requirements := strings.HasSuffix(name, ".txt") && strings.Contains(file.Path, "requirements")
		if requirements || diff.IsLock(name) || slices.Contains(manifests, name) || strings.HasSuffix(name, ".patch") || file.Mode == index.Gitlink {
			parts = append(parts, file.Path, file.ID)
		}
	}
	for _, command := range commands {
		dirs, previous := []string{"."}, ""
		for word := range strings.FieldsFuncSeq(command, func(c rune) bool { return strings.ContainsRune(" \t\n\"';&|<>()=", c) }) {
			for _, dir := range dirs {
				name := path.Join(dir, filepath.ToSlash(word))
				if file, ok := index.Find(files, name); ok {
					parts = append(parts, file.Path, file.ID)
				} else if previous == "cd" && len(index.Under(files, name+"/")) > 0 {
					dirs = union(dirs, []string{name})
				}
			}
			previous = word
		}
	}
	return digest(parts...)
}

func (r *Repo) lockSetup(ctx context.Context, key string) (unlock func(), err error) {
	stored, _ := r.home.setups.LoadOrStore(key, make(chan struct{}, 1))
	lock := stored.(chan struct{})
	select {
	case lock <- struct{}{}:
		return func() { <-lock }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (t *Tree) runSetup(ctx context.Context, key string, commands []string, run func(context.Context, string) error, share bool) error {
	record := &t.slot.record
	var copied string
	err := t.locked(ctx, func() error {
		record.Setup, copied = setupUnfinished, t.copiedSignature()
		if err := t.freeze(ctx); err != nil {
			return err
		}
		// A task's own code or files must have had no part in what other tasks get.
		share = share && record.Frozen == record.Base.Files && record.Frozen == record.Start && !slices.ContainsFunc(record.Ignored, func(path string) bool {
			return !within(record.Copied, path) && !scratchPatterns().Match(path)
		})
		return nil
	})
	if err != nil {
		return err
	}
	var failure error
	for _, command := range commands {
		if failure = run(ctx, command); failure != nil {
			break
		}
	}
	return errors.Join(failure, t.unfreeze(ctx, func(uncancelled context.Context) error {
		last, found, err := t.restoreFrozen(uncancelled)
		if err != nil {
			return err
		}
		made := t.madeBySetup(last.files, found)
		if failure == nil {
			record.Setup = key
		}
		if err := t.endFreeze(made, found.Unrecordable); err != nil {
			return err
		}
		// A submodule that setup checked out is tied to this tree's .git, so no copy of it would work.
		if failure == nil && share && len(found.Unrecordable) == 0 && copied == t.copiedSignature() {
			// Without the cache, the next tree just runs the commands again.
			_ = t.cacheSetup(ctx, key, made, found.Empty)
		}
		return nil
	}))
}

func (t *Tree) copiedSignature() string {
	var parts []string
	for _, name := range t.slot.record.Copied {
		parts = append(parts, signature(filepath.Join(t.Path, name), ""))
	}
	return fmt.Sprint(parts)
}

// madeBySetup lists what is new. An unignored file stands for the topmost folder
// that holds nothing older, since nothing else would keep a later install there out
// of the diff. Beside an ignored one, the task's own files count as usual.
func (t *Tree) madeBySetup(files []index.Entry, found scan.Result) []string {
	var unignored []string
	for _, entry := range found.Suspects {
		name := entry.Path
		for end := range len(name) {
			if folder := name[:end+1]; name[end] == '/' && len(index.Under(files, folder)) == 0 && !leadsTo(t.slot.record.Ignored, folder) {
				name = folder
				break
			}
		}
		unignored = append(unignored, name)
	}
	unignored = union(unignored)
	return union(unignored, slices.DeleteFunc(t.newlyIgnored(found), func(name string) bool { return within(unignored, name) }))
}
