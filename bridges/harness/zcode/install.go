package zcode

import (
	"cmp"
	"path/filepath"
	"runtime"

	"troika/credentials/environ"
	"troika/worktree/ondisk"
)

// install is a copy of ZCode's agent. The desktop app carries it as a script,
// which the app's own executable runs as Node.
type install struct {
	program string
	// script is empty where the program is the command-line build itself.
	script string
	// providers is the app's list of built-in providers, which the agent cannot find by itself.
	providers string
}

// usualFolders are where each system's installer puts the app.
func usualFolders(system string, env environ.Env) []string {
	switch system {
	case "darwin":
		return []string{"/Applications/ZCode.app", filepath.Join(env.Home(), "Applications", "ZCode.app")}
	case "windows":
		return []string{filepath.Join(env.Get("LOCALAPPDATA"), "Programs", "ZCode"), filepath.Join(env.Get("ProgramFiles"), "ZCode")}
	}
	return []string{"/opt/ZCode", "/opt/zcode", "/usr/lib/zcode", "/usr/share/zcode", filepath.Join(env.Home(), ".local", "share", "ZCode")}
}

// find locates the agent. bin may name the app, its executable, the script, or a command-line build.
func find(bin string, env environ.Env) (install, bool) {
	program, err := env.LookPath(cmp.Or(bin, "zcode"))
	resolved, _ := filepath.EvalSymlinks(program)
	candidates := []string{env.ExpandHome(bin), program, resolved}
	if bin == "" {
		candidates = append(candidates, usualFolders(runtime.GOOS, env)...)
	}
	for _, path := range candidates {
		// The deepest of these is ZCode.app/Contents/Resources/glm/zcode.cjs.
		for up := 0; up <= 4 && filepath.IsAbs(path); up, path = up+1, filepath.Dir(path) {
			if found, ok := inApp(path, env); ok {
				return found, true
			}
		}
	}
	if script := env.ExpandHome(bin); filepath.Ext(script) == ".cjs" && ondisk.Resolves(script) {
		node, err := env.LookPath("node")
		return install{program: node, script: script}, err == nil
	}
	// A zcode on PATH that is in no app may be an AppImage, which would open a window.
	return install{program: program}, bin != "" && err == nil
}

func inApp(dir string, env environ.Env) (install, bool) {
	for _, layout := range [][2]string{{"Contents/Resources", "Contents/MacOS/ZCode"}, {"resources", "ZCode.exe"}, {"resources", "zcode"}} {
		resources := filepath.Join(dir, layout[0])
		script := filepath.Join(resources, "glm", "zcode.cjs")
		if !ondisk.Resolves(script) {
			continue
		}
		if program, err := env.LookPath(filepath.Join(dir, layout[1])); err == nil {
			return install{program, script, filepath.Join(resources, "config", "provider", "zcode-builtin.json")}, true
		}
	}
	return install{}, false
}
