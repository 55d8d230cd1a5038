package land

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"troika/worktree"
	"troika/worktree/git"
	"troika/worktree/ignore"
	"troika/worktree/ondisk"
)

// copyLimit is the size up to which a file of the user's is lent as a copy, not a link.
const copyLimit = 1 << 20

const messageFile = "COMMIT_EDITMSG"

// rehearsal is a private repository in which the commit is staged, for the
// user's hooks to judge. They may stash, reset and reformat there, or be killed
// halfway, at no risk to the checkout. Its files are kept for the next landing.
type rehearsal struct {
	git.Dir
	links []string
}

func (r *rehearsal) gitPath(name string) string { return filepath.Join(r.Path(), ".git", name) }

func (s *session) rehearse(ctx context.Context, at target, tree worktree.Revision) (*rehearsal, error) {
	r := &rehearsal{Dir: git.In(filepath.Join(s.repo.OwnCache(), "landing", "tree"), s.repo.Env())}
	if err := s.makeRepository(ctx, r, at); err != nil {
		return r, err
	}
	// Hooks get a copy of the index. This one stays true to the files, and so finds what they changed.
	kept := filepath.Join(s.repo.OwnCache(), "landing", "index")
	_ = os.Remove(kept + ".lock")
	dir := withIndex(withoutHooks(r.Dir), kept).WithEnv("GIT_LFS_SKIP_SMUDGE=1")
	if err := dir.Run(ctx, "clean", "-ffdxq"); err != nil {
		return r, err
	}
	if err := dir.Run(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", string(tree)); err != nil {
		return r, err
	}
	if err := copyIndex(kept, r.gitPath("index")); err != nil {
		return r, err
	}
	return r, s.lend(ctx, r, at, tree)
}

// makeRepository gives the rehearsal the user's settings, refs and history, and nothing that it could damage.
func (s *session) makeRepository(ctx context.Context, r *rehearsal, at target) error {
	refs, err := s.repo.PackedRefs(ctx)
	if err != nil {
		return err
	}
	files := map[string]string{
		"config":                  s.rehearsalConfig(at),
		"objects/info/alternates": s.objects() + "\n",
		"packed-refs":             refs,
		"refs/heads/.keep":        "",
		"HEAD":                    "ref: " + refName(at.branch) + "\n",
	}
	files[refName(at.branch)] = at.tip + "\n"
	for _, name := range []string{"shallow", "info/exclude", "info/attributes"} {
		if content, err := os.ReadFile(filepath.Join(at.commonDir, name)); err == nil {
			files[name] = string(content)
		}
	}
	files["info/exclude"] += "\n"
	if content, err := os.ReadFile(filepath.Join(s.repo.GitDir(), "info", "sparse-checkout")); err == nil {
		files["info/sparse-checkout"] = string(content)
	}
	err = os.RemoveAll(r.gitPath(""))
	for name, content := range files {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(r.gitPath(name)), 0o700), os.WriteFile(r.gitPath(name), []byte(content), 0o600))
	}
	if hooks := filepath.Join(at.commonDir, "hooks"); err == nil && ondisk.Exists(hooks) {
		return r.link(hooks, ".git/hooks")
	}
	return err
}

func (s *session) rehearsalConfig(at target) string {
	settings := slices.DeleteFunc(s.repo.Settings(), func(setting git.Setting) bool {
		section, _, _ := strings.Cut(setting.Key, ".")
		return slices.Contains([]string{"include", "includeif", "extensions"}, section) || setting.Key == "core.worktree"
	})
	largeFiles := cmp.Or(s.repo.Setting("lfs.storage"), "lfs")
	if !filepath.IsAbs(largeFiles) {
		largeFiles = filepath.Join(at.commonDir, largeFiles)
	}
	// A relative hooks path, as husky sets, would name the task's copy of the hooks.
	settings = append(settings, git.Setting{Key: "core.hooksPath", Value: at.hooks}, git.Setting{Key: "lfs.storage", Value: largeFiles})
	for _, key := range []string{"core.bare", "core.fsmonitor", "core.splitIndex", "core.ignoreStat", "index.sparse"} {
		settings = append(settings, git.Setting{Key: key, Value: "false"})
	}
	return s.repo.ConfigFile(settings)
}

// lend adds what hooks would find in the checkout: installed tools and other
// ignored files, and the user's uncommitted work beside the commit. Git is told
// to overlook all of it, so that not even `git add -A` takes it in.
func (s *session) lend(ctx context.Context, r *rehearsal, at target, tree worktree.Revision) error {
	status, err := s.user.Fields(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")
	if err != nil {
		return err
	}
	changed, err := s.diff(ctx, at.tipTree, tree)
	if err != nil {
		return err
	}
	var names, overlaid []string
	committed, defines := map[string]bool{}, s.definesHooks(at)
	for _, e := range changed.edits {
		if committed[e.path] = true; defines(e.path) {
			names = append(names, e.path) // The user's version, so that a task cannot choose what runs.
		}
	}
	for _, line := range status {
		name := strings.TrimSuffix(line[3:], "/")
		if untracked := line[0] == '?' || line[0] == '!'; !committed[name] && (untracked || at.root == s.repo.Root) {
			names = append(names, name)
		}
	}
	known, err := r.Fields(ctx, "ls-files", "-z")
	if err != nil {
		return err
	}
	var excluded strings.Builder
	for _, name := range names {
		from, to := filepath.Join(s.repo.Root, name), filepath.Join(r.Path(), name)
		info, err := os.Lstat(from)
		if err != nil || foldersOf(r.Path()).behindLink(name) {
			continue
		}
		if _, isTracked := slices.BinarySearch(known, name); isTracked && info.Mode().IsRegular() {
			overlaid = append(overlaid, name)
			_ = os.Remove(to)
		} else if isTracked || ondisk.Exists(to) {
			continue
		} else {
			excluded.WriteString(ignore.Literal(name) + "\n")
		}
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return err
		}
		// A file that cannot be lent, such as an unreadable one, only matters if a hook then fails.
		if info.Mode().IsRegular() && info.Size() <= copyLimit {
			_ = copyFile(from, to, info.Mode())
		} else {
			_ = r.link(from, name)
		}
	}
	exclude, err := os.ReadFile(r.gitPath("info/exclude"))
	if err := errors.Join(err, os.WriteFile(r.gitPath("info/exclude"), append(exclude, excluded.String()...), 0o600)); err != nil || len(overlaid) == 0 {
		return err
	}
	_, err = withoutHooks(r.Dir).Feed(ctx, terminated(overlaid), "update-index", "--assume-unchanged", "-z", "--stdin")
	return err
}

func (r *rehearsal) link(from, name string) error {
	r.links = append(r.links, name)
	return link(from, filepath.Join(r.Path(), name))
}

// readMessage returns the commit message as the hooks left it, if that is a plain file of the rehearsal's.
func (r *rehearsal) readMessage() ([]byte, error) {
	file := r.gitPath(messageFile)
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || foldersOf(r.Path()).behindLink(".git/"+messageFile) {
		return nil, errors.New("a hook took the commit message's file away, so nothing was changed")
	}
	return os.ReadFile(file)
}

// takeBack removes the links into the checkout, so that no cleanup can ever follow one.
func (r *rehearsal) takeBack() {
	for _, name := range r.links {
		if !foldersOf(r.Path()).behindLink(name) {
			_ = os.Remove(filepath.Join(r.Path(), name))
		}
	}
	_ = os.RemoveAll(r.gitPath(""))
}
