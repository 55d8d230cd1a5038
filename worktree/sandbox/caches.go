package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"troika/credentials/environ"
	"troika/worktree/ondisk"
)

// cacheFolders maps each tool's variable to its folder in Policy.Caches.
var cacheFolders = [][2]string{
	{"XDG_CACHE_HOME", "xdg"},
	{"GOCACHE", "go-build"}, {"GOPATH", "go"}, {"GOMODCACHE", "go/pkg/mod"}, {"GOLANGCI_LINT_CACHE", "golangci-lint"},
	{"npm_config_cache", "npm"}, {"NPM_CONFIG_CACHE", "npm"}, {"pnpm_config_store_dir", "pnpm"}, {"COREPACK_HOME", "corepack"},
	{"YARN_CACHE_FOLDER", "yarn"}, {"YARN_GLOBAL_FOLDER", "yarn-global"}, {"BUN_INSTALL_CACHE_DIR", "bun"}, {"DENO_DIR", "deno"},
	{"PIP_CACHE_DIR", "pip"}, {"UV_CACHE_DIR", "uv"}, {"POETRY_CACHE_DIR", "poetry"}, {"PDM_CACHE_DIR", "pdm"}, {"PRE_COMMIT_HOME", "pre-commit"},
	{"CARGO_HOME", "cargo"}, {"GRADLE_USER_HOME", "gradle"}, {"NUGET_PACKAGES", "nuget"}, {"DOTNET_CLI_HOME", "dotnet"},
	{"CCACHE_DIR", "ccache"}, {"COMPOSER_CACHE_DIR", "composer"},
}

// bigDownloads are folders of the user's cache that a task reads instead of fetching again.
var bigDownloads = []string{"ms-playwright", "Cypress", "puppeteer"}

// cacheVariables point build tools at Troika's caches, and at the user's for what they can borrow.
func (p Policy) cacheVariables() ([]string, error) {
	if p.Caches == "" {
		return nil, nil
	}
	var entries []string
	for _, cache := range cacheFolders {
		name := cache[0]
		// Yarn 2 and later keep their cache in the project when it says so.
		if name == "YARN_CACHE_FOLDER" && ondisk.Resolves(filepath.Join(p.Tree, ".yarnrc.yml")) || matchesAny(p.PassEnv, name) && p.Env.Get(name) != "" {
			continue
		}
		entries = append(entries, name+"="+filepath.Join(p.Caches, cache[1]))
	}
	// npm warns of this setting, so only a pnpm project gets it.
	if ondisk.Resolves(filepath.Join(p.Tree, "pnpm-lock.yaml")) || ondisk.Resolves(filepath.Join(p.Tree, "pnpm-workspace.yaml")) {
		entries = append(entries, "npm_config_store_dir="+filepath.Join(p.Caches, "pnpm"))
	}
	// These would be shared between trees, or land in a folder that is read-only.
	entries = append(entries, "POETRY_VIRTUALENVS_IN_PROJECT=true", "UV_LINK_MODE=copy")
	if gradle := filepath.Join(userFolder(p.Env, "GRADLE_USER_HOME", ".gradle"), "caches"); ondisk.Resolves(filepath.Join(gradle, "modules-2")) {
		entries = append(entries, "GRADLE_RO_DEP_CACHE="+gradle)
	}
	if ondisk.Resolves(filepath.Join(p.Tree, "pom.xml")) && !strings.Contains(p.Caches+p.Env.Home(), " ") {
		entries = append(entries, fmt.Sprintf("MAVEN_OPTS=%s -Dmaven.repo.local=%s -Dmaven.repo.local.tail=%s",
			p.Env.Get("MAVEN_OPTS"), filepath.Join(p.Caches, "maven"), filepath.Join(p.Env.Home(), ".m2", "repository")))
	}
	return append(entries, goVariables(p.Env)...), p.linkUserFiles()
}

// linkUserFiles keeps the user's settings and big downloads in reach of tools whose home has moved.
func (p Policy) linkUserFiles() error {
	root, err := os.OpenRoot(p.Caches)
	if err != nil {
		return fmt.Errorf("open the build caches: %w", err)
	}
	defer root.Close()
	link := func(folder, from string, names ...string) {
		for _, name := range names {
			// A link that is there already, or cannot be made, costs a download at worst.
			if filepath.IsAbs(from) && ondisk.Resolves(filepath.Join(from, name)) && root.MkdirAll(folder, 0o700) == nil {
				_ = root.Symlink(filepath.Join(from, name), filepath.Join(folder, name))
			}
		}
	}
	cache := userFolder(p.Env, "XDG_CACHE_HOME", ".cache")
	link("xdg", cache, bigDownloads...)
	for _, granted := range p.absolute(p.Write) {
		if filepath.Dir(granted) == cache {
			link("xdg", cache, filepath.Base(granted))
		}
	}
	link("cargo", userFolder(p.Env, "CARGO_HOME", ".cargo"), "config.toml", "config", "credentials.toml")
	link("gradle", userFolder(p.Env, "GRADLE_USER_HOME", ".gradle"), "gradle.properties", "init.gradle", "init.d")
	return nil
}

// goVariables make the user's module cache the first proxy, and keep Troika's removable.
func goVariables(env environ.Env) []string {
	saved, _ := os.ReadFile(cmp.Or(env.Get("GOENV"), filepath.Join(userConfigFolder(env), "go", "env")))
	settings := environ.Env(strings.FieldsFunc(string(saved), isLineBreak))
	setting := func(name string) string { return cmp.Or(env.Get(name), settings.Get(name)) }
	entries := []string{"GOFLAGS=" + strings.TrimSpace(setting("GOFLAGS")+" -modcacherw")}

	gopath := filepath.SplitList(cmp.Or(setting("GOPATH"), filepath.Join(env.Home(), "go")))[0]
	downloads := filepath.Join(cmp.Or(setting("GOMODCACHE"), filepath.Join(gopath, "pkg", "mod")), "cache", "download")
	if !filepath.IsAbs(downloads) || !ondisk.Resolves(downloads) {
		return entries
	}
	upstream := setting("GOPROXY")
	if upstream == "" {
		upstream = toolchainProxy(env)
	}
	if upstream == "" {
		return entries
	}
	return append(entries, "GOPROXY="+ondisk.URL(downloads)+","+upstream)
}

// toolchainProxy reads the default proxy from the Go installation.
func toolchainProxy(env environ.Env) string {
	program, _ := env.LookPath("go")
	program, err := filepath.EvalSymlinks(program)
	if err != nil {
		return ""
	}
	defaults, _ := os.ReadFile(filepath.Join(cmp.Or(env.Get("GOROOT"), filepath.Dir(filepath.Dir(program))), "go.env"))
	return environ.Env(strings.FieldsFunc(string(defaults), isLineBreak)).Get("GOPROXY")
}

func userConfigFolder(env environ.Env) string {
	switch runtime.GOOS {
	case "windows":
		return env.Get("APPDATA")
	case "darwin":
		return filepath.Join(env.Home(), "Library", "Application Support")
	}
	return userFolder(env, "XDG_CONFIG_HOME", ".config")
}

func isLineBreak(r rune) bool { return r == '\n' || r == '\r' }
