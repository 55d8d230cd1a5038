package worktree

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"troika/worktree/index"
	"troika/worktree/ondisk"
)

// ErrNoTree means that an owner holds no tree.
var ErrNoTree = errors.New("the working tree is gone; its work is saved")

// Fork asks for a tree.
type Fork struct {
	// Owner holds the tree until Release. A tree that it already holds is released first.
	Owner string
	Base  Base
	// Files is what the tree starts with. Empty means Base.Files.
	Files Revision
	// Copy names more of the checkout's ignored files to copy in, as .gitignore patterns.
	Copy []string
	// Stable, if not empty, gives the same path each time. One owner at a time can have it.
	Stable string
	// Lane, if not empty, moves a spare to the path of that name, which is free again after Release.
	Lane string
}

// Fork gives an owner a tree of their own. Its private git has the base's head
// checked out, and shows everything newer as uncommitted.
func (r *Repo) Fork(ctx context.Context, fork Fork) (*Tree, error) {
	if err := r.checkID(fork.Base.Head); err != nil {
		return nil, err
	}
	earlier, err := r.heldBy(fork.Owner)
	if err == nil {
		err = earlier.Release(ctx)
	}
	if err != nil && !errors.Is(err, ErrNoTree) {
		return nil, err
	}
	pool := &r.home.pool
	defer pool.hurry()()
	files := cmp.Or(fork.Files, fork.Base.Files)
	dir, have, err := r.claimSlot(ctx, fork, files)
	if err != nil {
		return nil, err
	}
	tree := r.treeIn(&slot{dir: dir, record: record{Owner: fork.Owner}})
	err = tree.start(ctx, have, fork.Base, files, func() (err error) {
		tree.slot.record.Copied, err = r.copyLocalFiles(ctx, tree.Path, fork.Copy)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, removeAll(dir))
	}
	return tree, pool.update(func() { pool.held[fork.Owner], pool.latest = tree.slot, fork.Base.Files })
}

// claimSlot returns a slot that nobody else has, and what is in it.
func (r *Repo) claimSlot(ctx context.Context, fork Fork, rev Revision) (string, manifest, error) {
	if fork.Stable != "" {
		return r.claimStable(ctx, fork.Stable)
	}
	taken, err := r.home.pool.take(ctx, rev)
	if err != nil {
		return "", manifest{}, err
	}
	dir := taken.dir
	have, err := r.openSpare(ctx, taken)
	if err == nil && fork.Lane != "" {
		dir = filepath.Join(r.home.pool.dir, digest("lane", fork.Lane))
		// What is staged names the old path.
		err = cmp.Or(removeAll(filepath.Join(taken.dir, stagedDir)), os.Rename(taken.dir, dir))
	}
	if err != nil {
		return "", manifest{}, errors.Join(err, removeAll(taken.dir))
	}
	return dir, have, nil
}

// start puts files and a new private git in the tree, and records it. furnish,
// if not nil, runs once the files are there.
func (t *Tree) start(ctx context.Context, have manifest, base Base, files Revision, furnish func() error) error {
	r, record := t.repo, &t.slot.record
	var refs string
	var group errgroup.Group
	group.Go(func() error {
		return cmp.Or(r.anchor(ctx, base.Head), r.Keep(ctx, record.Owner, base.Files, files))
	})
	group.Go(func() (err error) {
		refs, err = r.PackedRefs(ctx)
		return err
	})
	filled, modules, err := r.fill(ctx, t.slot.dir, have, files)
	if err == nil && files != base.Files {
		// A submodule that files has spelled out is still one if the edit is taken back.
		modules, err = r.withModulesOf(ctx, base.Files, modules)
	}
	if err := cmp.Or(err, group.Wait()); err != nil {
		return err
	}
	record.Base, record.Start, record.Modules, record.Frozen = base, files, modules, ""
	if filled.rev != have.rev {
		group.Go(func() error { return r.writeManifest(t.slot.dir, filled) })
	}
	if furnish != nil {
		err = furnish()
	}
	if err == nil {
		err = t.writePrivateGit(ctx, filled.files, refs)
	}
	if err := cmp.Or(err, group.Wait()); err != nil {
		return err
	}
	return t.slot.save()
}

// fill changes a slot's files from have to those of rev.
func (r *Repo) fill(ctx context.Context, dir string, have manifest, rev Revision) (manifest, []module, error) {
	want, err := r.filesOf(ctx, rev)
	if err != nil {
		return manifest{}, nil, err
	}
	want, modules, err := r.expand(ctx, want)
	if err != nil {
		return manifest{}, nil, err
	}
	leaveOut, err := r.sparseRule(ctx)
	if err != nil {
		return manifest{}, nil, err
	}
	tree := filepath.Join(dir, treeDir)
	files, err := r.writeOut(ctx, tree, have.files, want, leaveOut)
	if err == nil && r.layout.foldsCase() {
		files, err = r.markCollisions(ctx, tree, files)
	}
	return manifest{fileList{rev, files}, have.flavor}, modules, err
}

// markCollisions finds the files that another, spelled in a different case, has
// overwritten. They must not look as if the task had deleted them.
func (r *Repo) markCollisions(ctx context.Context, tree string, files []index.Entry) ([]index.Entry, error) {
	if !index.Collide(files) {
		return files, nil
	}
	folder := r.folder(tree, files)
	folder.Own, folder.Skip = true, func(string, index.Stamp) bool { return true }
	found, err := folder.Scan(ctx)
	lost := make([]index.Entry, len(found.Gone))
	for i, gone := range found.Gone {
		lost[i], _ = index.Find(files, gone.Path)
		lost[i].Marks = index.Absent
	}
	return index.Apply(files, lost), err
}

// Tree finds the tree that an owner holds, also after a restart. If checks or a
// reset were cut short, or its folder or .git was deleted, it is first put right.
func (r *Repo) Tree(ctx context.Context, owner string) (*Tree, error) {
	tree, err := r.heldBy(owner)
	if err != nil {
		return nil, err
	}
	err = tree.locked(ctx, func() error {
		if ondisk.Exists(filepath.Join(tree.Path, ".git")) || tree.slot.unrecorded > 0 {
			return nil
		}
		return tree.reset(ctx, tree.slot.record.Base, "")
	})
	if err != nil {
		return nil, err
	}
	return tree, nil
}

func (r *Repo) heldBy(owner string) (*Tree, error) {
	var held *slot
	if err := r.home.pool.update(func() { held = r.home.pool.held[owner] }); err != nil {
		return nil, err
	}
	if held == nil {
		return nil, ErrNoTree
	}
	return r.treeIn(held), nil
}

// Owners lists those who hold a tree.
func (r *Repo) Owners() ([]string, error) {
	var owners []string
	err := r.home.pool.update(func() { owners = slices.Sorted(maps.Keys(r.home.pool.held)) })
	return owners, err
}

// OwnerAt returns who holds the tree that dir lies in, or "".
func (r *Repo) OwnerAt(dir string) (owner string, err error) {
	dir = realPath(dir) + string(filepath.Separator)
	err = r.home.pool.update(func() {
		for holder, slot := range r.home.pool.held {
			if strings.HasPrefix(dir, slot.dir+string(filepath.Separator)) {
				owner = holder
			}
		}
	})
	return owner, err
}

func (r *Repo) treeIn(s *slot) *Tree {
	return &Tree{Path: filepath.Join(s.dir, treeDir), repo: r, slot: s}
}
