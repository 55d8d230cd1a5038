// Package setup works out from a repository's files how to ready a tree and how to check it.
package setup

import (
	"context"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"troika/worktree"
)

// maxFolders bounds how many folders below the root are taken for projects of their own.
const maxFolders = 4

// Proposal is what a repository's configuration could say. Commands are for a
// POSIX shell at the top of a tree.
type Proposal struct {
	Setup  []string `json:"setup"`
	Copy   []string `json:"copy"`
	Checks []string `json:"checks"`
}

// Empty reports whether there is nothing to propose.
func (p Proposal) Empty() bool { return len(p.Setup)+len(p.Copy)+len(p.Checks) == 0 }

// steps is what one toolchain proposes for one folder.
type steps struct {
	setup, checks []string
	// tests says that one of the checks runs tests.
	tests bool
	// workspace says that these steps cover the folders below too.
	workspace bool
}

// toolchains each return nil for a folder that is not theirs.
var toolchains = []func(project) *steps{node, python, golang, cargo}

// localSettings are ignored files that a project usually needs to run.
var localSettings = []string{".env", ".env.local", ".env.development", ".env.development.local", ".env.test", ".env.test.local", ".dev.vars"}

// folderWords name folders whose projects are not the repository's own.
var folderWords = []string{"example", "sample", "demo", "doc", "test", "fixture", "vendor", "third", "bench", "template", "tool", "script"}

// Propose reads the checkout's root and the folders directly below it. It runs nothing.
func Propose(ctx context.Context, repo *worktree.Repo) (Proposal, error) {
	files, err := repo.Files(ctx)
	if err != nil {
		return Proposal{}, err
	}
	ignored, err := repo.Ignored(ctx)
	if err != nil {
		return Proposal{}, err
	}
	proposal := Proposal{Setup: []string{}, Copy: []string{}, Checks: []string{}}
	for _, name := range ignored {
		if slices.Contains(localSettings, path.Base(name)) && !strings.HasSuffix(name, "/") {
			proposal.Copy = append(proposal.Copy, name)
		}
	}
	root, tested, below := project{repo: repo, files: files}, false, 0
	for _, toolchain := range toolchains {
		for _, p := range append([]project{root}, root.folders()...) {
			found := toolchain(p)
			if found == nil || p.dir != "" && below == maxFolders {
				continue
			}
			if p.dir != "" {
				below++
			}
			proposal.Setup = append(proposal.Setup, p.inFolder(found.setup)...)
			proposal.Checks = append(proposal.Checks, p.inFolder(found.checks)...)
			if tested = tested || found.tests; found.workspace && p.dir == "" {
				break
			}
		}
	}
	if !tested {
		proposal.Checks = append(proposal.Checks, makeTests(root)...)
	}
	return proposal, nil
}

// project is one folder of the checkout.
type project struct {
	repo *worktree.Repo
	// dir is "" or ends in a slash, and files are the sorted paths below it.
	dir   string
	files []string
}

func (p project) has(name string) bool {
	_, found := slices.BinarySearch(p.files, p.dir+name)
	return found
}

func (p project) read(name string) string {
	if !p.has(name) {
		return ""
	}
	return p.repo.ReadText(p.dir + name)
}

func (p project) folders() []project {
	var folders []project
	for start, end := 0, 0; start < len(p.files); start = end {
		name, _, nested := strings.Cut(p.files[start], "/")
		for end = start + 1; nested && end < len(p.files) && strings.HasPrefix(p.files[end], name+"/"); {
			end++
		}
		aside := name[0] == '.' || slices.ContainsFunc(folderWords, func(word string) bool { return strings.HasPrefix(name, word) })
		if nested && !aside {
			folders = append(folders, project{repo: p.repo, dir: name + "/", files: p.files[start:end]})
		}
	}
	return folders
}

func (p project) inFolder(commands []string) []string {
	if p.dir == "" {
		return commands
	}
	placed := make([]string, len(commands))
	for i, command := range commands {
		placed[i] = "cd " + quote(strings.TrimSuffix(p.dir, "/")) + " && " + command
	}
	return placed
}

// quote makes a path one word of a command, and never an option.
func quote(name string) string {
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	if quoted, err := syntax.Quote(name, syntax.LangPOSIX); err == nil {
		return quoted
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
