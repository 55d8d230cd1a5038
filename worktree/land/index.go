package land

import (
	"context"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"troika/worktree"
	"troika/worktree/git"
	"troika/worktree/index"
)

// indexPlan is the user's index as it was read, and what must change in it so
// that the same lines are staged on the new tip as on the old.
type indexPlan struct {
	stamp   fs.FileInfo
	entries []index.Entry
	// shift is carried over to the index, and takes edits there.
	shift Shift
	edits []edit
	// merged is the whole index before and after, if shift met the user's staged work.
	merged Shift
	// objects are blobs that only the store has yet.
	objects []string
}

func (t target) indexFile() string { return filepath.Join(t.gitDir, "index") }

func (t target) join(name string) string { return filepath.Join(t.root, name) }

// current reports whether the index is still the file that was read. Git replaces it on every write.
func (p indexPlan) current(at target) bool {
	now, err := os.Stat(at.indexFile())
	if p.stamp == nil || err != nil {
		return p.stamp == nil && err != nil
	}
	return os.SameFile(p.stamp, now) && p.stamp.ModTime().Equal(now.ModTime()) && p.stamp.Size() == now.Size()
}

func (s *session) readIndex(ctx context.Context, at target) (plan indexPlan, err error) {
	plan.stamp, _ = os.Stat(at.indexFile())
	if plan.entries, err = s.repo.ReadIndex(ctx, at.root, at.indexFile()); err != nil {
		return plan, err
	}
	if first := slices.IndexFunc(plan.entries, func(e index.Entry) bool { return e.Is(index.Unmerged) }); first >= 0 {
		return plan, fmt.Errorf("%s has an unresolved conflict in %s: resolve it and try again", plan.entries[first].Path, at.root)
	}
	return plan, nil
}

// staged returns the version of a path that the index has.
func (p indexPlan) staged(name string) entry {
	found, ok := index.Find(p.entries, name)
	if !ok {
		return entry{}
	}
	return entry{fmt.Sprintf("%06o", found.Mode), hex.EncodeToString([]byte(found.ID))}
}

// marked reports whether a path has one of the marks: Absent is git's skip-worktree bit, and Assumed its assume-unchanged bit.
func (p indexPlan) marked(name string, marks index.Mark) bool {
	found, _ := index.Find(p.entries, name)
	return found.Is(marks)
}

// planIndex carries shift over to the index, and keeps what the user has staged. tree, if known, is the new tip's.
func (s *session) planIndex(ctx context.Context, at target, shift Shift, tree worktree.Revision) (indexPlan, error) {
	plan, err := s.readIndex(ctx, at)
	if err != nil {
		return plan, err
	}
	plan.shift = shift
	changed, err := s.diff(ctx, shift.From, shift.To)
	if err != nil {
		return plan, err
	}
	// Only the shift from one tip to the next has a commit to bring its objects.
	if shift == (Shift{at.tipTree, tree}) && !plan.overlaps(changed.edits) {
		plan.edits = changed.edits
		return plan, nil
	}
	staged, err := s.stagedTree(ctx, at)
	if err != nil {
		return plan, err
	}
	merged, conflicts, err := s.repo.Merge(ctx, shift.From, staged, shift.To, everyFile)
	if err != nil {
		return plan, err
	}
	if len(conflicts) > 0 {
		return plan, fmt.Errorf("%w in %s: commit or unstage them and try again", errStagedConflict, list(conflicts))
	}
	if err := s.repo.Keep(ctx, "landings", staged, merged); err != nil {
		return plan, err
	}
	changed, err = s.diff(ctx, staged, merged)
	plan.merged, plan.edits, plan.objects = Shift{staged, merged}, changed.edits, changed.objects
	return plan, err
}

// overlaps reports whether anything is staged at, above or below an edited path.
func (p indexPlan) overlaps(edits []edit) bool {
	edited, fresh := map[string]bool{}, added(edits)
	for _, e := range edits {
		if p.staged(e.path) != e.old {
			return true
		}
		edited[e.path] = true
	}
	for name := range fresh {
		for dir := range parents(name) {
			if p.staged(dir).exists() && !edited[dir] {
				return true
			}
		}
		if slices.ContainsFunc(index.Under(p.entries, name+"/"), func(below index.Entry) bool { return !edited[below.Path] }) {
			return true
		}
	}
	return false
}

// stagedTree writes what is staged as a tree. It works on a copy, since write-tree rewrites the index that it reads.
func (s *session) stagedTree(ctx context.Context, at target) (worktree.Revision, error) {
	private := filepath.Join(s.dir, "index")
	defer os.Remove(private)
	_ = os.Remove(private + ".lock")
	if err := copyIndex(at.indexFile(), private); err != nil {
		return "", err
	}
	tree, err := withIndex(s.in(at.root), private).Output(ctx, "write-tree")
	return worktree.Revision(tree), err
}

// copyIndex keeps the time of the index, by which git tells which files it must read again.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return fmt.Errorf("read the index (`git reset` makes a new one): %w", err)
	}
	if err := copyFile(from, to, info.Mode()); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

func withIndex(dir git.Dir, file string) git.Dir { return dir.WithEnv("GIT_INDEX_FILE=" + file) }

// write makes the planned index at file.
func (p indexPlan) write(ctx context.Context, checkout git.Dir, at target, file string) error {
	if err := copyIndex(at.indexFile(), file); err != nil {
		return err
	}
	// In a sparse index, git 2.39 would add an entry twice. It shrinks the index again on its next write.
	dir := withIndex(checkout, file).WithOptions("-c", "index.sparse=false")
	if err := setEntries(ctx, dir, p.edits); err != nil {
		return err
	}
	flagged := map[string][]string{}
	for _, e := range p.edits {
		if p.marked(e.path, index.Absent) && e.new.exists() {
			flagged["--skip-worktree"] = append(flagged["--skip-worktree"], e.path)
		}
		if p.marked(e.path, index.Assumed) && e.new.exists() {
			flagged["--assume-unchanged"] = append(flagged["--assume-unchanged"], e.path)
		}
	}
	for flag, names := range flagged {
		if _, err := dir.Feed(ctx, terminated(names), "update-index", flag, "-z", "--stdin"); err != nil {
			return err
		}
	}
	return nil
}

func setEntries(ctx context.Context, dir git.Dir, edits []edit) error {
	var removals, additions []string
	for _, e := range edits {
		if e.new.exists() {
			additions = append(additions, e.new.Mode+" "+e.new.ID+"\t"+e.path)
		} else {
			removals = append(removals, "0 "+e.old.ID+"\t"+e.path)
		}
	}
	if len(edits) == 0 {
		return nil
	}
	_, err := dir.Feed(ctx, terminated(append(removals, additions...)), "update-index", "-z", "--index-info")
	return err
}

// refresh tells git that the files just written match the index. It is a courtesy
// to plumbing such as `git apply --index`: `git status` would find out by itself.
func (s *session) refresh(ctx context.Context, next *step, file string) {
	written, staged := map[string]entry{}, []string{}
	for _, file := range next.files {
		written[file.path] = file.new
	}
	for _, e := range next.index.edits {
		if e.new.exists() && written[e.path] == e.new {
			staged = append(staged, e.path)
		}
	}
	if len(staged) > 100 {
		staged = []string{"."} // git tries each path on each entry of the index
	}
	if len(staged) > 0 {
		_, _ = withIndex(s.in(next.root), file).WithOptions("--literal-pathspecs").
			Feed(ctx, terminated(staged), "add", "--refresh", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul")
	}
}
