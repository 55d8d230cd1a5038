package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"troika/credentials/environ"
	"troika/worktree/git"
	"troika/worktree/ondisk"
)

// What a repository's data folder holds.
const (
	originFile = "origin.json"
	storeDir   = "store"
	treesDir   = "trees"
	setupsDir  = "setups"
	archiveDir = "archive"
	cacheDir   = "cache"
	tempDir    = "tmp"
)

// Repo is one checkout, as one sender sees it. It is safe for concurrent use.
type Repo struct {
	// Root is the top of the checkout.
	Root string
	// Subdir is the opened folder's slash-separated path below Root, or "".
	Subdir string
	// CommonDir is the git folder that all the repository's checkouts share.
	CommonDir string
	// Data is Troika's own folder for this repository.
	Data string

	env    environ.Env
	layout *layout
	home   *home
}

// home is what the manager keeps for all checkouts of one repository.
type home struct {
	manager *Manager
	pool    pool
	memory  memory
	// storeFiles guards the store's metadata, and anchoring the refs in the user's repository.
	storeFiles, anchoring sync.Mutex
	// setups holds a lock for each setup key.
	setups sync.Map
}

// Checkout runs git in the user's checkout, with their hooks and settings.
func (r *Repo) Checkout() git.Dir { return git.In(r.Root, r.env) }

// Store runs git in Troika's bare store, which holds every revision and borrows
// the user's objects. It must never be repacked: git would drop the store's copy
// of any object that the user's repository has for now.
func (r *Repo) Store() git.Dir {
	store := r.path(storeDir)
	return git.In(store, r.env).WithOptions("--git-dir=" + store).WithEnv(checkoutVariable + "=" + r.Root).
		WithConfig(r.layout.storeSettings(store)...)
}

// storeOver is Store with dir as its working tree.
func (r *Repo) storeOver(dir string) git.Dir {
	return r.Store().WithOptions("-C", dir, "--work-tree="+dir)
}

// Cache is the folder for build caches, which Collect may empty.
func (r *Repo) Cache() string { return r.path(cacheDir) }

// Borrowed lists the folders that git in a tree must be able to read.
func (r *Repo) Borrowed() []string {
	objects := []string{r.path(storeDir, "objects")}
	var large []string
	for i := 0; i < len(objects); i++ {
		for _, dir := range alternatesOf(objects[i]) {
			if !slices.Contains(objects, dir) {
				objects = append(objects, dir)
			}
		}
		if dir := largeFilesBeside(objects[i]); ondisk.Exists(dir) {
			large = append(large, dir)
		}
	}
	return append(objects, large...)
}

// alternatesOf lists the existing object folders that one borrows from.
func alternatesOf(objects string) []string {
	content, _ := os.ReadFile(filepath.Join(objects, "info", "alternates"))
	var dirs []string
	for line := range strings.Lines(string(content)) {
		line = strings.TrimRight(line, "\r\n")
		if dir := resolve(objects, line); line != "" && line[0] != '#' && ondisk.Exists(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (r *Repo) path(names ...string) string { return filepath.Join(r.Data, filepath.Join(names...)) }

// prepareStore creates the store, and keeps up its copies of the user's metadata.
func (r *Repo) prepareStore() error {
	r.home.storeFiles.Lock()
	defer r.home.storeFiles.Unlock()
	if !ondisk.Exists(r.path(originFile)) {
		if err := r.createStore(); err != nil {
			return err
		}
	}
	for _, name := range mirrored {
		if want := readText(filepath.Join(r.CommonDir, name)); want != readText(r.path(storeDir, name)) {
			if err := replaceOrRemove(r.path(storeDir, name), want); err != nil {
				return err
			}
		}
	}
	return nil
}

// mirrored are the files of a git folder without which its objects are misread.
var mirrored = []string{"shallow", "info/attributes"}

func (r *Repo) createStore() error {
	if err := os.MkdirAll(r.path(tempDir), 0o700); err != nil {
		return err
	}
	settings := append(r.layout.formatSettings(), git.Setting{Key: "core.bare", Value: "true"})
	err := writeGitDir(r.path(storeDir), map[string]string{
		"HEAD":                    "ref: refs/heads/none\n",
		"config":                  formatConfig(append(settings, noUpkeep...)),
		"objects/info/alternates": filepath.Join(r.CommonDir, "objects") + "\n",
	})
	if err != nil {
		return err
	}
	return writeJSON(r.path(originFile), origin{Root: r.Root, CommonDir: r.CommonDir})
}

// borrow lets the store read one more object folder.
func (r *Repo) borrow(objects string) error {
	r.home.storeFiles.Lock()
	defer r.home.storeFiles.Unlock()
	dirs := alternatesOf(r.path(storeDir, "objects"))
	if slices.Contains(dirs, objects) {
		return nil
	}
	return replaceFile(r.path(storeDir, "objects", "info", "alternates"), []byte(strings.Join(append(dirs, objects), "\n")+"\n"))
}

// writeGitDir makes a git folder from its files, by path. Empty ones are left out.
func writeGitDir(dir string, files map[string]string) error {
	for _, name := range []string{"", "refs", "info", "objects", "objects/info"} {
		if err := os.MkdirAll(filepath.Join(dir, name), 0o777); err != nil {
			return err
		}
	}
	for name, content := range files {
		if content == "" {
			continue
		}
		path := filepath.Join(dir, name)
		if err := withParents(path, func() error { return os.WriteFile(path, []byte(content), 0o666) }); err != nil {
			return err
		}
	}
	return nil
}
