package worktree

import (
	"context"
	"fmt"
	"os"

	"troika/worktree/git"
)

// Merge combines two changes of one base, in the store alone. With conflicts,
// merged holds their markers. The result is not pinned. Files that match one of
// the patterns byLines merge line by line, whatever driver their attributes name.
func (r *Repo) Merge(ctx context.Context, base, ours, theirs Revision, byLines ...string) (merged Revision, conflicts []string, err error) {
	switch {
	case ours == base || ours == theirs:
		return theirs, nil, nil
	case theirs == base:
		return ours, nil, nil
	}
	// Git 2.39 finds the merge base itself, so both sides get it as their parent.
	parent, err := r.writeCommit(base, "")
	if err != nil {
		return "", nil, err
	}
	// The sides' names appear in the markers. A git folder of their own, which
	// shares the store's objects, lets merges run side by side under the same names.
	view := r.tempPath()
	defer os.RemoveAll(view)
	files := map[string]string{
		"HEAD":            "ref: refs/heads/none\n",
		"config":          formatConfig(r.layout.formatSettings()),
		"info/attributes": readText(r.path(storeDir, "info", "attributes")),
	}
	for _, pattern := range byLines {
		files["info/attributes"] += "\n" + git.Quote(pattern) + " merge=text"
	}
	for name, rev := range map[string]Revision{"ours": ours, "theirs": theirs} {
		commit, err := r.writeCommit(rev, parent)
		if err != nil {
			return "", nil, err
		}
		files[branchPrefix+name] = commit + "\n"
	}
	if err := writeGitDir(view, files); err != nil {
		return "", nil, err
	}
	// The checkout lends its .gitattributes, which may name a way to merge.
	fields, err := r.storeOver(r.Root).WithOptions("--git-dir="+view).WithEnv("GIT_OBJECT_DIRECTORY="+r.path(storeDir, "objects")).
		WithConfig(git.Setting{Key: "merge.directoryRenames", Value: "false"}, git.Setting{Key: "core.fsync", Value: "loose-object"}).
		Fields(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", "ours", "theirs")
	if err != nil && !git.Exited(err, 1) || len(fields) == 0 {
		return "", nil, fmt.Errorf("merge: %w", err)
	}
	if err != nil {
		conflicts = fields[1:]
	}
	return Revision(fields[0]), conflicts, nil
}

func (r *Repo) writeCommit(rev Revision, parent string) (string, error) {
	if err := r.checkID(string(rev)); err != nil {
		return "", err
	}
	if parent != "" {
		parent = "parent " + parent + "\n"
	}
	const who = "Troika <troika@localhost> 0 +0000"
	return r.writeObject("commit", fmt.Appendf(nil, "tree %s\n%sauthor %s\ncommitter %s\n\nMerge side\n", rev, parent, who, who))
}
