// Package host is what Troika asks of the user's operating system and desktop.
package host

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"troika/credentials/environ"
)

// queryTimeout bounds a question to one of the system's own programs.
const queryTimeout = 5 * time.Second

// LoginEnv returns the environment that the user has in a new terminal, with the
// system's proxy where it names none. It starts their shell, so keep the result.
// A shell that fails or hangs leaves this process's own environment.
func LoginEnv(ctx context.Context) environ.Env {
	return loginEnv(ctx, os.Environ())
}

func loginEnv(ctx context.Context, own environ.Env) environ.Env {
	login := loginVariables(ctx, own)
	path := filepath.SplitList(login.Get("PATH"))
	for _, folder := range filepath.SplitList(own.Get("PATH")) {
		if !slices.Contains(path, folder) {
			path = append(path, folder)
		}
	}
	env := own.With(login...).With("PATH=" + strings.Join(path, string(filepath.ListSeparator)))
	if namesProxy(env) {
		return env
	}
	return env.With(systemProxy(ctx, env).variables()...)
}

// query returns what a program prints, or "" when it is missing or fails.
func query(ctx context.Context, env environ.Env, name string, args ...string) string {
	program, err := env.LookPath(name)
	if err != nil {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.WaitDelay = env.With(), time.Second
	output, err := cmd.Output()
	if err != nil {
		return ""
	}
	return string(output)
}
