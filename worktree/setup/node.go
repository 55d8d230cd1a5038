package setup

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
)

type packageFile struct {
	Manager         string            `json:"packageManager"`
	Scripts         map[string]string `json:"scripts"`
	Dependencies    map[string]any    `json:"dependencies"`
	DevDependencies map[string]any    `json:"devDependencies"`
	Workspaces      json.RawMessage   `json:"workspaces"`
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
	if script := manifest.Scripts["test"]; runsTests(script) {
		command := manager + " test"
		if manager == "bun" {
			command = "bun run test"
		}
		found.checks, found.tests = append(found.checks, unattended(command, script)), true
	} else if command := workspaceTests(p, manifest, manager); command != "" {
		found.checks, found.tests = append(found.checks, command), true
	}
	return found
}

func runsTests(script string) bool {
	return script != "" && !mentions(strings.ReplaceAll(script, "--watchAll=false", ""), "no test specified", "--watch")
}

// unattended keeps a command from waiting for a key, as its scripts would have it.
func unattended(command, scripts string) string {
	if mentions(scripts, "react-scripts test", "craco test") {
		return "CI=true " + command
	}
	return command
}

// workspaceTests is the command that runs the members' tests, if some have any and all of those would end well.
func workspaceTests(p project, root packageFile, manager string) string {
	var command string
	var members struct{ Packages []string }
	switch manager {
	case "npm":
		command, _ = "npm test --workspaces --if-present", json.Unmarshal(root.Workspaces, &members.Packages)
	case "pnpm":
		command, _ = "pnpm --recursive test", yaml.Unmarshal([]byte(p.read("pnpm-workspace.yaml")), &members)
	}
	var scripts strings.Builder
	for _, file := range p.files {
		folder, isManifest := strings.CutSuffix(strings.TrimPrefix(file, p.dir), "/package.json")
		if !isManifest || !isMember(members.Packages, folder) {
			continue
		}
		var member packageFile
		_ = json.Unmarshal([]byte(p.read(folder+"/package.json")), &member) // a broken one has no script
		script := member.Scripts["test"]
		if script != "" && !runsTests(script) {
			return ""
		}
		scripts.WriteString(script)
	}
	if scripts.Len() == 0 {
		return ""
	}
	return unattended(command, scripts.String())
}

func isMember(patterns []string, folder string) (member bool) {
	for _, pattern := range patterns {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		if doublestar.MatchUnvalidated(path.Clean(pattern), folder) {
			member = !excludes
		}
	}
	return member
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
