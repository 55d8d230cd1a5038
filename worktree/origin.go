package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"troika/credentials/environ"
)

// origin says which repository a data folder belongs to.
type origin struct {
	Root      string `json:"root"`
	CommonDir string `json:"common_dir"`
}

// checkouts lists where the repository may be checked out: the one that had the first task can have been removed.
func (o origin) checkouts() []string {
	roots := []string{o.Root, filepath.Dir(o.CommonDir)}
	linked, _ := os.ReadDir(filepath.Join(o.CommonDir, "worktrees"))
	for _, entry := range linked {
		dir := filepath.Join(o.CommonDir, "worktrees", entry.Name())
		roots = append(roots, filepath.Dir(resolve(dir, strings.TrimSpace(readText(filepath.Join(dir, "gitdir"))))))
	}
	return roots
}

// origins returns the origin of each data folder.
func (m *Manager) origins() (map[string]origin, error) {
	entries, err := os.ReadDir(m.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	origins := map[string]origin{}
	for _, entry := range entries {
		data := filepath.Join(m.dir, entry.Name())
		var from origin
		if entry.IsDir() && readJSON(filepath.Join(data, originFile), &from) == nil {
			origins[data] = from
		}
	}
	return origins, nil
}

// All opens one checkout of each repository that has a data folder and is still there.
func (m *Manager) All(ctx context.Context, env environ.Env) ([]*Repo, error) {
	origins, err := m.origins()
	var repos []*Repo
	for data, from := range origins {
		for _, root := range from.checkouts() {
			// Opening another repository that has taken the path would give it a data folder.
			if found, err := m.layoutOf(ctx, root, env); err != nil || m.dataOf(found) != data {
				continue
			}
			if repo, err := m.Open(ctx, root, env); err == nil {
				repos = append(repos, repo)
				break
			}
		}
	}
	return repos, err
}
