package land

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"troika/worktree"
	"troika/worktree/git"
)

// outputLimit is how much of the end of a hook's output is kept.
const outputLimit = 16 << 10

const confinedHint = "It ran in the sandbox, since nobody has reviewed the change; `troika land` runs hooks outside it."

func (t target) hasHook(name string) bool {
	info, err := os.Stat(filepath.Join(t.hooks, name))
	return err == nil && !info.IsDir() && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows")
}

// runCommitHooks puts tree and the message through the hooks that `git commit`
// would run, and returns the message as they left it.
func (s *session) runCommitHooks(ctx context.Context, at target, tree worktree.Revision, change Change, message string) (string, error) {
	due := slices.DeleteFunc([]string{"pre-commit", "prepare-commit-msg", "commit-msg"}, func(hook string) bool {
		return !at.hasHook(hook) || change.SkipHooks && hook != "prepare-commit-msg"
	})
	if len(due) == 0 {
		return message, nil
	}
	place, err := s.rehearse(ctx, at, tree)
	defer place.takeBack()
	if err != nil {
		return "", fmt.Errorf("prepare a tree for your hooks: %w", err)
	}
	file := place.gitPath(messageFile)
	if err := os.WriteFile(file, []byte(message), 0o600); err != nil {
		return "", err
	}
	args := map[string][]string{"prepare-commit-msg": {file, "message"}, "commit-msg": {file}}
	for _, hook := range due {
		if err := s.runHook(ctx, place.Path(), []string{"GIT_INDEX_FILE=" + place.gitPath("index")}, at.hooks, hook, args[hook]...); err != nil {
			return "", err
		}
	}
	if err := s.refuseRewrite(ctx, place, tree, change.Files); err != nil {
		return "", err
	}
	edited, err := place.readMessage()
	if err != nil {
		return "", err
	}
	return tidyMessage(string(edited))
}

// runHook runs one of the hooks in the folder hooks, at root and with more variables.
func (s *session) runHook(ctx context.Context, root string, env []string, hooks, hook string, args ...string) error {
	env, args = append(env, "GIT_EDITOR=:"), append([]string{"hook", "run", hook, "--"}, args...)
	if s.confine != nil {
		output, ok, err := s.confine(ctx, root, script(slices.Concat([]string{"env"}, env, []string{"git", "-c", "core.hooksPath=" + hooks}, args)))
		if err != nil || ok {
			return err
		}
		return &HookError{Hook: hook, Output: strings.TrimSpace(output + "\n" + confinedHint)}
	}
	err := withHooks(git.In(root, s.repo.Env()), hooks).WithEnv(env...).Tethered().Run(ctx, args...)
	if failure, ok := errors.AsType[*git.Error](err); ok {
		output := failure.Stderr[max(0, len(failure.Stderr)-outputLimit):]
		return &HookError{Hook: hook, Output: strings.ToValidUTF8(output, "")}
	}
	return err
}

// script quotes a command's words for sh.
func script(words []string) string {
	for i, word := range words {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(words, " ")
}

// refuseRewrite sends the change back to review if the hooks staged anything.
func (s *session) refuseRewrite(ctx context.Context, place *rehearsal, tree, reviewed worktree.Revision) error {
	// The store reads the index, since git would obey what a confined hook left in the rehearsal's settings.
	store := borrowing(s.store, place.gitPath("objects"))
	out, err := withIndex(store, place.gitPath("index")).Output(ctx, "write-tree")
	rewritten := worktree.Revision(out)
	if err != nil || rewritten == tree {
		return err
	}
	edited, err := diffIn(ctx, store, tree, rewritten)
	if err != nil {
		return err
	}
	if err := pack(ctx, s.store, place.gitPath("objects"), s.objects(), edited.objects); err != nil {
		return err
	}
	files, conflicts, err := s.repo.Merge(ctx, tree, reviewed, rewritten, everyFile)
	if err != nil {
		return err
	}
	if len(conflicts) > 0 || files == reviewed {
		return &HookError{Hook: "pre-commit", Output: fmt.Sprintf(
			"It rewrites lines of %s that are not the task's. Commit your own work there first, or land with --no-verify.", list(paths(edited.edits)))}
	}
	return &RewrittenError{Paths: paths(edited.edits), Files: files}
}

// hookHomes are the places in the checkout where hooks live.
func (s *session) hookHomes(at target) []string {
	homes := []string{at.hooks}
	if filepath.Base(at.hooks) == "_" {
		homes = append(homes, filepath.Dir(at.hooks)) // Husky's stubs run the scripts one folder up.
	}
	items, _ := os.ReadDir(at.hooks)
	for _, item := range items {
		if item.Type() == os.ModeSymlink {
			if script, err := filepath.EvalSymlinks(filepath.Join(at.hooks, item.Name())); err == nil {
				homes = append(homes, script)
			}
		}
	}
	return homes
}

// definesHooks returns a test for the files that are hooks, or that tell a hook manager what to run.
func (s *session) definesHooks(at target) func(name string) bool {
	homes := s.hookHomes(at)
	managers := []string{".pre-commit-config.", "lefthook.", "lefthook-local.", ".lefthook", ".huskyrc", "husky.config.",
		".lintstagedrc", "lint-staged.config.", ".commitlintrc", "commitlint.config.", ".overcommit.yml"}
	return func(name string) bool {
		full := filepath.Join(s.repo.Root, name)
		return slices.ContainsFunc(homes, func(home string) bool {
			return strings.HasPrefix(full+string(filepath.Separator), home+string(filepath.Separator))
		}) ||
			slices.ContainsFunc(managers, func(start string) bool {
				return strings.HasPrefix(name, start) || strings.HasPrefix(filepath.Base(name), start)
			})
	}
}

// touchesHooks reports whether a hook that ran after the files are swapped might be one that the task wrote.
func (s *session) touchesHooks(next *step) bool {
	defines := s.definesHooks(next.target)
	return slices.ContainsFunc(next.files, func(file swap) bool { return defines(file.path) })
}

// runPostCommit returns a notice if the hook could not do its work. As in git, that undoes nothing.
func (s *session) runPostCommit(ctx context.Context, next *step) string {
	if !next.announce || !next.hasHook("post-commit") {
		return ""
	}
	if s.touchesHooks(next) {
		return "Your post-commit hook was not run, since the change edits your hooks."
	}
	err := s.runHook(ctx, next.root, nil, next.hooks, "post-commit")
	if failure, ok := errors.AsType[*HookError](err); ok {
		return strings.TrimSpace("Your post-commit hook failed. " + failure.Output)
	}
	return ""
}
