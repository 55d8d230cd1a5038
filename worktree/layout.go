package worktree

import (
	"cmp"
	"context"
	"crypto"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"troika/credentials/environ"
	"troika/worktree/git"
	"troika/worktree/index"
	"troika/worktree/scan"
)

// layout is what git says about a checkout. It never changes; a new one replaces it.
type layout struct {
	root, gitDir, commonDir string
	format                  string
	hash                    crypto.Hash
	settings                []git.Setting
	// globalIgnore is the path of core.excludesFile.
	globalIgnore string
	// attributeFiles are those that may hold beside a .gitattributes.
	attributeFiles []string

	// The layout holds while these files and variables stay as they are.
	sources   map[string]index.Stamp
	variables string
}

func readLayout(ctx context.Context, dir string, env environ.Env) (*layout, error) {
	var places string
	var fields []string
	var group errgroup.Group
	door := git.In(dir, env).WithEnv("LC_ALL=C")
	group.Go(func() (err error) {
		places, err = door.Output(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format")
		return err
	})
	fields, configErr := door.Fields(ctx, "config", "--list", "--show-origin", "-z")
	err := cmp.Or(group.Wait(), configErr)
	if failure, ok := errors.AsType[*git.Error](err); ok && strings.Contains(failure.Stderr, "not a git repository") {
		return nil, fmt.Errorf("%s is %w", dir, ErrNotRepository)
	} else if ok && strings.Contains(failure.Stderr, "must be run in a work tree") {
		return nil, fmt.Errorf("%s is %w", dir, ErrNoCheckout)
	}
	if err != nil {
		return nil, err
	}
	lines := strings.Split(places, "\n")
	if len(lines) != 4 {
		return nil, fmt.Errorf("git cannot describe %q: install git 2.39 or later, and use a path without line breaks", dir)
	}
	l := &layout{root: realPath(lines[0]), gitDir: realPath(lines[1]), commonDir: realPath(lines[2]), format: lines[3], hash: crypto.SHA1}
	if l.format == "sha256" {
		l.hash = crypto.SHA256
	}
	l.adopt(fields, env)
	return l, nil
}

// adopt takes the settings from pairs of origin and line, and notes where they could change.
func (l *layout) adopt(fields []string, env environ.Env) {
	xdg := filepath.Join(cmp.Or(env.Get("XDG_CONFIG_HOME"), filepath.Join(env.Home(), ".config")), "git")
	sources := []string{
		filepath.Join(xdg, "config"), cmp.Or(env.Get("GIT_CONFIG_GLOBAL"), filepath.Join(env.Home(), ".gitconfig")),
		filepath.Join(l.gitDir, "config.worktree"), filepath.Join(l.gitDir, "commondir"),
	}
	if link := filepath.Join(l.root, ".git"); link != l.gitDir {
		sources = append(sources, link)
	}
	for pair := range slices.Chunk(fields, 2) {
		if file, ok := strings.CutPrefix(pair[0], "file:"); ok {
			sources = append(sources, resolve(l.root, file))
		}
		key, value, valued := strings.Cut(pair[len(pair)-1], "\n")
		if !valued {
			value = "true"
		}
		if key == "core.excludesfile" || key == "core.attributesfile" {
			value = resolve(l.root, env.ExpandHome(value))
		}
		l.settings = append(l.settings, git.Setting{Key: key, Value: value})
	}
	l.globalIgnore = cmp.Or(l.get("core.excludesfile"), filepath.Join(xdg, "ignore"))
	l.attributeFiles = []string{
		filepath.Join(l.commonDir, "info", "attributes"), cmp.Or(l.get("core.attributesfile"), filepath.Join(xdg, "attributes")), "/etc/gitattributes",
	}
	if at := slices.IndexFunc(sources, func(path string) bool { return filepath.Base(path) == "gitconfig" }); at >= 0 {
		// The system's, wherever git is installed.
		l.attributeFiles = append(l.attributeFiles, filepath.Join(filepath.Dir(sources[at]), "gitattributes"))
	}
	l.variables, l.sources = configVariables(env), map[string]index.Stamp{}
	for _, path := range slices.Compact(sources) {
		l.sources[path] = scan.Stamp(path)
	}
}

func (l *layout) current(env environ.Env) bool {
	for path, stamp := range l.sources {
		if scan.Stamp(path) != stamp {
			return false
		}
	}
	return l.variables == configVariables(env)
}

func configVariables(env environ.Env) string {
	parts := []string{env.Home(), env.Get("XDG_CONFIG_HOME")}
	for _, entry := range env {
		if strings.HasPrefix(entry, "GIT_CONFIG") {
			parts = append(parts, entry)
		}
	}
	return strings.Join(parts, "\x00")
}

// get returns a setting's last value. Section and name are in lower case.
func (l *layout) get(key string) string {
	for _, setting := range slices.Backward(l.settings) {
		if setting.Key == key {
			return setting.Value
		}
	}
	return ""
}

func (l *layout) enabled(key string, otherwise bool) bool {
	value := l.get(key)
	if value == "" {
		return otherwise
	}
	return !slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(value))
}

func (l *layout) foldsCase() bool { return l.enabled("core.ignorecase", false) }

func (l *layout) sparse() bool { return l.enabled("core.sparsecheckout", false) }

// pick returns the settings that have one of the keys. A key that ends in a dot takes its whole section.
func (l *layout) pick(keys ...string) []git.Setting {
	var picked []git.Setting
	for _, setting := range l.settings {
		if slices.ContainsFunc(keys, func(key string) bool {
			return setting.Key == key || strings.HasSuffix(key, ".") && strings.HasPrefix(setting.Key, key)
		}) {
			picked = append(picked, setting)
		}
	}
	return picked
}
