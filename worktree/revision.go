package worktree

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"troika/worktree/index"
	"troika/worktree/ondisk"
)

// parallelWrites lets the file system commit several objects in one flush.
const parallelWrites = 8

// Keep pins revisions in the store under a name. They then survive whatever the
// user rewrites and prunes.
func (r *Repo) Keep(ctx context.Context, name string, revs ...Revision) error {
	for _, rev := range revs {
		if err := r.secure(ctx, rev); err != nil {
			return fmt.Errorf("keep %s: %w", rev, err)
		}
		if err := r.pin(name, rev, false); err != nil {
			return fmt.Errorf("keep %s: %w", rev, err)
		}
	}
	return nil
}

// secure sees that each object of rev is the store's own, or lies under an anchored commit.
func (r *Repo) secure(ctx context.Context, rev Revision) error {
	if cover, ok := r.home.memory.covers.get(rev); ok && r.anchor(ctx, cover) == nil {
		return nil
	}
	if err := r.checkID(string(rev)); err != nil {
		return err
	}
	_, cover, err := r.head(ctx)
	if err != nil {
		return err
	}
	if err := r.anchor(ctx, cover); err != nil {
		return err
	}
	fields, err := r.Store().Fields(ctx, "diff-tree", "-r", "-t", "-z", "--no-renames", cover, string(rev))
	if err != nil {
		return err
	}
	ids, covered := []string{string(rev)}, map[string]bool{}
	for change := range slices.Chunk(fields, 2) {
		// :OLDMODE NEWMODE OLDID NEWID STATUS
		parts := strings.Fields(change[0])
		if covered[parts[2]] = true; parts[4] != "D" && parts[1] != "160000" {
			ids = append(ids, parts[3])
		}
	}
	if err := r.own(ctx, slices.DeleteFunc(union(ids), func(id string) bool { return covered[id] })); err != nil {
		return err
	}
	r.home.memory.covers.set(rev, cover)
	return nil
}

func (r *Repo) checkID(id string) error {
	if len(id) != 2*r.layout.hash.Size() || len(fromHex(id)) != r.layout.hash.Size() {
		return fmt.Errorf("%q is not a git object id", id)
	}
	return nil
}

// treeOf returns a commit's revision.
func (r *Repo) treeOf(ctx context.Context, commit string) (Revision, error) {
	if rev, ok := r.home.memory.trees.get(commit); ok {
		return rev, nil
	}
	id, err := r.Store().Output(ctx, "rev-parse", "--verify", "--end-of-options", commit+"^{tree}")
	if err == nil {
		r.home.memory.trees.set(commit, Revision(id))
	}
	return Revision(id), err
}

// filesAt lists a commit's files.
func (r *Repo) filesAt(ctx context.Context, commit string) ([]index.Entry, error) {
	rev, err := r.treeOf(ctx, commit)
	if err != nil {
		return nil, err
	}
	return r.filesOf(ctx, rev)
}

// filesOf lists a revision's files. The list is shared, and its stamps and marks mean nothing.
func (r *Repo) filesOf(ctx context.Context, rev Revision) ([]index.Entry, error) {
	if files, ok := r.home.memory.list(rev); ok {
		return files, nil
	}
	if err := r.checkID(string(rev)); err != nil {
		return nil, err
	}
	lines, err := r.Store().Fields(ctx, "ls-tree", "-r", "-z", string(rev))
	if err != nil {
		return nil, err
	}
	files := make([]index.Entry, len(lines))
	for i, line := range lines {
		// MODE TYPE ID <tab> PATH
		about, path, _ := strings.Cut(line, "\t")
		if !index.SafePath(path) {
			return nil, fmt.Errorf("%s holds the path %q, which git forbids: remove it, or start from another commit", rev, path)
		}
		files[i] = index.Entry{Path: path, Mode: parseMode(about[:6]), ID: fromHex(about[strings.LastIndexByte(about, ' ')+1:])}
	}
	index.Sort(files)
	// Old programs wrote trees that hash differently. Later revisions refer to the usual form.
	if r.hashTree(files) != rev {
		_, trees := r.buildTrees(files, files)
		if err := r.writeTrees(trees); err != nil {
			return nil, err
		}
	}
	r.home.memory.remember(rev, files)
	return files, nil
}

func parseMode(octal string) uint32 {
	mode, _ := strconv.ParseUint(octal, 8, 32)
	return uint32(mode)
}

func (r *Repo) hashTree(files []index.Entry) Revision {
	return Revision(toHex(index.HashTree(r.layout.hash, "", files, nil)))
}

// saveRevision writes files as a revision, owning each object that before lacks.
// What before borrows must lie under the commit cover.
func (r *Repo) saveRevision(ctx context.Context, before fileList, files []index.Entry, cover string) (Revision, error) {
	changes := index.Diff(before.files, files)
	if len(changes) == 0 {
		return before.rev, nil
	}
	rev, trees := r.buildTrees(files, changes)
	if known, _ := r.home.memory.covers.get(rev); known != cover || !ondisk.Exists(r.objectPath(string(rev))) {
		if err := r.own(ctx, newBlobs(before.files, changes)); err != nil {
			return "", err
		}
		if err := r.writeTrees(trees); err != nil {
			return "", err
		}
		r.home.memory.covers.set(rev, cover)
	}
	r.home.memory.remember(rev, files)
	return rev, nil
}

// newBlobs lists the contents that changes bring. A file that was moved or copied brings none.
func newBlobs(before, changes []index.Entry) []string {
	brought := map[string]bool{}
	for _, change := range changes {
		if change.Mode != 0 && change.Mode != index.Gitlink {
			brought[change.ID] = true
		}
	}
	for i := range before {
		delete(brought, before[i].ID)
	}
	ids := make([]string, 0, len(brought))
	for id := range brought {
		ids = append(ids, toHex(id))
	}
	return ids
}

// buildTrees returns the revision of files, and the tree objects that lead to the changes.
func (r *Repo) buildTrees(files, changes []index.Entry) (rev Revision, trees [][]byte) {
	id := index.HashTree(r.layout.hash, "", files, func(dir, _ string, content []byte) {
		if dir == "" || len(index.Under(changes, dir)) > 0 {
			trees = append(trees, slices.Clone(content))
		}
	})
	return Revision(toHex(id)), trees
}

func (r *Repo) writeTrees(trees [][]byte) error {
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	for _, content := range trees {
		group.Go(func() error {
			_, err := r.writeObject("tree", content)
			return err
		})
	}
	return group.Wait()
}
