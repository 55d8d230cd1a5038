package worktree

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"troika/worktree/ignore"
	"troika/worktree/index"
	"troika/worktree/scan"
)

// maxPrivateIndex bounds what is read of an index that a harness wrote.
const maxPrivateIndex = 256 << 20

// writePrivateGit gives the tree, and each submodule in it, a .git of its own
// that borrows objects. Troika never runs git against one.
func (t *Tree) writePrivateGit(ctx context.Context, files []index.Entry, refs string) error {
	r, record := t.repo, &t.slot.record
	excluded := []string{r.userIgnores(), scratchRules}
	for _, path := range record.Copied {
		excluded = append(excluded, ignore.Literal(path))
	}
	top := map[string]string{"packed-refs": refs, "info/exclude": strings.Join(excluded, "\n") + "\n"}
	if branch := record.Base.Branch; branch != "" {
		top["HEAD"], top[branchPrefix+branch] = "ref: "+branchPrefix+branch+"\n", record.Base.Head+"\n"
	}
	settings := r.layout.privateSettings()
	if r.layout.sparse() {
		top["info/sparse-checkout"] = readText(filepath.Join(r.layout.gitDir, "info", "sparse-checkout"))
		top["config"] = formatConfig(append(settings, r.layout.pick("core.sparsecheckout", "core.sparsecheckoutcone")...))
	}
	record.Repositories = map[string]string{}
	for i, m := range slices.Concat([]module{{Commit: record.Base.Head, GitDir: r.CommonDir}}, record.Modules) {
		if len(index.Under(files, m.Dir)) == 0 && i > 0 {
			continue
		}
		committed, err := r.filesAt(ctx, m.Commit)
		if err != nil {
			return err
		}
		content := map[string]string{
			"HEAD":                    m.Commit + "\n",
			"config":                  formatConfig(settings),
			"objects/info/alternates": r.path(storeDir, "objects") + "\n" + filepath.Join(m.GitDir, "objects") + "\n",
		}
		for _, name := range mirrored {
			content[name] = readText(filepath.Join(m.GitDir, name))
		}
		if i == 0 {
			maps.Copy(content, top)
		}
		dir := filepath.Join(t.Path, m.Dir, ".git")
		if err := writeGitDir(dir, content); err != nil {
			return err
		}
		staged := index.File{Entries: withStamps(committed, m.Dir, files)}
		if err := staged.Write(filepath.Join(dir, "index"), 0o666, r.layout.hash); err != nil {
			return err
		}
		record.Repositories[m.Dir+".git/"] = historySignature(dir)
	}
	record.IndexStamp = scan.Stamp(filepath.Join(t.Path, ".git", "index"))
	return nil
}

// withStamps returns a commit's entries with the stamps of those that are
// unchanged in dir, so that the harness's first `git status` need not read them.
func withStamps(committed []index.Entry, dir string, files []index.Entry) []index.Entry {
	files = index.Under(files, dir)
	entries := make([]index.Entry, len(committed))
	for i, entry := range committed {
		for len(files) > 0 && files[0].Path[len(dir):] < entry.Path {
			files = files[1:]
		}
		entries[i] = entry.Bare()
		if len(files) > 0 && files[0].Path[len(dir):] == entry.Path {
			entries[i].Marks = files[0].Marks & index.Absent
			if files[0].Same(entry) {
				entries[i].Stamp = files[0].Stamp
			}
		}
	}
	return entries
}

// stagedPaths lists what the harness has in its index, which tells of `git add --force`.
// The index is read as bytes.
func (t *Tree) stagedPaths() []string {
	path := filepath.Join(t.Path, ".git", "index")
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxPrivateIndex || scan.Stamp(path) == t.slot.record.IndexStamp {
		return nil
	}
	file, _ := index.Read(path, t.repo.layout.hash)
	paths := make([]string, len(file.Entries))
	for i, entry := range file.Entries {
		paths[i] = entry.Path
	}
	return paths
}
