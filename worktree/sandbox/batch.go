package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"troika/credentials/environ"
	"troika/worktree/ondisk"
)

func isBatchFile(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".cmd" || extension == ".bat"
}

// shimCommand returns what a .cmd shim of npm, pnpm or yarn would run. Starting
// that directly keeps the arguments away from cmd.exe, which mangles them.
func shimCommand(shim string, env environ.Env) ([]string, bool) {
	content, err := os.ReadFile(shim)
	if err != nil {
		return nil, false
	}
	before, _, found := strings.Cut(string(content), `" %*`)
	if !found {
		before, _, found = strings.Cut(string(content), `"   %*`)
	}
	quoted := before[strings.LastIndexByte(before, '"')+1:]
	relative, beside := strings.CutPrefix(strings.Replace(quoted, "%~dp0", "%dp0%", 1), `%dp0%\`)
	folder := filepath.Dir(shim)
	target := filepath.Join(folder, filepath.FromSlash(strings.ReplaceAll(relative, `\`, "/")))
	if !found || !beside || !ondisk.Resolves(target) {
		return nil, false
	}
	if strings.EqualFold(filepath.Ext(target), ".exe") {
		return []string{target}, true
	}
	node := filepath.Join(folder, "node.exe")
	if !ondisk.Resolves(node) {
		node, err = env.LookPath("node")
	}
	// A shim that sets NODE_PATH or gives node a flag does more than start its script.
	interpreter := strings.TrimSpace(strings.TrimSuffix(before, `"`+quoted))
	plain := strings.Contains(before, "node.exe") && !strings.Contains(before, "NODE_PATH") &&
		(strings.HasSuffix(interpreter, `"%_prog%"`) || strings.HasSuffix(interpreter, "node"))
	return []string{node, target}, err == nil && plain
}

// batchLine is the command line that has cmd.exe run a batch file with its arguments as text.
func batchLine(argv []string) (string, error) {
	words := make([]string, len(argv))
	for index, argument := range argv {
		if strings.ContainsAny(argument, "\r\n") {
			return "", errors.New("a .cmd program cannot take an argument of several lines; give it a file, such as {{PROMPT_FILE}}")
		}
		words[index] = quoteForBatch(argument)
	}
	return `cmd.exe /e:on /v:off /d /s /c "` + strings.Join(words, " ") + `"`, nil
}

func quoteForBatch(argument string) string {
	var quoted strings.Builder
	backslashes := 0
	for _, r := range argument {
		switch r {
		case '"':
			quoted.WriteString(strings.Repeat(`\`, backslashes) + `"`)
		case '%':
			// Nothing escapes a percent sign; an empty slice of a variable breaks up the name.
			quoted.WriteString("%%cd:~,")
		}
		if backslashes++; r != '\\' {
			backslashes = 0
		}
		quoted.WriteRune(r)
	}
	return `"` + quoted.String() + strings.Repeat(`\`, backslashes) + `"`
}

// windowsShell is the sh of Git for Windows, which Troika needs anyway and which reads
// a repository's commands as the other systems do. Without it, it is PowerShell.
func windowsShell(env environ.Env, script string) Command {
	if git, err := env.LookPath("git"); err == nil {
		// git.exe is in cmd, bin or mingw64\bin.
		for _, up := range []string{"../..", "../../.."} {
			if sh := filepath.Join(git, up, "bin", "sh.exe"); ondisk.Resolves(sh) {
				return Command{Path: sh, Args: []string{"-c", script}}
			}
		}
	}
	program := "pwsh"
	if _, err := env.LookPath(program); err != nil {
		program = "powershell"
	}
	return Command{Path: program, Args: []string{"-NoProfile", "-NonInteractive", "-Command", script}}
}
