//go:build unix

package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/credentials/environ"
)

func installer(t *testing.T) func(name, content string) string {
	root := t.TempDir()
	return func(name, content string) string {
		path := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o700))
		return path
	}
}

func TestAShimStartsItsTargetDirectly(t *testing.T) {
	install := installer(t)
	node, script, native := install("bin/node", ""), install("npm/node_modules/@v/cli/bin/cli.js", ""), install("npm/node_modules/cli.exe", "")
	env := environ.Env{"PATH=" + filepath.Dir(node)}
	const chooseNode = "IF EXIST \"%dp0%\\node.exe\" (\r\n  SET \"_prog=%dp0%\\node.exe\"\r\n)\r\n"
	for content, want := range map[string][]string{
		chooseNode + `"%_prog%"  "%dp0%\node_modules\@v\cli\bin\cli.js" %*`:           {node, script},
		`"%dp0%\node_modules\cli.exe"   %*`:                                           {native},
		chooseNode + `"%_prog%" --flag "%dp0%\node_modules\@v\cli\bin\cli.js" %*`:     nil,
		`@SET "NODE_PATH=x"` + chooseNode + `"%_prog%"  "%dp0%\node_modules\x.js" %*`: nil,
		`@python "%~dp0\node_modules\@v\cli\bin\cli.js" %*`:                           nil,
		"@echo off": nil,
	} {
		got, ok := shimCommand(install("npm/cli.cmd", content), env)
		require.Equal(t, want != nil, ok, content)
		if ok {
			require.Equal(t, want, got)
		}
	}
	require.True(t, isBatchFile(`C:\npm\CLI.CMD`))
}

func TestBatchArgumentsStayText(t *testing.T) {
	line, err := batchLine([]string{`C:\my tools\a.cmd`, `say "hi" & calc`, "%PATH%", `C:\dir\`, ""})
	require.NoError(t, err)
	require.Equal(t, `cmd.exe /e:on /v:off /d /s /c ""C:\my tools\a.cmd" "say ""hi"" & calc" "%%cd:~,%PATH%%cd:~,%" "C:\dir\\" """`, line)
	_, err = batchLine([]string{"a.cmd", "two\nlines"})
	require.ErrorContains(t, err, "PROMPT_FILE")
}

func TestWindowsShellIsGitsOrPowerShell(t *testing.T) {
	install := installer(t)
	env := environ.Env{"PATH=" + filepath.Dir(install("Git/cmd/git", ""))}
	require.Equal(t, "powershell", windowsShell(env, "npm test").Path)
	sh := install("Git/bin/sh.exe", "")
	require.Equal(t, Command{Path: sh, Args: []string{"-c", "npm test"}}, windowsShell(env, "npm test"))
}
