// Package pins installs the exact versions of the outside programs that the tests
// run. Each set is a folder under e2e/pins/sets that holds either
//
//   - package.json and package-lock.json, for npm. The key "needs" lists the sets
//     that must be on PATH to install and run it; or
//   - conda.txt, with one conda-forge package a line.
//
// Write a lock file with:
//
//	npm install --package-lock-only --omit-lockfile-registry-resolved
package pins

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

// Set is one pinned group of packages.
type Set struct {
	Name string
	// Dir is where the set is installed, and Bin holds its programs.
	Dir, Bin string

	source string
	needs  []string
	conda  []string
}

// Root finds the module from the working folder.
func Root() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil; dir = filepath.Dir(dir) {
		if _, missing := os.Stat(filepath.Join(dir, "e2e", "pins", "sets")); missing == nil {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			err = errors.New("run this from inside Troika's source folder")
		}
	}
	return "", err
}

// Cache returns a folder in the module's ignored cache. The path has no symlinks,
// so it is the same inside a sandbox.
func Cache(name string) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, ".cache", name)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// Names lists every set.
func Names() ([]string, error) {
	root, err := Root()
	if err != nil {
		return nil, err
	}
	return fs.Glob(os.DirFS(filepath.Join(root, "e2e", "pins", "sets")), "*")
}

// Find describes a set, installed or not. Its folder is named after its content,
// so a changed pin is installed afresh.
func Find(name string) (Set, error) {
	root, err := Root()
	if err != nil {
		return Set{}, err
	}
	cache, err := Cache("pins")
	if err != nil {
		return Set{}, err
	}
	set := Set{Name: name, source: filepath.Join(root, "e2e", "pins", "sets", name)}
	files, err := os.ReadDir(set.source)
	if err != nil {
		return Set{}, fmt.Errorf("no pinned set is named %q: %w", name, err)
	}
	digest := sha256.New()
	for _, file := range files {
		if file.IsDir() {
			continue
		}
		content, err := os.ReadFile(filepath.Join(set.source, file.Name()))
		if err != nil {
			return Set{}, err
		}
		digest.Write(content)
		switch file.Name() {
		case "conda.txt":
			set.conda = strings.Fields(string(content))
		case "package.json":
			var manifest struct{ Needs []string }
			if err := json.Unmarshal(content, &manifest); err != nil {
				return Set{}, fmt.Errorf("package.json of %s: %w", name, err)
			}
			set.needs = manifest.Needs
		}
	}
	set.Dir = filepath.Join(cache, fmt.Sprintf("%s-%x", name, digest.Sum(nil)[:4]))
	set.Bin = filepath.Join(set.Dir, "node_modules", ".bin")
	if set.conda != nil {
		set.Bin = filepath.Join(set.Dir, "bin")
	}
	return set, nil
}

// Install installs the named sets and those that they need, unless they are
// there already, and returns the folders to put on PATH.
func Install(ctx context.Context, names ...string) ([]string, error) {
	var path []string
	for _, name := range names {
		set, err := Find(name)
		if err != nil {
			return nil, err
		}
		needed, err := Install(ctx, set.needs...)
		if err != nil {
			return nil, err
		}
		if err := set.installOnce(ctx, needed); err != nil {
			return nil, fmt.Errorf("install the pinned set %s: %w", name, err)
		}
		for _, dir := range append(needed, set.Bin) {
			if !slices.Contains(path, dir) {
				path = append(path, dir)
			}
		}
	}
	return path, nil
}

func (s Set) installOnce(ctx context.Context, path []string) error {
	lock := flock.New(s.Dir + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	done := filepath.Join(s.Dir, ".installed")
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	fmt.Fprintf(os.Stderr, "Installing the pinned %s into %s\n", s.Name, s.Dir)
	if err := os.RemoveAll(s.Dir); err != nil {
		return err
	}
	var cmd *exec.Cmd
	if s.conda != nil {
		cmd = exec.CommandContext(ctx, "micromamba", append([]string{"create", "-qy", "-p", s.Dir, "-c", "conda-forge"}, s.conda...)...)
	} else {
		if err := os.CopyFS(s.Dir, os.DirFS(s.source)); err != nil {
			return err
		}
		cmd = exec.CommandContext(ctx, "npm", "ci", "--no-audit", "--no-fund")
		cmd.Dir = s.Dir
		cmd.Env = append(os.Environ(), "PATH="+strings.Join(append(path, os.Getenv("PATH")), string(os.PathListSeparator)))
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd.Args[0], err, output)
	}
	return os.WriteFile(done, nil, 0o644)
}
