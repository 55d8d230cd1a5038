package router

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"troika/router/store"
	"troika/worktree"
)

// largestTrustedFile bounds what is read of a file that can run commands.
const largestTrustedFile = 1 << 20

// UntrustedFile is a file of the repository that can run commands, and whose
// content the user has not accepted.
type UntrustedFile struct {
	Path string `json:"path"`
	// Accepted is the content that was last trusted, if any.
	Accepted string `json:"accepted"`
	Content  string `json:"content"`
}

// Trust is what stands between a repository and its own config.
type Trust struct {
	Files []UntrustedFile `json:"files"`
	// Blocks says that no task runs until the files are accepted. Otherwise tasks
	// run without the repository's harness hooks and MCP servers.
	Blocks bool `json:"blocks"`
	// Digest identifies the content shown.
	Digest string `json:"digest"`
}

// TrustRequest accepts a repository's files.
type TrustRequest struct {
	Repo string `json:"repo,omitempty"`
	// Digest, when given, must be that of the files as they are now.
	Digest string `json:"digest,omitempty"`
}

// Trust accepts the exact content of the repository's config, harness hooks and
// MCP servers, and returns what it accepted.
func (s *Service) Trust(ctx context.Context, caller Caller, request TrustRequest) (Trust, error) {
	at, err := s.visit(ctx, caller, request.Repo)
	if err != nil {
		return Trust{}, err
	}
	trust, err := s.pendingTrust(at)
	if err != nil {
		return Trust{}, err
	}
	if request.Digest != "" && request.Digest != trust.Digest {
		return Trust{}, Errorf(Stale, "the files changed after they were shown; look at them again")
	}
	for _, file := range trust.Files {
		if err := s.accept(at.repo, file.Path, []byte(file.Content)); err != nil {
			return Trust{}, err
		}
	}
	return trust, nil
}

func trustKey(repo *worktree.Repo, path string) string { return "trust/" + repoKey(repo) + "/" + path }

func (s *Service) accept(repo *worktree.Repo, path string, content []byte) error {
	return s.store.Put(trustKey(repo, path), content)
}

func (s *Service) requireTrust(at *site) error {
	files, err := s.untrusted(at.repo, map[string][]byte{RepoConfigFile: at.config.RepoContent})
	if err != nil || len(files) == 0 {
		return err
	}
	return Errorf(Untrusted, "%s can run commands and is new or has changed; read it, then accept it with `troika trust`", RepoConfigFile)
}

func (s *Service) pendingTrust(at *site) (Trust, error) {
	contents := s.harnessFiles(at.repo.Root)
	contents[RepoConfigFile] = at.config.RepoContent
	files, err := s.untrusted(at.repo, contents)
	trust, digest := Trust{Files: files}, sha256.New()
	for _, file := range files {
		trust.Blocks = trust.Blocks || file.Path == RepoConfigFile
		digest.Write([]byte(file.Path + "\x00" + file.Content + "\x00"))
	}
	trust.Digest = hex.EncodeToString(digest.Sum(nil))
	return trust, err
}

// untrusted returns those of the contents, by path, that have not been accepted.
func (s *Service) untrusted(repo *worktree.Repo, contents map[string][]byte) ([]UntrustedFile, error) {
	files := []UntrustedFile{}
	for _, path := range slices.Sorted(maps.Keys(contents)) {
		content := string(contents[path])
		if content == "" {
			continue
		}
		accepted, err := store.Fact[[]byte](s.store, trustKey(repo, path))
		if err != nil {
			return nil, err
		}
		if string(accepted) != content || len(content) > largestTrustedFile {
			files = append(files, UntrustedFile{path, string(accepted), content})
		}
	}
	return files, nil
}

// harnessFiles reads the files under dir that make a harness run commands.
func (s *Service) harnessFiles(dir string) map[string][]byte {
	contents, folder := map[string][]byte{}, os.DirFS(dir)
	for _, pattern := range s.options.Catalog.RepoFiles {
		paths, _ := fs.Glob(folder, pattern) // the patterns are the catalog's constants
		for _, path := range paths {
			contents[path] = readStart(folder, path, largestTrustedFile+1)
		}
	}
	return contents
}

// readStart returns up to limit bytes of a regular file, or nothing.
func readStart(folder fs.FS, path string, limit int64) []byte {
	if info, err := fs.Stat(folder, path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := folder.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, limit))
	return content
}

// Changes returns the file's lines, each marked as added, removed or the same since it was last trusted.
func (f UntrustedFile) Changes() (marked []string) {
	differ := diffmatchpatch.New()
	before, after, lines := differ.DiffLinesToRunes(f.Accepted, f.Content)
	for _, piece := range differ.DiffCharsToLines(differ.DiffMainRunes(before, after, false), lines) {
		mark := map[diffmatchpatch.Operation]string{diffmatchpatch.DiffInsert: "+", diffmatchpatch.DiffDelete: "-", diffmatchpatch.DiffEqual: " "}[piece.Type]
		for line := range strings.Lines(piece.Text) {
			marked = append(marked, mark+" "+strings.TrimRight(line, "\r\n"))
		}
	}
	return marked
}

// trustsTree reports whether the tree's harness hooks and MCP servers are
// exactly those that the user accepted. An earlier prompt may have changed them.
func (a *attempt) trustsTree() (bool, error) {
	contents := a.harnessFiles(a.tree.Path)
	files, err := a.untrusted(a.repo, contents)
	if len(files) > 0 {
		paths := make([]string, len(files))
		for i, file := range files {
			paths[i] = file.Path
		}
		a.notify(fmt.Sprintf("The repository's own harness settings were left out, since you have not accepted %s; `troika trust` does that.", strings.Join(paths, ", ")))
	}
	// With no such file there is nothing to lose by keeping a harness from looking for others.
	return len(contents) > 0 && len(files) == 0, err
}
