//go:build unix

package host

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"troika/credentials/environ"
)

const (
	shellTimeout = 10 * time.Second
	// resolvingVariable lets a shell's start-up files skip what is slow.
	resolvingVariable = "TROIKA_RESOLVING_ENV"
	largestOutput     = 8 << 20
)

// loginVariables asks an interactive login shell, since nvm and its like set PATH only in one.
func loginVariables(ctx context.Context, own environ.Env) environ.Env {
	ctx, cancel := context.WithTimeout(ctx, shellTimeout)
	defer cancel()
	shell := cmp.Or(own.Get("SHELL"), "/bin/sh")
	flags := []string{"-i", "-l", "-c"}
	if strings.HasSuffix(filepath.Base(shell), "csh") {
		flags = []string{"-i", "-c"}
	}
	// Start-up files print greetings, so the variables stand between two marks.
	mark := rand.Text()
	printMark := "/usr/bin/env -0 -i " + mark + "="
	cmd := exec.Command(shell, append(flags, printMark+"; /usr/bin/env -0; "+printMark)...)
	cmd.Env, cmd.Dir, cmd.SysProcAttr = own.With(resolvingVariable+"=1"), own.Home(), detached()
	output, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return nil
	}
	stop := context.AfterFunc(ctx, func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		output.Close()
	})
	defer stop()
	variables := readBetween(io.LimitReader(output, largestOutput), mark+"=\x00")
	// Only the shell goes: an agent that its start-up files began is part of the answer.
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	return variables.Without(resolvingVariable, "_", "SHLVL", "PWD", "OLDPWD")
}

func readBetween(output io.Reader, mark string) environ.Env {
	var variables environ.Env
	reader, inside := bufio.NewReader(output), false
	for {
		entry, err := reader.ReadString(0)
		switch {
		case err != nil:
			return nil
		case strings.HasSuffix(entry, mark) && inside:
			return variables
		case strings.HasSuffix(entry, mark):
			inside = true
		case inside:
			variables = append(variables, strings.TrimSuffix(entry, "\x00"))
		}
	}
}

// detached keeps a program from the terminal's signals and from taking the terminal over.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
