package setup

import (
	"encoding/json"
	"strings"
)

type packageFile struct {
	Manager         string            `json:"packageManager"`
	Scripts         map[string]string `json:"scripts"`
	Dependencies    map[string]any    `json:"dependencies"`
	DevDependencies map[string]any    `json:"devDependencies"`
	Workspaces      any               `json:"workspaces"`
}

func node(p project) *steps {
	var manifest packageFile
	if json.Unmarshal([]byte(p.read("package.json")), &manifest) != nil {
		return nil
	}
	found := &steps{workspace: manifest.Workspaces != nil || p.has("pnpm-workspace.yaml")}
	manager, install := nodeManager(p, manifest)
	if found.workspace || len(manifest.Dependencies)+len(manifest.DevDependencies) > 0 {
		found.setup = []string{install}
	}
	// A script that rewrites files or never ends is no check.
	for _, name := range []string{"typecheck", "type-check", "lint"} {
		if script := manifest.Scripts[name]; script != "" && !mentions(script, "--fix", "--write", "--watch") {
			found.checks = append(found.checks, manager+" run "+name)
		}
	}
	if script := manifest.Scripts["test"]; script != "" && !mentions(strings.ReplaceAll(script, "--watchAll=false", ""), "no test specified", "--watch") {
		command := manager + " test"
		if manager == "bun" {
			command = "bun run test"
		}
		if mentions(script, "react-scripts test", "craco test") {
			command = "CI=true " + command
		}
		found.checks, found.tests = append(found.checks, command), true
	}
	return found
}

// nodeManager returns the project's package manager, and an install that leaves its lock file alone.
func nodeManager(p project, manifest packageFile) (manager, install string) {
	named, version, _ := strings.Cut(manifest.Manager, "@")
	uses := func(manager string, locked bool) bool { return named == manager || named == "" && locked }
	switch {
	case uses("pnpm", p.has("pnpm-lock.yaml")) && p.has("pnpm-lock.yaml"):
		return "pnpm", "pnpm install --frozen-lockfile"
	case named == "pnpm":
		return "pnpm", "pnpm install"
	case uses("yarn", p.has("yarn.lock")) && (p.has(".yarnrc.yml") || version != "" && !strings.HasPrefix(version, "1.")):
		return "yarn", "yarn install --immutable"
	case uses("yarn", p.has("yarn.lock")):
		return "yarn", "yarn install --frozen-lockfile"
	case uses("bun", p.has("bun.lock") || p.has("bun.lockb")):
		return "bun", "bun install --frozen-lockfile"
	case p.has("package-lock.json") || p.has("npm-shrinkwrap.json"):
		return "npm", "npm ci"
	}
	return "npm", "npm install --no-package-lock"
}

func mentions(text string, words ...string) bool {
	for _, word := range words {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}
