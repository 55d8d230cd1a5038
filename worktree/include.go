package worktree

import (
	"context"
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"troika/worktree/ignore"
)

// includeFile lists, as .gitignore patterns, the ignored files that every tree needs.
const includeFile = ".worktreeinclude"

var (
	//go:embed patterns/scratch
	scratchRules string
	//go:embed patterns/local
	localRules string

	scratchPatterns = sync.OnceValue(func() ignore.Patterns { return ignore.Parse(scratchRules, false) })
)

// copyLocalFiles copies the wanted ignored files of the checkout into a tree, and returns their paths.
func (r *Repo) copyLocalFiles(ctx context.Context, tree string, extra []string) ([]string, error) {
	ignored, err := r.Ignored(ctx)
	if err != nil || len(ignored) == 0 {
		return nil, err
	}
	rules := []string{localRules, strings.ReplaceAll(r.ReadText(includeFile), "\r", "\n")}
	if r.isHome() {
		// In a repository of dotfiles, the harnesses' folders hold their logins.
		rules = rules[1:]
	}
	for _, pattern := range extra {
		if rest, ok := strings.CutPrefix(filepath.ToSlash(pattern), "./"); ok {
			pattern = "/" + rest
		}
		rules = append(rules, filepath.ToSlash(pattern))
	}
	wanted := r.selectIgnored(ignore.Parse(strings.Join(rules, "\n"), r.layout.foldsCase()), ignored)
	if len(wanted) == 0 {
		return nil, nil
	}
	root, err := os.OpenRoot(tree)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var copied []string
	for _, name := range wanted {
		// A link is copied as what it leads to, so that the tree cannot write through it.
		source, err := filepath.EvalSymlinks(filepath.Join(r.Root, name))
		if _, taken := root.Lstat(strings.TrimSuffix(name, "/")); err != nil || taken == nil {
			continue
		}
		if info, err := os.Stat(source); err == nil && info.IsDir() && !strings.HasSuffix(name, "/") {
			name += "/"
		}
		skip := func(inner string) bool { return r.neverCopied(inner + "/") }
		if err := (copier{to: root, skipFolder: skip}).copy(ctx, source, strings.TrimSuffix(name, "/")); err != nil {
			return nil, fmt.Errorf("copy %s: %w", name, err)
		}
		copied = append(copied, name)
	}
	slices.Sort(copied)
	return copied, nil
}

// selectIgnored returns the paths, at or below the given ones, that the patterns cover.
func (r *Repo) selectIgnored(patterns ignore.Patterns, paths []string) []string {
	var selected []string
	for _, name := range paths {
		folder := strings.HasSuffix(name, "/")
		switch {
		case r.neverCopied(name):
		case patterns.Match(name):
			selected = append(selected, name)
		case folder && patterns.Reaches(name):
			entries, _ := os.ReadDir(filepath.Join(r.Root, name))
			inner := make([]string, len(entries))
			for i, entry := range entries {
				if inner[i] = name + entry.Name(); entry.Type() == fs.ModeDir {
					inner[i] += "/"
				}
			}
			selected = append(selected, r.selectIgnored(patterns, inner)...)
		}
	}
	return selected
}

// neverCopied accepts Troika's own files, and scratch folders such as a harness's other checkouts.
func (r *Repo) neverCopied(name string) bool {
	return name == BriefFile || name == r.ownFolderInCheckout() || strings.HasSuffix(name, "/") && scratchPatterns().Match(name)
}

// ReadText returns a file of the checkout as UTF-8, or "" when there is none.
// It also reads UTF-16, which Notepad and PowerShell save.
func (r *Repo) ReadText(name string) string {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), readText(filepath.Join(r.Root, name)))
	return text
}
